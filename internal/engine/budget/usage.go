package budget

import (
	"cmp"
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// LateAfter is how long after a run's end a change of its usage is counted in its LateCharges,
// so that whoever remembers a sum of old runs can tell when that no longer holds.
const LateAfter = 5 * time.Minute

// Of returns what a run has used.
func Of(run *ent.Run) domain.Usage {
	return domain.Usage{
		Steps: run.Steps, UnpricedSteps: run.UnpricedSteps, InputTokens: run.InputTokens, CachedInputTokens: run.CachedInputTokens,
		OutputTokens: run.OutputTokens, Cost: run.Cost,
	}
}

// Report takes in the totals of the run's present holder. Usage never goes down, so a report
// that comes late or twice does no harm.
func (a Accounts) Report(totals domain.Usage) {
	a.charge(func(run *ent.Run) {
		earlier := cmp.Or(run.EarlierUsage, &domain.Usage{})
		run.InputTokens = raised(run.InputTokens, earlier.InputTokens, totals.InputTokens)
		run.CachedInputTokens = raised(run.CachedInputTokens, earlier.CachedInputTokens, totals.CachedInputTokens)
		run.OutputTokens = raised(run.OutputTokens, earlier.OutputTokens, totals.OutputTokens)
		run.Cost = raised(run.Cost, earlier.Cost, totals.Cost)
	})
}

func raised[T ~int64](current, earlier, reported *T) *T {
	if reported == nil {
		return current
	}
	return new(max(known(current), known(earlier)+*reported))
}

// Sum adds two usages. What neither reported stays unknown.
func Sum(a, b domain.Usage) domain.Usage {
	return domain.Usage{
		Steps: a.Steps + b.Steps, UnpricedSteps: a.UnpricedSteps + b.UnpricedSteps, InputTokens: added(a.InputTokens, b.InputTokens),
		CachedInputTokens: added(a.CachedInputTokens, b.CachedInputTokens), OutputTokens: added(a.OutputTokens, b.OutputTokens), Cost: added(a.Cost, b.Cost),
	}
}

// ByOrder adds up the runs of each order.
func ByOrder(ctx context.Context, client *ent.Client, orderIDs ...string) (map[string]domain.Usage, error) {
	return sumBy(ctx, client.Run.Query().Where(entrun.OrderIDIn(orderIDs...)), entrun.FieldOrderID)
}

// ByFactory adds up the runs of each factory.
func ByFactory(ctx context.Context, client *ent.Client, names ...string) (map[string]domain.Usage, error) {
	return sumBy(ctx, client.Run.Query().Where(entrun.FactoryIn(names...)), entrun.FieldFactory)
}

func sumBy(ctx context.Context, matching *ent.RunQuery, group string) (map[string]domain.Usage, error) {
	var sums []struct {
		Key string `sql:"key"`
		domain.Usage
	}
	err := matching.Modify(func(query *sql.Selector) { SelectUsage(query.Select(sql.As(group, "key")).GroupBy(group)) }).Scan(ctx, &sums)
	byGroup := make(map[string]domain.Usage, len(sums))
	for _, sum := range sums {
		byGroup[sum.Key] = sum.Usage
	}
	return byGroup, err
}

// SelectUsage adds to a grouped query of runs the sums that scan into an embedded [domain.Usage].
func SelectUsage(query *sql.Selector) {
	for _, column := range []string{
		entrun.FieldSteps, entrun.FieldUnpricedSteps, entrun.FieldInputTokens, entrun.FieldCachedInputTokens, entrun.FieldOutputTokens, entrun.FieldCost,
	} {
		query.AppendSelect(sql.As(sql.Sum(query.C(column)), column))
	}
}
