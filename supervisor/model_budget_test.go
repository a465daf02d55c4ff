package supervisor_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const unit domain.Money = 1e9

// A call to either model can use about 2,000 tokens. At these prices that is about 0.02.
var specs = map[string]llm.Spec{
	"stand-in/big":      {MaxOutputTokens: 1000, Price: &llm.Price{Input: 10 * unit, CachedInput: unit, Output: 10 * unit}},
	"stand-in/unpriced": {MaxOutputTokens: 1000},
}

// stuckUnder fails n cards of one order, and gives it a budget before any supervisor is asked.
func stuckUnder(t *testing.T, w *World, n int, budget client.BudgetInput) string {
	t.Helper()
	w.HoldJobs = true
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf("item-%d build/implement", i)
	}
	id := w.Place(items...)
	for range n {
		w.Claim("coder").FailAlone("RUNTIME_ERROR")
	}
	Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &budget}))(t)
	return id
}

func TestABudgetForOneCallPaysForOneOfTwenty(t *testing.T) {
	t.Parallel()
	for name, budget := range map[string]client.BudgetInput{
		"tokens": {Tokens: new(int64(3000))}, "cost": {Cost: "0.03"}, "steps": {Steps: new(1)}, "runs": {Runs: new(21)},
	} {
		t.Run(name, func(t *testing.T) {
			EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
				stuckUnder(t, w, 20, budget)
				barrier := llmtest.NewBarrier()
				m.Always(func(llmtest.Call) llmtest.Answer { return chooses("HANDOFF hotfix/triage").Held(barrier) })
				ended := make(chan error, 20)
				for range 20 {
					go func() { ended <- w.Server.Engine().Store.DrainJobs(t.Context()) }()
				}
				for range 19 {
					require.NoError(t, <-ended)
				}
				barrier.Release()
				require.NoError(t, <-ended)

				require.Len(t, m.Calls(), 1)
				require.GreaterOrEqual(t, len(w.Waiting()), 19, "the rest go to a person")
			}, withSpecs(specs))
		})
	}
}

func TestUsageAddsUpByRunOrderAndFactory(t *testing.T) {
	EachModelWorld(t, modelled("  chief: {", "  chief: {model: stand-in/unpriced, "), func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(chooses("ESCALATE").WithUsage(1000, 50), chooses("ESCALATE").WithUsage(700, 30), chooses("RETRY").WithUsage(2000, 500))
		first := failOne(w)
		failOne(w)

		require.Equal(t, "0.0105", supervisorRun(t, w, 0).Usage.Cost)
		require.Empty(t, supervisorRun(t, w, 1).Usage.Cost)
		var reply struct {
			WorkOrder, Factory struct{ Usage map[string]any }
		}
		require.NoError(t, w.Do(t.Context(), `query($id: ID!) { workOrder(id: $id) { usage { ...all } } factory(name: "shop") { usage { ...all } } }
			fragment all on Usage { steps unpricedSteps inputTokens outputTokens cost }`, map[string]string{"id": first}, &reply))
		require.Equal(t, "map[cost:0.0105 inputTokens:1700 outputTokens:80 steps:2 unpricedSteps:1]", fmt.Sprint(reply.WorkOrder.Usage))
		require.Equal(t, "map[cost:0.0355 inputTokens:3700 outputTokens:580 steps:3 unpricedSteps:1]", fmt.Sprint(reply.Factory.Usage))
	}, withSpecs(specs))
}

func TestAnUnpricedModelStopsOnTokens(t *testing.T) {
	EachModelWorld(t, modelled("stand-in/big", "stand-in/unpriced"), func(t *testing.T, w *World, m *llmtest.Server) {
		id := stuckUnder(t, w, 1, client.BudgetInput{Tokens: new(int64(1600)), Cost: "0.000001"})
		m.Reply(chooses("ESCALATE").WithUsage(900, 200))
		w.RunJobs()

		require.Less(t, m.Calls()[0].MaxOutputTokens, 1000, "the reply is capped at what is left")
		requireLadder(t, w, "WORKFLOW lead MODEL ESCALATE CHOSEN", "FACTORY chief FAILED SUPERVISOR_FAILED", "PERSON PENDING")
		require.Equal(t, "BUDGET_EXHAUSTED", supervisorRun(t, w, 1).StopContext.ReasonCode)
		require.Empty(t, w.Order(id).Usage.Cost)
	}, withSpecs(specs))
}

func TestUsageThatWasNeverReportedIsNotFree(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		id := stuckUnder(t, w, 1, client.BudgetInput{Tokens: new(int64(3000))})
		m.Reply(chooses("ESCALATE").WithoutUsage())
		w.RunJobs()

		require.Equal(t, "FACTORY chief FAILED SUPERVISOR_FAILED", w.Ladder()[1])
		require.Nil(t, w.Order(id).Usage.InputTokens)
	}, withSpecs(specs))
}
