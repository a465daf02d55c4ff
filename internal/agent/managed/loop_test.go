package managed_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAModelThatLoopsIsToldAndThenStopped(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		Must(o.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: strings.Replace(payables, "fail: {}", "fail: {effect: read}", 1)}))(t)
		o.model.Reply(append(slices.Repeat([]llmtest.Answer{proposes("fail")}, 8), finishes())...)
		wait := o.do("tools")
		run := o.stops("LOOPING NOT_DISPATCHED")
		require.Contains(t, o.lastBrief(), "You are in a loop")
		require.Contains(t, run.StopContext.Message, "failed the same way 6 times: the bank timed out")
		require.Len(t, tools.Calls(t), 6)

		Must(o.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID}))(t)
		require.Equal(t, client.RunStatusCompleted, Must(wait())(t).Status)
	})
}
