package mcpgate_test

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/mcpgate"
	"github.com/andon/andon/internal/agent/upstream"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) {
	agenttest.ServeMCP()
	os.Exit(testenv.Main(m))
}

const desk = `
format: 1
name: desk
workflows:
  bills:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: careful, next: done}
policies:
  careful:
    onDeny: reject
    actions: {echo: {effect: read}, pay: {effect: transaction}, fail: {effect: read}, hang: {effect: read}, die: {}, change: {}, env: {}}
    rules:
      - {deny: has(arguments.secret), reason: That is private.}
      - {ask: action == "pay"}
      - {allow: has(arguments.outside), effect: write}
      - {allow: "true"}
  strict:
    actions: {echo: {effect: read}}
  open:
    actions: {"*": {effect: read}}
    rules: [{allow: "true"}]
  payer:
    onDeny: reject
    actions: {pay: {effect: transaction}}
    rules: [{deny: arguments.amount > 100, reason: That is too much.}, {allow: "true"}]
  prefixed:
    actions: {bank.echo: {effect: read}}
    rules: [{allow: "true"}]
`

// host is an MCP client of a gateway.
type host struct {
	*mcp.ClientSession
	t        *testing.T
	w        *World
	upstream agenttest.MCPServer
	log      *testenv.Log
	runID    string
	progress chan *mcp.ProgressNotificationParams
	changed  chan struct{}
	// interrupt ends the gateway as a signal would, and hangUp as a host would. Both wait for it.
	interrupt, hangUp func()
}

func configure(t *testing.T, w *World, role client.TokenRole) (mcpgate.Config, agenttest.MCPServer) {
	t.Helper()
	fake := agenttest.NewMCPServer(t)
	return mcpgate.Config{
		Upstream:  upstream.Config{Command: fake.Command},
		ServerURL: w.Server.URL, Token: Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "agent", Role: role}))(t).Secret,
		Start:     client.RunStartInput{Factory: w.Factory, Policy: "careful"},
		KeepAlive: 20 * time.Millisecond, Log: log.New(t.Output(), "", 0),
	}, fake
}

func connect(t *testing.T, w *World, adjustments ...func(*mcpgate.Config)) *host {
	t.Helper()
	config, fake := configure(t, w, client.TokenRoleWorker)
	h := &host{t: t, w: w, upstream: fake, log: new(testenv.Log), progress: make(chan *mcp.ProgressNotificationParams, 1<<14), changed: make(chan struct{}, 100)}
	config.Log = log.New(h.log, "", 0)
	for _, adjust := range adjustments {
		adjust(&config)
	}
	near, far := mcp.NewInMemoryTransports()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	var serving errgroup.Group
	serving.Go(func() error { return mcpgate.Serve(ctx, config, far) })
	await := func() { require.NoError(t, serving.Wait()) }
	h.interrupt, h.hangUp = func() { cancel(); await() }, func() { _ = h.Close(); await() }
	t.Cleanup(h.interrupt)

	h.runID = h.log.Await(t, `(run_\w+): gating`)
	h.ClientSession = Must(mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) { h.progress <- request.Params },
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { h.changed <- struct{}{} },
	}).Connect(t.Context(), near, nil))(t)
	t.Cleanup(func() {
		h.interrupt()
		_ = h.Close()
	})
	return h
}

func underPolicy(name string) func(*mcpgate.Config) {
	return func(config *mcpgate.Config) { config.Start.Policy = name }
}

func (h *host) tools() (names []string) {
	h.t.Helper()
	for tool, err := range h.Tools(h.t.Context(), nil) {
		require.NoError(h.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// begin starts a call whose progress token is its tool's name. The text of a refusal of either kind starts with "error: ".
func (h *host) begin(ctx context.Context, tool, arguments string) <-chan string {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.SetProgressToken(tool)
	answered := make(chan string, 1)
	go func() {
		result, err := h.CallTool(ctx, params)
		switch {
		case err != nil:
			answered <- "error: " + err.Error()
		case result.IsError:
			answered <- "error: " + upstream.Answer{Result: result}.Text()
		default:
			answered <- upstream.Answer{Result: result}.Text()
		}
	}()
	return answered
}

func (h *host) call(tool, arguments string) string { return <-h.begin(h.t.Context(), tool, arguments) }

// awaitProgress returns the next report on a call of the tool that says the words.
func (h *host) awaitProgress(tool, words string) *mcp.ProgressNotificationParams {
	for {
		if report := <-h.progress; report.ProgressToken == tool && strings.Contains(report.Message, words) {
			return report
		}
	}
}

func (h *host) run() client.Run {
	h.t.Helper()
	return Must(h.w.Run(h.t.Context(), h.runID))(h.t)
}

func (h *host) approve() { agenttest.Approve(h.t, h.w.Client, h.runID) }

// receipts lists the run's receipts, each as its action and status.
func (h *host) receipts() (lines []string) {
	h.t.Helper()
	for attempt, err := range h.w.Attempts(h.t.Context(), h.runID) {
		require.NoError(h.t, err)
		if attempt.Permit != nil {
			for _, receipt := range attempt.Permit.Receipts {
				lines = append(lines, attempt.Proposal.Action+" "+string(receipt.Status))
			}
		}
	}
	return lines
}
