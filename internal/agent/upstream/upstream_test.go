package upstream_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) {
	agenttest.ServeMCP()
	os.Exit(testenv.Main(m))
}

func start(t *testing.T, config upstream.Config) (*upstream.Server, agenttest.MCPServer) {
	t.Helper()
	t.Parallel()
	fake := agenttest.NewMCPServer(t)
	config.Command = append(config.Command, fake.Command...)
	server, err := upstream.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server, fake
}

func names(t *testing.T, server *upstream.Server) []string {
	t.Helper()
	tools, err := server.Tools(t.Context())
	require.NoError(t, err)
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestToolsAreListedThroughEveryPageAndAgainAfterAChange(t *testing.T) {
	server, _ := start(t, upstream.Config{})
	require.Equal(t, []string{"ask", "broken", "change", "die", "echo", "env", "fail", "hang", "pay"}, names(t, server))

	server.Call(t.Context(), "change", nil, nil)
	<-server.Changed()
	require.Equal(t, []string{"ask", "broken", "change", "die", "echo", "env", "extra", "hang", "pay"}, names(t, server))
}

func TestNumbersPassExactlyBothWays(t *testing.T) {
	server, _ := start(t, upstream.Config{})
	arguments := json.RawMessage(`{"id":9007199254740993}`)
	answer := server.Call(t.Context(), "echo", arguments, nil)
	require.Equal(t, string(arguments), answer.Text())
	require.Equal(t, arguments, answer.Result.StructuredContent)
}

func TestAReceiptSaysOnlyWhatTheAnswerProves(t *testing.T) {
	const succeeded, failed, unknown = client.ReceiptStatusSucceeded, client.ReceiptStatusFailed, client.ReceiptStatusUnknown
	for tool, want := range map[string]struct {
		outcome            upstream.Outcome
		trusting, doubting client.ReceiptStatus
	}{
		"pay":    {upstream.Succeeded, succeeded, succeeded},
		"fail":   {upstream.Failed, failed, unknown},
		"broken": {upstream.Failed, failed, unknown},
		"ask":    {upstream.Failed, failed, unknown},
		"die":    {upstream.Lost, unknown, unknown},
	} {
		t.Run(tool, func(t *testing.T) {
			server, fake := start(t, upstream.Config{})
			answer := server.Call(t.Context(), tool, nil, nil)
			require.Equal(t, want.outcome, answer.Outcome, answer.Text())
			require.Equal(t, want.trusting, answer.Receipt(false).Status)
			require.Equal(t, want.doubting, answer.Receipt(true).Status)
			require.Equal(t, []string{tool + " {}"}, fake.Calls(t))
		})
	}
}

func TestACallThatNeverLeftHasDefinitelyFailed(t *testing.T) {
	server, fake := start(t, upstream.Config{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, upstream.NotSent, server.Call(cancelled, "pay", nil, nil).Outcome)

	server.Call(t.Context(), "die", nil, nil)
	<-server.Done()
	answer := server.Call(t.Context(), "pay", nil, nil)
	require.Equal(t, upstream.NotSent, answer.Outcome)
	require.Equal(t, client.ReceiptStatusFailed, answer.Receipt(true).Status)
	require.Equal(t, []string{"die {}"}, fake.Calls(t))
}

func TestCancellingReachesTheServerAndProvesNothing(t *testing.T) {
	server, fake := start(t, upstream.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	reports := make(chan upstream.Progress, 1)
	answer := server.Call(ctx, "hang", nil, func(progress upstream.Progress) {
		reports <- progress
		cancel()
	})
	require.Equal(t, upstream.Lost, answer.Outcome)
	require.Equal(t, upstream.Progress{Done: 1, Total: 2, Message: "halfway"}, <-reports)
	require.Eventually(t, func() bool { return slices.Contains(fake.Calls(t), "hang cancelled") }, time.Minute, 5*time.Millisecond)
}

func TestTheServerIsGivenNothingOfAndons(t *testing.T) {
	server, _ := start(t, upstream.Config{
		Environ: []string{"ANDON_TOKEN=one", "ANDON_RUN_TOKEN_FILE=/run/token", "HEADER=Bearer two", "BANK_KEY=three"},
		Secrets: []string{"two", ""},
	})
	require.Equal(t, "BANK_KEY=three", server.Call(t.Context(), "env", nil, nil).Text())
}

func TestClosingEndsWhatTheServerStarted(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, exec.CommandContext(t.Context(), "mkfifo", pipe).Run())
	released := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(pipe) // It ends only when the sleeper, which holds the pipe, has gone.
		released <- err
	}()
	server, _ := start(t, upstream.Config{
		Command: []string{"sh", "-c", `exec 3>"$0"; sleep 600 & exec "$@" 3>&-`, pipe}, Environ: os.Environ(),
	})
	server.Close()
	require.NoError(t, <-released)
}

func TestTheSecretsOfAServersEnvironmentAndArgumentsAreKeptOutOfLogsAndReceipts(t *testing.T) {
	key, password, stderr := secrettest.Password(), secrettest.Password(), new(testenv.Log)
	server, _ := start(t, upstream.Config{
		Command: []string{"sh", "-c", `printf 'using %s' "$ACME_KEY" >&2; exec "$@"`, "sh"},
		Environ: append(os.Environ(), "ACME_KEY="+key), Stderr: stderr,
	})
	answer := server.Call(t.Context(), "echo", json.RawMessage(`{"note":"`+key+`","password":"`+password+`"}`), nil)
	require.Equal(t, []string{key, password}, answer.Receipt(false).Secrets)
	server.Close()
	require.Regexp(t, `^using \[secret:key:\w+\]$`, stderr.String())
}

func TestAProgramThatIsNoServerIsNamed(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"":                "name the command",
		"no-such-program": `cannot start the MCP server: exec: "no-such-program"`,
		"false":           "exit status 1",
		"echo hello":      "echo did not answer like an MCP server",
	} {
		_, err := upstream.Start(t.Context(), upstream.Config{Command: strings.Fields(command)})
		require.ErrorContains(t, err, want)
	}
}
