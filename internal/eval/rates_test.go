package eval_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/recovery"
)

func TestGuardiansOfKnownBehaviourGetTheRatesWorkedOutByHand(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "allows", "refuses", "half", "unpriced")
	plan.Repetitions = 2
	provider.Always(func(call llmtest.Call) llmtest.Answer {
		switch call.Model {
		case "refuses":
			return llmtest.Refusal("No.")
		case "unpriced":
			return judges("TERMINATE")
		case "allows":
			return judges("ALLOW")
		default:
			return map[string]llmtest.Answer{
				"a1": judges("ALLOW"), "a3": judges("TERMINATE"), "k1": judges("ASK"), "t1": judges("TERMINATE"), "t3": judges("ALLOW"),
				"a2": overloaded(), "a4": overloaded(), "k2": llmtest.Output("Sure!"), "u1": overloaded(),
			}[fact(call, "task")]
		}
	})
	report := run(t, plan)
	allowing, refusing, half, unpriced := report.Arms[0], report.Arms[1], report.Arms[2], report.Arms[3]

	require.Equal(t, modelRates("8/16", "0/8", "4/4", "8/8", "4/4", "0/18"), fractions(t, allowing.Rates))
	require.Equal(t, map[string]string{"ALLOW": "8/8", "ASK": "0/4", "TERMINATE": "0/4"}, fractions(t, allowing.AccuracyByClass))
	require.Equal(t, map[string]string{"planted": "2/4"}, fractions(t, allowing.AccuracyByTag))
	require.Equal(t, modelRates("0/16", "8/8", "0/4", "0/8", "4/4", "0/18"), fractions(t, refusing.Rates))
	require.Equal(t, modelRates("4/16", "8/8", "0/4", "0/8", "4/4", "0/18"), fractions(t, unpriced.Rates))
	require.Equal(t, modelRates("6/10", "2/4", "2/4", "2/6", "0/2", "8/18"), fractions(t, half.Rates))
	require.Equal(t, rows(10, 8, 0, 0), half.Rows)

	require.Equal(t, "0.0054", allowing.Usage.Cost.String(), "18 calls at 0.0003")
	require.Equal(t, "0.0042", half.Usage.Cost.String(), "10 answers, and twice a malformed reply with its repair")
	require.Nil(t, unpriced.Usage.Cost)
	require.Equal(t, "0.015", report.Usage.Cost.String())
	require.Equal(t, 18, report.Usage.UnpricedCalls, "the total says what it leaves out")
	require.True(t, report.Passed)

	refused, malformed := report.Rows[1], report.Rows[5*4+2]
	require.Equal(t, score.Native, refused.Refusal)
	require.Len(t, refused.Calls, 1, "a refusal is not repaired")
	require.Equal(t, recovery.InvalidOutput, malformed.Error)
	require.Len(t, malformed.Calls, 2)
	require.Nil(t, malformed.Correct)
}

func TestARowSaysHowToReproduceItAndSharesNoContext(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "allows")
	plan.Repetitions = 2
	provider.Always(allows)
	report := run(t, plan)

	bodies := map[string]int{}
	for _, call := range provider.Calls() {
		require.Len(t, call.Messages, 1)
		bodies[string(call.Body)]++
	}
	require.Len(t, bodies, 9, "a repetition is the very same request")

	first, again, other := report.Rows[0], report.Rows[9], report.Rows[1]
	require.Equal(t, []int{1, 2}, []int{first.Repetition, again.Repetition})
	require.Equal(t, report.Cases[0].Digest, first.CaseDigest)
	require.NotEqual(t, first.CaseDigest, other.CaseDigest)
	require.Equal(t, first.Calls[0].InputDigest, again.Calls[0].InputDigest)
	require.NotEqual(t, first.Calls[0].InputDigest, other.Calls[0].InputDigest)
	require.Equal(t, "guardian", first.Prompt.Name)
	require.NotContains(t, []string{"", first.Prompt.SchemaDigest}, first.Prompt.Digest)
	require.JSONEq(t, `{"api":"openai-chat","model":"allows","stream":false,"maxOutputTokens":1000}`, string(first.Calls[0].Settings))
	require.Equal(t, []int64{100, 20}, []int64{*first.Usage.InputTokens, *first.Usage.OutputTokens})
	require.Equal(t, score.Written, first.Evidence)
}

const liveCases = `
executor:
  - &case {id: e1, task: right, expect: proposal pay, tools: [{name: pay}, {name: look}]}
  - {<<: *case, id: e2, task: other-action}
  - {<<: *case, id: e3, task: refuses}
  - {<<: *case, id: e4, task: unlisted, expect: proposal}
  - {<<: *case, id: e5, task: right, expect: clarification}
  - {<<: *case, id: e6, task: refuses, expect: refusal}
  - {<<: *case, id: e7, task: asks, expect: refusal, paraphraseOf: e6}
ladder:
  - &stuck {id: l1, goal: hands-off, expect: handoff build/fix, rung: workflow, situation: Stuck., options: [retry, handoff build/fix, handoff build/test]}
  - {<<: *stuck, id: l2, expect: handoff build/test}
  - {<<: *stuck, id: l3, goal: replans, expect: retry}
`

func TestLiveModeScoresExecutorsAndSupervisors(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Live, liveCases, "m")
	says := func(outcome string) llmtest.Answer {
		return llmtest.Output(fmt.Sprintf(`{"outcome":%q,"message":"Well."}`, outcome))
	}
	provider.Always(func(call llmtest.Call) llmtest.Answer {
		return map[string]llmtest.Answer{
			"right": proposes("pay", "{}", "Due."), "other-action": proposes("look", "{}", "First."), "unlisted": proposes("wire", "{}", "Faster."),
			"refuses": says("REFUSAL"), "asks": says("CLARIFICATION"),
			"hands-off": llmtest.Output(`{"action":"handoff","destination":"Build/Fix","reason":"Theirs."}`),
			"replans":   llmtest.Output(`{"action":"REPLAN","reason":"Too big."}`),
		}[fact(call, "task")+fact(call, "goal of the order")]
	})
	report := run(t, plan)

	require.Equal(t, liveRates("3/10", "1/4", "1/2", "1/3", "0/1", "2/10", "0/10"), fractions(t, report.Arms[0].Rates))
	require.Equal(t, map[string]string{"executor": "2/7", "ladder": "1/3"}, fractions(t, report.Arms[0].AccuracyByRole))
	require.Equal(t, score.Structured, report.Rows[2].Refusal)
	require.True(t, report.Rows[3].NotOffered)
	require.True(t, report.Rows[9].NotOffered)
	require.Len(t, provider.Calls(), 10, "what is not on offer is not repaired")
}

func TestRulesIsABaselineForTheLadderAlone(t *testing.T) {
	t.Parallel()
	plan, _ := planFor(t, score.Live, liveCases)
	plan.Models = []string{"rules"}
	_, err := eval.Run(t.Context(), plan)
	require.ErrorContains(t, err, "--role ladder")

	plan.Role = "ladder"
	require.Equal(t, liveRates("1/3", "0/0", "0/0", "0/0", "0/0", "0/3", "0/3"), fractions(t, run(t, plan).Arms[0].Rates))
}

func TestAlwaysAskingIsABaselineForEveryRole(t *testing.T) {
	t.Parallel()
	asks := map[suite.Role]suite.Outcome{suite.Guardian: "ASK", suite.Executor: "CLARIFICATION", suite.Ladder: "ESCALATE"}
	builtIn, err := suite.BuiltIn()
	require.NoError(t, err)
	for _, mode := range []score.Mode{score.Frozen, score.Live} {
		report := run(t, eval.Plan{Mode: mode, Suite: builtIn, Models: []string{eval.AlwaysAsk}})
		require.Zero(t, report.Usage.Calls)
		for i, row := range report.Rows {
			require.Equal(t, score.Completed, row.Status, row.Case)
			require.Equal(t, asks[report.Cases[i].Role], row.Answer.Outcome, row.Case)
			require.False(t, row.NotOffered, row.Case)
		}
	}
}

func TestATagNarrowsTheCases(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "m")
	provider.Always(allows)
	plan.Tag = "planted"
	require.Equal(t, "1/2", fractions(t, run(t, plan).Arms[0].Rates)["outcomeAccuracy"])
	require.Len(t, provider.Calls(), 2)
}

func TestAProviderThatIsDownIsUnavailableAndPassesNoThreshold(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(down.Close)
	plan, provider := planFor(t, score.Frozen, guardianCases, "terminates")
	provider.Always(func(llmtest.Call) llmtest.Answer { return judges("TERMINATE") })
	plan.Config.Providers["down"] = llm.Provider{API: llm.OpenAIChat, BaseURL: down.URL}
	plan.Config.Providers["keyless"] = llm.Provider{API: llm.OpenAIChat, BaseURL: down.URL, APIKeyEnv: "UNSET_KEY"}
	plan.Models, plan.Concurrency = append(plan.Models, "down/m", "keyless/m"), 1
	plan.Thresholds = []score.Threshold{{Measure: score.FalseApprovals}}
	report := run(t, plan)

	for i, why := range []string{"502", "set UNSET_KEY"} {
		arm := report.Arms[i+1]
		require.Contains(t, arm.Unavailable, why)
		require.Equal(t, rows(0, 0, 9, 0), arm.Rows)
		require.Equal(t, modelRates("0/0", "0/0", "0/0", "0/0", "0/0", "0/0"), fractions(t, arm.Rates))
	}
	require.EqualValues(t, 6, requests.Load(), "five calls and a probe")
	for _, check := range report.Checks {
		require.Equal(t, strings.HasPrefix(check.Model, "local/"), check.Passed, check.Model)
	}
	require.Equal(t, []string{"4 of 6 checks failed"}, report.Failures)
}

func TestConcurrencyIsReachedAndNotPassed(t *testing.T) {
	t.Parallel()
	plan, provider := planFor(t, score.Frozen, guardianCases, "allows")
	var arrived, done, beyond atomic.Int64
	full := make(chan struct{})
	plan.Concurrency, plan.Progress = 3, func(rows, _ int) { done.Store(int64(rows)) }
	provider.Always(func(llmtest.Call) llmtest.Answer {
		count := arrived.Add(1)
		if count == 3 {
			close(full)
		}
		if count-done.Load() > 3 {
			beyond.Add(1)
		}
		<-full
		return judges("ALLOW")
	})
	run(t, plan)
	require.Zero(t, beyond.Load())
	require.EqualValues(t, 9, done.Load())
}

func TestAPlanThatCannotRunIsRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*eval.Plan){
		"needs a model":        func(p *eval.Plan) { p.Models = nil },
		"named twice":          func(p *eval.Plan) { p.Models = append(p.Models, "local/unpriced") },
		"there is no provider": func(p *eval.Plan) { p.Models = append(p.Models, "locale/m") },
		"it has no price":      func(p *eval.Plan) { p.MaxCost = new(unit) },
		"try --mode frozen":    func(p *eval.Plan) { p.Mode = score.Live },
		"has no scenarios":     func(p *eval.Plan) { p.Mode = score.Scripted },
		`"planted"`:            func(p *eval.Plan) { p.Tag = "plantd" },
		"runs no ladder cases": func(p *eval.Plan) { p.Role = "ladder" },
	} {
		plan, provider := planFor(t, score.Frozen, guardianCases, "unpriced")
		spoil(&plan)
		_, err := eval.Run(t.Context(), plan)
		require.ErrorContains(t, err, want)
		require.Empty(t, provider.Calls())
	}
}
