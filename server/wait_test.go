package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	. "github.com/andon/andon/internal/test/servertest"
)

const waitingShop = `
format: 1
name: shop
workflows:
  docs:
    intakes: [write]
    stations: {write: {queue: writer, next: done}}
policies:
  till:
    permitLifetime: 45s
    actions: {pay: {effect: transaction}, look: {effect: read}}
    rules: [{ask: arguments.amount > 100}, {allow: "true"}]
`

// waiter is an agent that uses the bare routes.
type waiter struct {
	t                        *testing.T
	w                        *World
	runID, token, credential string
}

func startWaiter(t *testing.T, w *World) *waiter {
	t.Helper()
	worker := MakeToken(t, w.Client, "clerk", client.TokenRoleWorker)
	started := Must(worker.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay"}))(t)
	return &waiter{t: t, w: w, runID: started.ID, token: worker.Secret, credential: started.Credential}
}

func (a *waiter) post(token, path, body string) gjson.Result {
	a.t.Helper()
	return gjson.Parse(call{route: "POST /api/v1/agent/" + path, token: token, body: body}.to(a.t, a.w.Server).body)
}

func (a *waiter) wait(fields string) gjson.Result {
	a.t.Helper()
	reply := a.post(a.token, "runs/"+a.runID+"/wait", fmt.Sprintf(`{%s"credential": %q}`, fields, a.credential))
	if next := reply.Get("credential").Str; next != "" {
		a.credential = next
	}
	return reply
}

func (a *waiter) propose(action string, amount int, resumable bool) gjson.Result {
	a.t.Helper()
	return a.post(a.credential, "attempts", fmt.Sprintf(`{"claim": true, "resumable": %t, "proposal": {"action": %q, "arguments": {"amount": %d}}}`, resumable, action, amount))
}

func (a *waiter) succeed(attempt gjson.Result) {
	a.t.Helper()
	reply := a.post(a.credential, "permits/"+attempt.Get("permit.id").Str+"/receipt", `{"status": "SUCCEEDED", "result": "T-1"}`)
	require.Equal(a.t, "SUCCEEDED", reply.Get("permit.outcome").Str, attempt.Raw)
}

func (a *waiter) decline() {
	a.t.Helper()
	Must(a.w.DeclineRun(a.t.Context(), client.RunMessageInput{RunID: a.runID, Message: "Too much."}))(a.t)
}

func TestAWaitGivesACredentialOnlyToTheHolderWhoseOwnHasEnded(t *testing.T) {
	EachWorld(t, waitingShop, func(t *testing.T, w *World) {
		a := startWaiter(t, w)
		path, first := "runs/"+a.runID+"/wait", a.credential
		require.JSONEq(t, `["RUNNING", null]`, a.wait("").Get("[state,credential]").Raw)
		require.JSONEq(t, `["RUNNING", null]`, a.post(first, path, `{}`).Get("[state,credential]").Raw)

		a.propose("pay", 700, false)
		require.JSONEq(t, `["WAITING", null, "APPROVAL_REQUIRED"]`, a.post(a.token, path, `{}`).Get("[state,credential,stopContext.reasonCode]").Raw)
		agenttest.Approve(t, w.Client, a.runID)
		require.Equal(t, "UNAUTHENTICATED", a.post(first, path, `{}`).Get("code").Str)
		require.Equal(t, "FORBIDDEN", a.post(MakeToken(t, w.Client, "other", client.TokenRoleWorker).Secret, path, `{}`).Get("code").Str)
		require.Equal(t, "FORBIDDEN", a.post(startWaiter(t, w).credential, path, `{}`).Get("code").Str)

		require.False(t, a.wait(`"messagesRead": 0,`).Get("tell").Exists(), "an approval is answered by proposing again")
		require.EqualValues(t, 45_000, a.propose("pay", 700, false).Get("startWithinMs").Int())
	})
}

func TestAMessageIsToldOnceAndNotToAnAgentThatCameLater(t *testing.T) {
	EachWorld(t, waitingShop, func(t *testing.T, w *World) {
		a := startWaiter(t, w)
		a.propose("pay", 700, false)
		a.decline()
		require.False(t, a.wait("").Get("tell").Exists())
		require.JSONEq(t, `["Andon did not let this call run. owner declined: Too much.", 1]`, a.wait(`"messagesRead": 0,`).Get("[tell,messagesRead]").Raw)
		require.False(t, a.wait(`"messagesRead": 1,`).Get("tell").Exists())
		require.False(t, a.wait(`"messagesRead": 99,`).Get("tell").Exists())
		require.Equal(t, "INVALID_INPUT", a.wait(`"messagesRead": -1,`).Get("code").Str)
	})
}

func TestAWaitIsOverForAWorkerThatLostItsLease(t *testing.T) {
	EachWorld(t, waitingShop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		held := w.Claim("writer")
		a := &waiter{t: t, w: w, runID: held.ID, token: w.Server.OwnerToken}
		held.Ask("Which page?")
		Must(w.ClarifyRun(t.Context(), client.RunMessageInput{RunID: held.ID, Message: "The first."}))(t)
		w.Advance(time.Duration(held.LeaseSeconds+1) * time.Second)
		require.JSONEq(t, `["OVER", null]`, a.wait(`"claimNumber": 1,`).Get("[state,credential]").Raw, "it is back in its queue")

		successor := w.Claim("writer")
		require.JSONEq(t, `["OVER", null]`, a.wait(`"claimNumber": 1,`).Get("[state,credential]").Raw)
		require.Equal(t, client.RunStatusCompleted, successor.Complete("").Status)
	})
}

func TestOnlyAResumableAgentIsAnsweredFromTheRecord(t *testing.T) {
	EachWorld(t, waitingShop, func(t *testing.T, w *World) {
		a := startWaiter(t, w)
		a.succeed(a.propose("pay", 7, true))
		for range 10 { // That is enough to be stopped, if it were a loop.
			require.Contains(t, a.propose("pay", 7, true).Get("tell").Str, `already been done in this run, so there is no need to repeat it. Its result was: "T-1"`)
		}
		a.succeed(a.propose("pay", 7, false))
		a.succeed(a.propose("look", 7, true))
		a.succeed(a.propose("look", 7, true))

		a.propose("pay", 700, true)
		a.decline()
		require.False(t, a.wait(`"messagesRead": 0, "resumable": true,`).Get("tell").Exists())
		require.Contains(t, a.propose("pay", 700, true).Get("tell").Str, "owner declined: Too much.")
		require.Equal(t, "STOPPED", a.propose("pay", 700, false).Get("verdict").Str)
		agenttest.Approve(t, w.Client, a.runID)
		a.wait("")
		a.succeed(a.propose("pay", 700, true))
	})
}

func TestOfProcessesThatResumeTogetherOnePays(t *testing.T) {
	EachWorld(t, waitingShop, func(t *testing.T, w *World) {
		a, paid := startWaiter(t, w), make(chan bool, 8)
		for range cap(paid) {
			go func() {
				executor := w.WithToken(a.token).Executor(client.ExecutorConfig{RunID: a.runID, Credential: a.credential, Resumable: true})
				claim, err := executor.Claim(t.Context(), client.ProposalInput{Action: client.Action{Name: "pay", Arguments: json.RawMessage(`{"amount": 7}`)}})
				if err == nil {
					err = w.Report(t.Context(), claim, client.ReceiptFor(nil, nil))
				}
				paid <- client.Tell(err) == ""
			}()
		}
		payments := 0
		for range cap(paid) {
			if <-paid {
				payments++
			}
		}
		require.Equal(t, 1, payments)
	})
}

func TestACostIsANumberOrAString(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, waitingShop)
	for sent, want := range map[string]string{`0.04`: "0.04", `"0.04"`: "0.04", `4e-05`: "0.00004", `-1`: "", `true`: "", `{}`: "", `"much"`: ""} {
		for route, fields := range map[string]string{"complete": "", "fail": `"code": "RUNTIME_ERROR",`} {
			a := startWaiter(t, w)
			reply := a.post(a.credential, "runs/"+a.runID+"/"+route, `{`+fields+`"usage": {"outputTokens": 3, "cost": `+sent+`}}`)
			require.Equal(t, want, reply.Get("run.usage.cost").Str, reply.Raw)
			require.Equal(t, want == "", reply.Get("code").Str == "INVALID_INPUT", reply.Raw)
		}
	}
}

func TestADraftOfAnAgentsToolsCanBeApplied(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, waitingShop)
	worker, pay := w.Token(client.TokenRoleWorker), client.ToolInput{Name: "pay", InputSchema: json.RawMessage(`{"properties": {"amount": {"type": "integer"}}}`)}
	drafted := func(factory string, tools ...client.ToolInput) (string, error) {
		return worker.DraftPolicy(t.Context(), client.PolicyDraftInput{Factory: factory, Policy: "till", Tools: tools})
	}
	w.Apply(Must(drafted("shop", pay, client.ToolInput{Name: "*"}, client.ToolInput{Name: "look", Description: "Looks.\n      \"*\": {}"}))(t))
	require.Equal(t, "APPROVAL_REQUIRED", startWaiter(t, w).propose("pay", 7, false).Get("stopContext.reasonCode").Str)
	require.Equal(t, "UNKNOWN_ACTION", startWaiter(t, w).propose("wire", 7, false).Get("stopContext.reasonCode").Str)

	require.Equal(t, "INVALID_INPUT", Code(drafted("shop", pay, pay)))
	require.Equal(t, "INVALID_INPUT", Code(drafted("", pay)))
	require.Equal(t, "INVALID_INPUT", Code(drafted("shop", client.ToolInput{Name: "look\": {}\n      \"*"})))
	tooMany := `{"factory": "shop", "policy": "till", "tools": [{}` + strings.Repeat(",{}", 1000) + `]}`
	call{route: "POST /api/v1/agent/policy-drafts", token: w.Server.OwnerToken, body: tooMany}.to(t, w.Server).require(t, http.StatusRequestEntityTooLarge, "LIMIT_EXCEEDED", "1001 tools")
}
