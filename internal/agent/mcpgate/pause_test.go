package mcpgate_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/mcpgate"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestNoCallReachesTheServerWhileEverythingIsPaused(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		const rejected = "was not called: "
		ctx, h := t.Context(), connect(t, w)
		paid := h.begin(ctx, "pay", `{"amount":5}`)
		h.awaitProgress("pay", waitingForAPerson)

		Must(w.PauseAll(ctx))(t)
		h.approve() // The run has yet to follow the pause, so this is taken.
		require.Regexp(t, rejected+".*The factory is paused", <-paid)
		w.RunJobs()
		for range 12 { // More than it takes to be warned of a loop.
			require.Regexp(t, rejected+".*The factory is paused", h.call("echo", `{}`))
		}
		require.Contains(t, h.tools(), "echo")
		require.Empty(t, h.upstream.Calls(t))

		late, _ := configure(t, w, client.TokenRoleWorker)
		_, far := mcp.NewInMemoryTransports()
		require.ErrorContains(t, mcpgate.Serve(ctx, late, far), "desk is paused")

		require.NoError(t, w.ResumeAll(ctx))
		require.Equal(t, "done", h.call("pay", `{"amount":5}`), "the approval was not used up")
		require.Equal(t, []string{`pay {"amount":5}`}, h.upstream.Calls(t))

		Must(w.PauseAll(ctx))(t)
		w.RunJobs()
		h.hangUp()
		require.Equal(t, client.RunStatusCompleted, h.run().Status)
	})
}
