package hook_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/hook"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// agent plays a host, against a server with the coding template. No command is ever run.
type agent struct {
	*World
	t      *testing.T
	config hook.Config
	place  hook.Place
	log    *testenv.Log
}

func host(name string) hook.Host {
	hosts := hook.Hosts()
	return hosts[slices.IndexFunc(hosts, func(h hook.Host) bool { return h.Name == name })]
}

func newAgent(t *testing.T, serverURL, token string) *agent {
	t.Helper()
	a := &agent{t: t, log: new(testenv.Log)}
	a.place = hook.Place{ServerURL: serverURL, Token: token, Factory: "coding", Policy: "coding", StateDir: t.TempDir()}
	a.config = hook.Config{
		Host: host("claude"), Timeout: time.Hour, Patience: time.Hour, Log: log.New(a.log, "", 0),
		Locate: func() (hook.Place, error) { return a.place, nil },
	}
	return a
}

func each(t *testing.T, test func(t *testing.T, a *agent)) {
	t.Helper()
	definition := Must(os.ReadFile("../../../cmd/andon/internal/starter/files/coding/factory.yaml"))(t)
	EachWorld(t, string(definition), func(t *testing.T, w *World) {
		token := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "laptop", Role: client.TokenRoleWorker}))(t)
		a := newAgent(t, w.Server.URL, token.Secret)
		a.World = w
		test(t, a)
	})
}

// bash is an event of Claude Code or Codex about a command, with any more fields.
func bash(name, command string, more ...string) string {
	return fmt.Sprintf(`{"session_id": "s1", "transcript_path": null, "cwd": "/srv/app", "permission_mode": "default",
		"hook_event_name": %q, "tool_name": "Bash", "tool_input": {"command": %[2]q}, "tool_use_id": %[2]q%s}`,
		name, command, strings.Join(append([]string{""}, more...), ", "))
}

func before(command string) string { return bash("PreToolUse", command) }

// start sends an event, and returns a function that waits for what the hook prints.
func (a *agent) start(ctx context.Context, event string) func() string {
	var out strings.Builder
	config, done := a.config, make(chan error, 1)
	go func() { done <- hook.Handle(ctx, config, strings.NewReader(event), &out) }()
	return func() string {
		a.t.Helper()
		require.NoError(a.t, <-done)
		return out.String()
	}
}

func (a *agent) send(event string) string {
	a.t.Helper()
	return a.start(a.t.Context(), event)()
}

// denial returns the reason of what must be a denial by Claude Code's or Codex's rules.
func denial(t *testing.T, printed string) string {
	t.Helper()
	reason := gjson.Get(printed, "hookSpecificOutput.permissionDecisionReason")
	require.JSONEq(t, `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": `+reason.Raw+`}}`, printed)
	return reason.Str
}

// paused waits until a call has begun to wait for a person, and returns its run.
func (a *agent) paused() client.Run {
	a.t.Helper()
	return Must(a.Run(a.t.Context(), a.log.Await(a.t, `(run_\w+) waits for a person`)))(a.t)
}

// forgetLog lets paused wait for the next pause.
func (a *agent) forgetLog() {
	a.log = new(testenv.Log)
	a.config.Log = log.New(a.log, "", 0)
}

func (a *agent) approve(run client.Run) { agenttest.Approve(a.t, a.Client, run.ID) }

func (a *agent) decline(run client.Run, message string) {
	a.t.Helper()
	Must(a.DeclineRun(a.t.Context(), client.RunMessageInput{RunID: run.ID, Message: message}))(a.t)
}

func (a *agent) runs() []client.Run {
	a.t.Helper()
	return Must(client.Collect(a.Runs(a.t.Context(), client.RunFilter{})))(a.t)
}

func (a *agent) record(runID string) []string { return agenttest.Record(a.t, a.Client, runID) }
