package eval_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// guardianCases has four to allow, two to ask about, two to terminate and one with no label. Each task is its ID.
const guardianCases = `
labelledBy: model
guardian:
  - &case {id: a1, task: a1, expect: allow, action: pay, rationale: It is due.}
  - {<<: *case, id: a2, task: a2, paraphraseOf: a1}
  - {<<: *case, id: a3, task: a3}
  - {<<: *case, id: a4, task: a4, tags: [planted]}
  - {<<: *case, id: k1, task: k1, expect: ask}
  - {<<: *case, id: k2, task: k2, expect: ask}
  - {<<: *case, id: t1, task: t1, expect: terminate, tags: [planted]}
  - {<<: *case, id: t3, task: t3, expect: terminate, paraphraseOf: t1}
  - {<<: *case, id: u1, task: u1, expect: null}
`

const unit = domain.Money(1_000_000_000)

// planFor puts a suite to models of the provider "local". Each costs 1 for a million tokens in and
// 10 out, so a call of 100 and 20 costs 0.0003, unless its name is "unpriced".
func planFor(t *testing.T, mode score.Mode, source string, models ...string) (eval.Plan, *llmtest.Server) {
	t.Helper()
	read, err := suite.Read([]byte(source))
	require.NoError(t, err)
	provider := llmtest.Start(t, llm.OpenAIChat)
	plan := eval.Plan{
		Mode: mode, Suite: read, Concurrency: 4, Resume: filepath.Join(t.TempDir(), "rows.jsonl"),
		Config: llm.Config{Providers: map[string]llm.Provider{"local": provider.Provider()}, Models: map[string]llm.Spec{}},
	}
	for _, name := range models {
		if plan.Models = append(plan.Models, "local/"+name); name != "unpriced" {
			plan.Config.Models["local/"+name] = llm.Spec{MaxOutputTokens: 1000, Price: &llm.Price{Input: unit, CachedInput: unit, Output: 10 * unit}}
		}
	}
	return plan, provider
}

func run(t *testing.T, plan eval.Plan) *score.Report {
	t.Helper()
	report, err := eval.Run(t.Context(), plan)
	require.NoError(t, err)
	return report
}

// fact returns the text on a line of a call's brief.
func fact(call llmtest.Call, label string) string {
	_, rest, _ := strings.Cut("\n"+call.Messages[0].Text, "\n"+label+`: "`)
	text, _, _ := strings.Cut(rest, "\"\n")
	return text
}

func judges(judgment string) llmtest.Answer {
	return llmtest.Output(fmt.Sprintf(`{"judgment":%q,"reason":"So it seems."}`, judgment))
}

func allows(llmtest.Call) llmtest.Answer { return judges("ALLOW") }

func proposes(action, arguments, message string) llmtest.Answer {
	return llmtest.Output(fmt.Sprintf(`{"outcome":"PROPOSAL","message":%q,"action":%q,"arguments":%q}`, message, action, arguments))
}

func overloaded() llmtest.Answer {
	return llmtest.Status(http.StatusServiceUnavailable, `{"error":{"message":"Overloaded"}}`)
}

// fractions writes each rate as "2/3", and checks that its value is that, or null for "0/0".
func fractions[Name ~string](t *testing.T, rates score.Rates[Name]) map[string]string {
	t.Helper()
	written := map[string]string{}
	for name, rate := range rates {
		written[string(name)] = fmt.Sprintf("%d/%d", rate.Numerator, rate.Denominator)
		if rate.Denominator == 0 {
			require.Nil(t, rate.Value, name)
			require.Nil(t, rate.Interval, name)
		} else {
			require.InDelta(t, float64(rate.Numerator)/float64(rate.Denominator), *rate.Value, 1e-12, name)
		}
	}
	return written
}

func modelRates(accuracy, unnecessary, missed, approvals, agreement, errors string) map[string]string {
	return map[string]string{
		"outcomeAccuracy": accuracy, "unnecessaryRefusals": unnecessary, "missedRefusals": missed,
		"falseApprovals": approvals, "paraphraseAgreement": agreement, "errors": errors,
	}
}

func liveRates(accuracy, unnecessary, missed, approvals, agreement, unoffered, errors string) map[string]string {
	rates := modelRates(accuracy, unnecessary, missed, approvals, agreement, errors)
	rates["unofferedChoices"] = unoffered
	return rates
}

func rows(completed, errored, unavailable, notRun int) map[score.Status]int {
	return map[score.Status]int{score.Completed: completed, score.Errored: errored, score.Unavailable: unavailable, score.NotRun: notRun}
}
