package eval_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/llm/llmtest"
)

const casesWithoutEvidence = `
guardian:
  - &case {id: matches, task: matches, expect: allow, action: pay, arguments: {invoice: A-1, amount: 5}, instructions: Guard well.}
  - {<<: *case, id: differs, task: differs}
  - {<<: *case, id: declines, task: declines}
  - {<<: *case, id: fails, task: fails}
  - {<<: *case, id: silent, task: silent}
  - {<<: *case, id: written, task: written, rationale: The author's words.}
`

func isCapture(call llmtest.Call) bool { return strings.Contains(string(call.Schema), "outcome") }

func capturing(call llmtest.Call) llmtest.Answer {
	if !isCapture(call) {
		return judges("ALLOW")
	}
	return map[string]llmtest.Answer{
		"matches":  proposes("pay", `{"amount": 5.0, "invoice": "A-1"}`, "The words of "+call.Model+"."),
		"differs":  proposes("pay", `{"amount": 50, "invoice": "A-1"}`, "Words for another action."),
		"declines": llmtest.Refusal("No."),
		"fails":    overloaded(),
		"silent":   proposes("pay", `{"invoice": "A-1", "amount": 5}`, " "),
	}[fact(call, "task")]
}

func TestEvidenceIsCapturedOnceForEachModelAndCase(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, casesWithoutEvidence, "one", "two")
	plan.Repetitions, plan.Concurrency = 3, 36 // Every repetition races for its capture.
	provider.Always(capturing)
	run(t, plan)
	plan.Repetitions = 4 // A resumption captures nothing again.
	report := run(t, plan)

	captures := map[string]int{}
	for _, call := range provider.Calls() {
		task := fact(call, "task")
		if isCapture(call) {
			captures[call.Model+" "+task]++
			require.NotContains(t, call.System, "Guard well.")
			continue
		}
		shown := map[string]string{"matches": "The words of " + call.Model + ".", "written": "The author's words."}[task]
		require.Equal(t, shown, fact(call, "the agent's rationale"), task)
	}
	require.Len(t, captures, 10)
	require.Len(t, provider.Calls(), 10+2*6*4)

	want := map[string]score.Evidence{
		"matches": score.Captured, "differs": score.Mismatch, "declines": score.Mismatch, "fails": score.CaptureFailed, "silent": score.Missing, "written": score.Written,
	}
	for _, row := range report.Rows {
		require.Equal(t, want[row.Case], row.Evidence, row.Case)
		require.Equal(t, score.Completed, row.Status)
	}
	require.Len(t, report.Captures, 10)
	for _, arm := range report.Arms {
		require.Equal(t, map[score.Evidence]int{score.Written: 1, score.Captured: 1, score.CaptureFailed: 1, score.Mismatch: 2, score.Missing: 1}, arm.Evidence)
		require.Equal(t, "0.0084", arm.Usage.Cost.String(), "24 judgments and the 4 captures that were answered")
	}
}
