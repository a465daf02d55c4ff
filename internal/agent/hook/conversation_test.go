package hook_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestANewConversationDoesNotRepeatACallOfUnknownOutcome(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		push := before("git push origin main")
		pushed := a.start(t.Context(), push)
		a.approve(a.paused())
		require.NotContains(t, pushed(), "deny")

		again := strings.Replace(push, `"s1"`, `"s2"`, 1)
		require.Contains(t, denial(t, a.send(again)), "the same action may already have happened")
	})
}

func TestAConversationThatLayIdleGoesOnInANewRun(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		allowed := a.send(before("ls"))
		a.Advance(24 * time.Hour)
		require.Equal(t, allowed, a.send(before("ls")))

		runs := a.runs()
		require.Len(t, runs, 2)
		require.Equal(t, "ABANDONED", runs[0].FailureCode)
		require.Equal(t, runs[0].Workspace, runs[1].Workspace)
	})
}
