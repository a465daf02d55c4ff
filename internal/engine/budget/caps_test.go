package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/budget"
)

func TestRunsAndStepsStopOnlyTheNextOneAndTheOtherCapsStopWorkUnderWay(t *testing.T) {
	t.Parallel()
	now := time.Now()
	exhausted := func(caps domain.Budget, need budget.Need) string {
		order := &ent.WorkOrder{Budget: &caps, CreatedAt: now.Add(-2 * time.Second)}
		return budget.Accounts{Now: now, Order: order, Total: &domain.Spent{Runs: 2, Steps: 2, Tokens: 2, Cost: 2}}.Exhausted(need)
	}
	for name, c := range map[string]struct {
		of        func(n int) domain.Budget
		stopsFrom budget.Need
	}{
		"runs":   {func(n int) domain.Budget { return domain.Budget{Runs: &n} }, budget.ToStartRun},
		"steps":  {func(n int) domain.Budget { return domain.Budget{Steps: &n} }, budget.ToTakeStep},
		"tokens": {func(n int) domain.Budget { return domain.Budget{Tokens: new(int64(n))} }, budget.ToGoOn},
		"cost":   {func(n int) domain.Budget { return domain.Budget{Cost: new(domain.Money(n))} }, budget.ToGoOn},
		"time":   {func(n int) domain.Budget { return domain.Budget{Time: new(time.Duration(n) * time.Second)} }, budget.ToGoOn},
	} {
		for _, need := range []budget.Need{budget.ToGoOn, budget.ToTakeStep, budget.ToStartRun} {
			require.Empty(t, exhausted(c.of(3), need), name)
			require.Equal(t, need >= c.stopsFrom, exhausted(c.of(2), need) != "", name)
		}
	}
}

func TestReportedUsageNeverGoesDownAndAddsToEarlierHolders(t *testing.T) {
	t.Parallel()
	run := &ent.Run{}
	accounts := budget.Accounts{Run: run, Total: &domain.Spent{Tokens: 100}}
	for _, total := range []int64{10, 30, 30, 20} {
		accounts.Report(domain.Usage{InputTokens: &total})
	}
	require.Equal(t, domain.Usage{InputTokens: new(int64(30))}, budget.Of(run), "what nobody reported stays unknown")

	run.EarlierUsage = new(budget.Of(run))
	accounts.Report(domain.Usage{InputTokens: new(int64(5)), CachedInputTokens: new(int64(4)), OutputTokens: new(int64(1))})
	require.Equal(t, domain.Usage{InputTokens: new(int64(35)), CachedInputTokens: new(int64(4)), OutputTokens: new(int64(1))}, budget.Of(run))
	require.Equal(t, domain.Spent{Tokens: 136}, *accounts.Total, "the order's total follows, and cached tokens are part of the input")
}

func TestBadBudgetsAndReportsAreRefused(t *testing.T) {
	t.Parallel()
	none, faults := (&budget.Input{}).Parse()
	require.Nil(t, none)
	require.Empty(t, faults)
	_, faults = (&budget.Input{Runs: new(-1), Steps: new(-1), Tokens: new(int64(-1)), Cost: new("free"), Time: new("5")}).Parse()
	require.Len(t, faults, 5)

	for _, report := range []budget.UsageInput{{InputTokens: new(int64(-1))}, {OutputTokens: new(int64(1) << 62)}, {Cost: new("-1")}} {
		_, err := report.Parse()
		require.True(t, fault.Is(err, fault.InvalidInput))
	}
}
