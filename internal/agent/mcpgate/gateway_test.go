package mcpgate_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/mcpgate"
	. "github.com/andon/andon/internal/test/servertest"
)

const waitingForAPerson = "Waiting for a person"

func each(t *testing.T, test func(t *testing.T, w *World)) {
	t.Helper()
	EachWorld(t, desk, test)
}

func TestOnlyWhatThePolicyListsAndAllowsReachesTheServer(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		require.Equal(t, []string{"change", "die", "echo", "env", "fail", "hang", "pay"}, h.tools())
		require.Equal(t, "Pay with care.", h.InitializeResult().Instructions)

		require.Contains(t, h.call("broken", `{}`), "the run's policy does not list it")
		require.Contains(t, h.call("echo", `{"secret":1}`), "That is private.")
		require.Contains(t, h.call("echo", `{"to":"a","to":"b"}`), "duplicate")
		require.Contains(t, h.call("echo", `{"id":9007199254740993}`), "2^53")
		require.Equal(t, `{"id":7}`, h.call("echo", `{"id":7}`))
		require.Equal(t, []string{`echo {"id":7}`}, h.upstream.Calls(t))
		require.Equal(t, []string{"echo SUCCEEDED"}, h.receipts())

		h.hangUp()
		require.Equal(t, client.RunStatusCompleted, h.run().Status)
		require.Equal(t, "Use the tools of test", h.run().Task)
	})
}

func TestAPauseHoldsEveryCallAndAnApprovalLetsOneThroughOnce(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		paid := h.begin(t.Context(), "pay", `{"amount":5}`)
		first := h.awaitProgress("pay", waitingForAPerson)
		require.Greater(t, h.awaitProgress("pay", waitingForAPerson).Progress, first.Progress)
		echoed := h.begin(t.Context(), "echo", `{}`)
		h.awaitProgress("echo", waitingForAPerson)
		require.Empty(t, h.upstream.Calls(t))

		h.approve()
		require.Equal(t, "done", <-paid)
		require.Equal(t, "{}", <-echoed)
		require.ElementsMatch(t, []string{`pay {"amount":5}`, "echo {}"}, h.upstream.Calls(t))
	})
}

func TestRacingCallsCannotShareAnApproval(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		answers := make(chan string, 4)
		for range cap(answers) {
			go func() { answers <- h.call("pay", `{}`) }()
		}
		h.awaitProgress("pay", waitingForAPerson)
		h.approve()
		for <-answers != "done" { // A call that meets the first while it is under way is refused.
			continue
		}
		h.interrupt()
		require.Equal(t, []string{"pay {}"}, h.upstream.Calls(t))
	})
}

func TestAPersonsRefusalReachesTheAgent(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		paid := h.begin(t.Context(), "pay", `{}`)
		h.awaitProgress("pay", waitingForAPerson)
		Must(w.DeclineRun(t.Context(), client.RunMessageInput{RunID: h.runID, Message: "Pay the other one."}))(t)
		require.Regexp(t, "^error: pay was not called: .*Pay the other one", <-paid)
		require.Empty(t, h.upstream.Calls(t))
		require.Equal(t, "{}", h.call("echo", `{}`))
	})
}

func TestAnApprovalOutlastsAHostThatGaveUp(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		ctx, giveUp := context.WithCancel(t.Context())
		h.begin(ctx, "pay", `{}`)
		h.awaitProgress("pay", waitingForAPerson)
		// This call gets its turn only once the gateway has let go of the first.
		echoed := h.begin(t.Context(), "echo", `{}`)
		giveUp()
		h.log.Await(t, "(?s)("+waitingForAPerson+").*"+waitingForAPerson)

		h.approve()
		require.Equal(t, "{}", <-echoed)
		require.Equal(t, "done", h.call("pay", `{}`))
		require.Equal(t, []string{"echo {}", "pay {}"}, h.upstream.Calls(t))
	})
}

func TestAStopThatNobodyCanLiftIsToldAtOnce(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w, underPolicy("strict"))
		for range 2 {
			require.Contains(t, h.call("echo", `{}`), "POLICY_DENIED")
		}
		require.Empty(t, h.upstream.Calls(t))
	})
}

func TestNothingIsCalledWhileAndonIsAway(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		w.Server.Stop()
		echoed := h.begin(t.Context(), "echo", `{}`)
		h.awaitProgress("echo", "Waiting for Andon")
		h.interrupt()
		require.Contains(t, <-echoed, "error: ")
		require.Empty(t, h.upstream.Calls(t))
	})
}

func TestUnderAWorkerItWaitsForTheCredentialFileToChange(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		w.Place("bill bills/pay")
		held, file := w.Claim("clerk"), filepath.Join(t.TempDir(), "token")
		require.NoError(t, os.WriteFile(file, []byte(held.Credential), 0o600))
		h := connect(t, w, func(config *mcpgate.Config) {
			config.RunID, config.CredentialFile = held.ID, file
			config.Upstream.Environ = []string{"ANDON_RUN_TOKEN_FILE=" + file, "COPY=" + held.Credential, "OTHER=" + config.Token, "KEPT=1"}
		})
		require.Equal(t, "KEPT=1", h.call("env", `{}`))

		paid := h.begin(t.Context(), "pay", `{}`)
		h.awaitProgress("pay", waitingForAPerson)
		h.approve()
		lease := Must(w.AttachRun(t.Context(), client.RunAttachInput{RunID: held.ID}))(t)
		require.NoError(t, os.WriteFile(file, []byte(lease.Credential), 0o600))
		require.Equal(t, "done", <-paid)

		h.hangUp()
		require.Equal(t, client.RunStatusRunning, h.run().Status, "the run is the worker's to end")
	})
}

func TestAPersonsTokenIsRefused(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		config, _ := configure(t, w, client.TokenRoleOwner)
		require.ErrorContains(t, mcpgate.Serve(t.Context(), config, nil), "--role worker")
	})
}

func TestAPrefixKeepsServersApart(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w, underPolicy("prefixed"), func(config *mcpgate.Config) { config.Prefix = "bank." })
		require.Equal(t, []string{"bank.echo"}, h.tools())
		require.Equal(t, "{}", h.call("bank.echo", `null`))
		require.Equal(t, []string{"echo {}"}, h.upstream.Calls(t))
	})
}
