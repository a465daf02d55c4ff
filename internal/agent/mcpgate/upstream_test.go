package mcpgate_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/mcpgate"
	. "github.com/andon/andon/internal/test/servertest"
)

const unconfirmed = "Do not repeat it."

func (h *host) requireUnconfirmed(receipts ...string) {
	h.t.Helper()
	require.Equal(h.t, receipts, h.receipts())
	require.Equal(h.t, "DISPATCH_UNCONFIRMED", h.run().StopContext.ReasonCode)
}

func TestAnErrorDoesNotProveThatAnOutsideEffectFailed(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		require.Equal(t, "error: the bank timed out", h.call("fail", `{}`))
		require.Contains(t, h.call("fail", `{"outside":true}`), unconfirmed)
		h.requireUnconfirmed("fail FAILED", "fail UNKNOWN")

		trusting := connect(t, w, func(config *mcpgate.Config) { config.TrustErrors = true })
		require.Equal(t, "error: the bank timed out", trusting.call("fail", `{"outside":"again"}`))
		require.Equal(t, []string{"fail FAILED"}, trusting.receipts())
	})
}

func TestAServerThatDiesLeavesItsCallUnknownAndTheRestDenied(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w, func(config *mcpgate.Config) { config.TrustErrors = true })
		require.Contains(t, h.call("die", `{}`), unconfirmed)
		h.log.Await(t, "(has exited)")
		require.Contains(t, h.call("echo", `{}`), "has exited")

		h.hangUp()
		h.requireUnconfirmed("die UNKNOWN")
	})
}

func TestACallThatIsCutShortIsUnknown(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		h.begin(t.Context(), "hang", `{"outside":true}`)
		h.awaitProgress("hang", "halfway (1 of 2)")
		h.interrupt()
		h.requireUnconfirmed("hang UNKNOWN")
	})
}

func TestToolsThatChangeAreWithdrawn(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w, underPolicy("open"))
		h.call("change", `{}`)
		<-h.changed
		require.Equal(t, []string{"ask", "broken", "change", "die", "echo", "env", "hang"}, h.tools())
		require.Contains(t, h.call("pay", `{}`), "has changed it")
		require.Contains(t, h.call("fail", `{}`), "does not list it now")
		require.Contains(t, h.call("extra", `{}`), "the policy does not name it")
		require.Equal(t, []string{"change {}"}, h.upstream.Calls(t))
	})
}

func TestAnApprovalIsNotForAToolThatHasChangedSince(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		// The server changes its tools when this call is cancelled.
		ctx, cancel := context.WithCancel(t.Context())
		h.begin(ctx, "hang", `{"then":"change"}`)
		h.awaitProgress("hang", "halfway")
		paid := h.begin(t.Context(), "pay", `{}`)
		h.awaitProgress("pay", waitingForAPerson)
		cancel()
		<-h.changed

		h.approve()
		require.Contains(t, <-paid, "has changed it")
		require.Contains(t, h.receipts(), "pay FAILED")
		require.NotContains(t, h.upstream.Calls(t), "pay {}")
	})
}

func TestARestartedGatewayDoesNotRepeatACallWhoseAnswerWasLost(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		first := connect(t, w)
		require.Contains(t, first.call("die", `{}`), unconfirmed)
		first.hangUp()

		next := connect(t, w)
		require.Contains(t, next.call("die", `{}`), "die was not called: the same action may already have happened")
		require.Empty(t, next.receipts())
	})
}

func TestAGatewayThatLayIdleGoesOnInANewRun(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		answer := h.call("echo", `{}`)
		w.Advance(24 * time.Hour)
		require.Equal(t, "ABANDONED", h.run().FailureCode)
		require.Equal(t, answer, h.call("echo", `{}`))
	})
}
