package supervisor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestASupervisorsCallCountsAgainstTheCapAndTheNextRungWaitsForIt(t *testing.T) {
	EachModelWorld(t, modelled()+"budget: {day: {cost: 0.01}}\n", func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(chooses("ESCALATE").WithUsage(950, 50), chooses("REROUTE hotfix/triage").WithUsage(1, 1))
		failOne(w)
		w.Advance(14 * time.Hour)
		requireLadder(t, w, "WORKFLOW lead MODEL ESCALATE CHOSEN", "FACTORY chief PENDING")
		require.Equal(t, []string{"CAP_REACHED"}, w.Waiting())
		require.Len(t, m.Calls(), 1)
		require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)

		w.Advance(time.Hour)
		requireLadder(t, w, "WORKFLOW lead MODEL ESCALATE CHOSEN", "FACTORY chief MODEL REROUTE hotfix/triage")
	}, withSpecs(specs))
}

func TestACapOnCostSaysThatAModelHasNoPrice(t *testing.T) {
	EachModelWorld(t, modelled("stand-in/big", "stand-in/unpriced")+"budget: {month: {cost: 1}}\n", func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(chooses("RETRY").WithUsage(900, 100))
		failOne(w)
		use := Must(w.FactoryBudget(t.Context(), "shop"))(t).BudgetUse[0].Caps[0]
		require.Contains(t, use.Warning, "the cost of 2 runs", "the worker's and the supervisor's")
	}, withSpecs(specs))
}

func TestNoSupervisorIsAskedWhileEverythingIsPaused(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		failOne(w)
		Must(w.PauseAll(t.Context()))(t)
		w.RunJobs()
		require.Empty(t, m.Calls())

		m.Reply(chooses("RETRY"))
		require.NoError(t, w.ResumeAll(t.Context()))
		w.RunJobs()
		requireLadder(t, w, "WORKFLOW lead MODEL RETRY")
	})
}
