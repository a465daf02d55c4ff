package mcpgate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestAToolThatKeepsFailingIsRefusedAndTheOthersStillWork(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		h := connect(t, w)
		var answers []string
		for range 9 {
			answers = append(answers, h.call("fail", `{}`))
		}
		require.Contains(t, answers[3], "failed the same way 3 times: the bank timed out")
		require.Contains(t, answers[8], "still in a loop")
		require.Len(t, h.upstream.Calls(t), 6)
		require.Equal(t, "{}", h.call("echo", `{}`))
	})
}
