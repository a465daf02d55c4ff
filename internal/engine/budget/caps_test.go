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
	spent := budget.Spent{Runs: 2, Time: 2 * time.Second, Usage: domain.Usage{
		Steps: 2, InputTokens: new(int64(1)), CachedInputTokens: new(int64(1)), OutputTokens: new(int64(1)), Cost: new(domain.Money(2)),
	}}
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
			require.Empty(t, budget.Exhausted(c.of(3), spent, need), name)
			require.Equal(t, need >= c.stopsFrom, budget.Exhausted(c.of(2), spent, need) != "", name)
		}
	}
}

func TestReportedUsageNeverGoesDownAndAddsToEarlierHolders(t *testing.T) {
	t.Parallel()
	run := &ent.Run{}
	for _, total := range []int64{10, 30, 30, 20} {
		budget.Report(run, domain.Usage{InputTokens: &total})
	}
	require.Equal(t, domain.Usage{InputTokens: new(int64(30))}, budget.Of(run), "what nobody reported stays unknown")

	run.EarlierUsage = new(budget.Of(run))
	budget.Report(run, domain.Usage{InputTokens: new(int64(5)), OutputTokens: new(int64(1))})
	require.Equal(t, domain.Usage{InputTokens: new(int64(35)), OutputTokens: new(int64(1))}, budget.Of(run))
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
