package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const till = `
format: 1
name: till
policies:
  payments:
    actions: {look: {effect: read, arguments: {type: object}}, pay: {effect: transaction}}
    rules: [{allow: action == "look"}, {ask: action == "pay"}]
`

const (
	newestRevision = "2026-07-28"
	startPaying    = `{"factory": "till", "policy": "payments", "task": "Pay"}`
)

// inTurn sends each request to the next replica, with a token.
type inTurn struct {
	token    string
	replicas []*Server
	sent     atomic.Int32
}

func (r *inTurn) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Host = strings.TrimPrefix(r.replicas[int(r.sent.Add(1))%len(r.replicas)].URL, "http://")
	request.Host = "andon.example" // As behind a reverse proxy.
	request.Header.Set("Authorization", "Bearer "+r.token)
	return http.DefaultTransport.RoundTrip(request)
}

type mcpAgent struct {
	*mcp.ClientSession
	t *testing.T
}

func connectMCP(t *testing.T, revision, token string, replicas ...*Server) mcpAgent {
	t.Helper()
	transport := &mcp.StreamableClientTransport{
		Endpoint: replicas[0].URL + "/mcp", HTTPClient: &http.Client{Transport: &inTurn{token: token, replicas: replicas}},
	}
	session := Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))(t)
	t.Cleanup(func() { _ = session.Close() })
	require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
	return mcpAgent{session, t}
}

// use returns a tool's reply, having checked that it is an error just when it has a code.
func (a mcpAgent) use(tool, arguments string, args ...any) gjson.Result {
	a.t.Helper()
	result := Must(a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(arguments, args...))}))(a.t)
	reply := gjson.Parse(result.Content[0].(*mcp.TextContent).Text)
	require.Equal(a.t, reply.Get("code").Exists(), result.IsError, reply.Raw)
	return reply
}

func (a mcpAgent) tools() (names []string) {
	a.t.Helper()
	list := Must(a.ListTools(a.t.Context(), nil))(a.t)
	require.Equal(a.t, "private", list.CacheScope)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func startTill(t *testing.T, w *World) (runID, credential string) {
	t.Helper()
	started, err := w.StartRun(t.Context(), client.RunStartInput{Factory: "till", Policy: "payments", Task: "Pay"})
	require.NoError(t, err)
	return started.ID, started.Credential
}

func TestAnAgentPaysOverMCPThroughAnyReplica(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		replicas := []*Server{w.Server}
		if w.Deployment.Redis != nil {
			other, _ := w.Replica()
			replicas = append(replicas, other)
		}
		for _, revision := range []string{newestRevision, "2025-11-25", "2025-03-26"} {
			agent := connectMCP(t, revision, secretOf(t, w, client.TokenRoleWorker), replicas...)
			started := agent.use("start", startPaying)
			runID, credential := started.Get("run.id").Str, started.Get("credential").Str
			require.Equal(t, `["look","pay"]`, agent.use("catalog", `{"credential": %q}`, credential).Get("actions.#.name").Raw)

			const pay = `{"action": "pay", "arguments": {"amount": 250}, "credential": %q}`
			require.Equal(t, "APPROVAL_REQUIRED", agent.use("propose", pay, credential).Get("stopContext.reasonCode").Str)
			held := Must(w.Run(t.Context(), runID))(t).HeldProposal
			Must(w.ApproveRun(t.Context(), client.RunApproveInput{RunID: runID, ActionDigest: held.ActionDigest}))(t)
			require.Equal(t, "UNAUTHENTICATED", agent.use("propose", pay, credential).Get("code").Str)

			attached := agent.use("attach", `{"runId": %q}`, runID)
			require.Equal(t, "APPROVE", attached.Get("messages.0.kind").Str)
			credential = attached.Get("credential").Str
			permitID := agent.use("propose", pay, credential).Get("permit.id").Str
			require.Equal(t, map[string]int{"": 1, "PERMIT_INVALID": 5}, Race(6, func(int) string {
				return agent.use("claim", `{"permitId": %q, `+pay[1:], permitID, credential).Get("code").Str
			}))
			require.Equal(t, "UNRESOLVED_DISPATCH", agent.use("complete", `{"credential": %q}`, credential).Get("code").Str)
			agent.use("receipt", `{"permitId": %q, "status": "SUCCEEDED", "credential": %q}`, permitID, credential)
			require.Equal(t, "COMPLETED", agent.use("complete", `{"credential": %q}`, credential).Get("run.status").Str)
		}
	})
}

func TestAnAgentAsksAndWaitsOverMCP(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		runID, credential := startTill(t, w)
		agent := connectMCP(t, newestRevision, credential, w.Server)
		require.Equal(t, "INVALID_INPUT", agent.use("ask", `{"message": "Pay it?", "kind": "APPROVAL"}`).Get("code").Str)
		require.Equal(t, "CLARIFICATION_REQUESTED", agent.use("ask", `{"message": "Which invoice?"}`).Get("stopContext.reasonCode").Str)
		require.Equal(t, "PAUSED", agent.use("wait", `{"waitSeconds": 1}`).Get("run.status").Str)

		waited := make(chan gjson.Result, 1)
		go func() { waited <- agent.use("wait", `{}`) }()
		Must(w.RevokeRun(t.Context(), runID))(t)
		reply := <-waited
		require.Equal(t, "REVOKED", reply.Get("run.status").Str)
		require.Equal(t, "null", reply.Get("credential").Raw)
	})
}

func TestMCPOffersNothingOfAPersonsAndEachTokenOnlyItsOwn(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		runID, credential := startTill(t, w)
		run, owner := connectMCP(t, newestRevision, credential, w.Server), connectMCP(t, newestRevision, w.Server.OwnerToken, w.Server)
		require.Equal(t, []string{"ask", "catalog", "claim", "complete", "fail", "propose", "receipt", "wait"}, run.tools())
		require.Equal(t, []string{"ask", "attach", "catalog", "claim", "complete", "fail", "propose", "receipt", "start", "wait"}, owner.tools())

		require.Equal(t, "FORBIDDEN", run.use("start", startPaying).Get("code").Str)
		require.Equal(t, "FORBIDDEN", run.use("attach", `{"runId": %q}`, runID).Get("code").Str)
		require.Equal(t, "FORBIDDEN", owner.use("propose", `{"action": "look"}`).Get("code").Str)
		require.Equal(t, "FORBIDDEN", run.use("propose", `{"action": "look", "credential": %q}`, w.Server.OwnerToken).Get("code").Str)
		stranger := connectMCP(t, newestRevision, secretOf(t, w, client.TokenRoleWorker), w.Server)
		require.Equal(t, "FORBIDDEN", stranger.use("attach", `{"runId": %q}`, runID).Get("code").Str)
		_, err := owner.CallTool(t.Context(), &mcp.CallToolParams{Name: "approve"})
		require.ErrorContains(t, err, "unknown tool")
	})
}

func TestAReplacedCredentialCanSendItsReceiptOverMCPAndNothingElse(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		runID, credential := startTill(t, w)
		run, worker := connectMCP(t, newestRevision, credential, w.Server), connectMCP(t, newestRevision, w.Server.OwnerToken, w.Server)
		permitID := run.use("propose", `{"action": "look", "claim": true}`).Get("permit.id").Str
		worker.use("attach", `{"runId": %q}`, runID)

		for _, tool := range []string{"catalog", "wait", "complete"} {
			require.Equal(t, "UNAUTHENTICATED", run.use(tool, `{}`).Get("code").Str, tool)
			require.Equal(t, "UNAUTHENTICATED", worker.use(tool, `{"credential": %q}`, credential).Get("code").Str, tool)
		}
		require.Equal(t, permitID, worker.use("receipt", `{"permitId": %q, "status": "UNKNOWN", "credential": %q}`, permitID, credential).Get("permit.id").Str)
		require.Equal(t, "SUCCEEDED", run.use("receipt", `{"permitId": %q, "status": "SUCCEEDED"}`, permitID).Get("permit.outcome").Str)
	})
}

func TestArgumentsReachTheGateOverMCPExactlyAsSent(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		runID, credential := startTill(t, w)
		agent := connectMCP(t, newestRevision, credential, w.Server)
		for arguments, want := range map[string]string{
			`{"action": "look", "arguments": {"to": "a", "to": "b"}}`:   "duplicate",
			`{"action": "look", "action": "pay"}`:                       "duplicate",
			`{"action": "look", "arguments": {"id": 9007199254740993}}`: "2^53",
			`{"action": "look", "arguments": {"to": "\ud800"}}`:         "surrogate",
			`{"action": "look", "argument": {}}`:                        `no field "argument"`,
		} {
			refusal := agent.use("propose", "%s", arguments)
			require.Equal(t, "INVALID_INPUT", refusal.Get("code").Str, arguments)
			require.Contains(t, refusal.Get("detail").Str, want)
		}
		require.Zero(t, Must(w.Run(t.Context(), runID))(t).Usage.Steps)

		look := client.Action{Name: "look", Arguments: json.RawMessage(`{"id": 9007199254740991}`)}
		overREST := Must(w.WithToken(credential).Propose(t.Context(), look, client.ProposeOptions{}))(t)
		require.Equal(t, overREST.Permit.ActionDigest, agent.use("propose", `{"action": "look", "arguments": %s}`, look.Arguments).Get("permit.actionDigest").Str)
	})
}

func TestMCPHasTheDoorThatRESTHas(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		const list = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`
		worker := secretOf(t, w, client.TokenRoleWorker)
		post := func(token, body, origin string) answer {
			header := http.Header{"Accept": {"application/json, text/event-stream"}}
			if origin != "" {
				header.Set("Origin", origin)
			}
			return call{route: "POST /mcp", token: token, body: body, header: header, chunked: true}.to(t, w.Server)
		}
		post(worker, list, "").require(t, http.StatusOK, "")
		post(worker, list, "https://elsewhere.example").require(t, http.StatusForbidden, "FORBIDDEN")
		post(worker, " ["+list+"]", "").require(t, http.StatusBadRequest, "INVALID_INPUT")
	})
}
