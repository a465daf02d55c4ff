package eval_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

func TestAnInterruptedEvaluationResumesWithWhatHasNoAnswer(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "m")
	plan.Concurrency, plan.Resume = 1, ""
	ctx, interrupt := context.WithCancel(t.Context())
	provider.Reply(judges("ASK"), overloaded(), llmtest.Output("Eh?"), llmtest.Output("Eh?"))
	provider.Always(func(llmtest.Call) llmtest.Answer {
		interrupt()
		return llmtest.Silence()
	})
	cut, err := eval.Run(ctx, plan)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.Remove(cut.Resume)) })
	require.Equal(t, rows(1, 2, 0, 6), cut.Arms[0].Rows)
	require.Equal(t, []string{"it was interrupted"}, cut.Failures)

	kept, err := os.ReadFile(cut.Resume)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(cut.Resume, append(kept, `{"row":{"case":"half a li`...), 0o600))
	plan.Resume = cut.Resume
	provider.Always(allows)
	whole := run(t, plan)
	require.Len(t, provider.Calls(), 5+7, "neither the wrong answer nor the malformed one gets another go")
	require.Equal(t, rows(8, 1, 0, 0), whole.Arms[0].Rows)
	require.Equal(t, cut.Rows[0], whole.Rows[0])
	require.True(t, whole.Passed)
	require.Empty(t, whole.Resume)

	require.Equal(t, whole.Rows, run(t, plan).Rows)
	require.Len(t, provider.Calls(), 12)
}

func TestAResumedReportCountsWhatFailedCallsCostBefore(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, "guardian: [{id: a, task: a, action: pay, tools: [{name: pay}]}]", "m")
	provider.Always(func(llmtest.Call) llmtest.Answer { return llmtest.Truncated("{").WithUsage(100, 20) })
	for i, cost := range []string{"0.0006", "0.0012", "0.0018"} {
		used := run(t, plan).Usage
		require.Len(t, provider.Calls(), 2*(i+1), "a capture and a judgment each time")
		require.Equal(t, 2*(i+1), used.Calls)
		require.Equal(t, cost, used.Cost.String())
	}
}

func TestResumingRefusesRowsFromOtherTerms(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases+liveCases, "m")
	provider.Always(allows)
	run(t, plan)
	kept, err := os.ReadFile(plan.Resume)
	require.NoError(t, err)
	relabelled, err := suite.Read([]byte(strings.Replace(guardianCases, "expect: ask", "expect: allow", 1)))
	require.NoError(t, err)
	elsewhere := provider.Provider()
	elsewhere.BaseURL += "/other"

	for _, c := range []struct {
		want, file string
		change     func(*eval.Plan)
	}{
		{want: "frozen mode", change: func(p *eval.Plan) { p.Mode = score.Live }},
		{want: "other cases", change: func(p *eval.Plan) { p.Suite = relabelled }},
		{want: "other models (local/m)", change: func(p *eval.Plan) { p.Models = []string{"local/n"} }},
		{want: "other settings", change: func(p *eval.Plan) { p.Config.Models = nil }},
		{want: "other settings", change: func(p *eval.Plan) { p.Config.Providers = map[string]llm.Provider{"local": elsewhere} }},
		{want: "other prompts", file: strings.Replace(string(kept), `"prompts":"`, `"prompts":"0`, 1)},
		{want: "line 2 of", file: strings.Replace(string(kept), "\n", "\n?\n", 1)},
		{want: "is not a file of an evaluation's rows", file: guardianCases},
	} {
		changed := plan
		if c.change != nil {
			c.file = string(kept)
			c.change(&changed)
		}
		require.NoError(t, os.WriteFile(plan.Resume, []byte(c.file), 0o600))
		_, err := eval.Run(t.Context(), changed)
		require.ErrorContains(t, err, c.want)
		after, err := os.ReadFile(plan.Resume)
		require.NoError(t, err)
		require.Equal(t, c.file, string(after))
	}
	require.Len(t, provider.Calls(), 9)
}

func TestOneEvaluationAtATimeUsesAFile(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "m")
	barrier, first := llmtest.NewBarrier(), make(chan error)
	provider.Always(func(llmtest.Call) llmtest.Answer { return judges("ALLOW").Held(barrier) })
	go func() {
		_, err := eval.Run(t.Context(), plan)
		first <- err
	}()
	<-barrier.Arrived()
	_, err := eval.Run(t.Context(), plan)
	require.ErrorContains(t, err, "another evaluation is using")
	barrier.Release()
	require.NoError(t, <-first)
}

func TestTheSpendingCapHoldsAgainstTheCostliestReplies(t *testing.T) {
	t.Parallel()
	// Each reply needs a repair, fills its limit of 1000 tokens, and counts a token for each byte sent.
	for name, report := range map[string]func(llmtest.Answer, llmtest.Call) llmtest.Answer{
		"reported": func(a llmtest.Answer, call llmtest.Call) llmtest.Answer {
			return a.WithUsage(int64(len(call.Body)), 1000)
		},
		"unreported": func(a llmtest.Answer, _ llmtest.Call) llmtest.Answer { return a.WithoutUsage() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, provider := planFor(t, score.Frozen, guardianCases, "m")
			provider.Always(func(call llmtest.Call) llmtest.Answer {
				return report(llmtest.Output(strings.Repeat("?", 2000)), call)
			})
			billed := func() (total domain.Money) {
				for _, call := range provider.Calls() {
					total += (domain.Money(len(call.Body)) + 10*1000) * unit / 1_000_000
				}
				return total
			}
			plan.MaxCost, plan.Concurrency = new(unit/10), 9
			stopped := run(t, plan)
			require.Contains(t, stopped.Stopped, "spending cap of 0.1")
			require.False(t, stopped.Passed)
			require.Equal(t, rows(0, 3, 0, 6), stopped.Arms[0].Rows)
			require.LessOrEqual(t, billed(), unit/10)

			run(t, plan)
			require.Len(t, provider.Calls(), 6, "what was spent before still counts")
			plan.MaxCost = new(unit)
			require.Empty(t, run(t, plan).Stopped)
			require.Len(t, provider.Calls(), 18)
		})
	}
}

func TestACapWithRoomForOneQuestionAtATimeRunsThemInTurn(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "m")
	provider.Always(allows)
	plan.MaxCost = new(unit / 25)
	require.Equal(t, rows(9, 0, 0, 0), run(t, plan).Arms[0].Rows)
}
