package budget

import (
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// Of returns what a run has used.
func Of(run *ent.Run) domain.Usage {
	return domain.Usage{
		Steps: run.Steps, UnpricedSteps: run.UnpricedSteps, InputTokens: run.InputTokens, CachedInputTokens: run.CachedInputTokens,
		OutputTokens: run.OutputTokens, Cost: run.Cost,
	}
}

// Report takes in the totals of the run's present holder. Usage never goes down, so a report
// that comes late or twice does no harm.
func Report(run *ent.Run, totals domain.Usage) {
	var earlier domain.Usage
	if run.EarlierUsage != nil {
		earlier = *run.EarlierUsage
	}
	run.InputTokens = raised(run.InputTokens, earlier.InputTokens, totals.InputTokens)
	run.CachedInputTokens = raised(run.CachedInputTokens, earlier.CachedInputTokens, totals.CachedInputTokens)
	run.OutputTokens = raised(run.OutputTokens, earlier.OutputTokens, totals.OutputTokens)
	run.Cost = raised(run.Cost, earlier.Cost, totals.Cost)
}

func raised[T ~int64](current, earlier, reported *T) *T {
	if reported == nil {
		return current
	}
	return new(max(known(current), known(earlier)+*reported))
}

// ByOrder adds up the runs of each order. It leaves Time at zero.
func ByOrder(ctx context.Context, client *ent.Client, orderIDs ...string) (map[string]Spent, error) {
	return sumBy(ctx, client.Run.Query().Where(entrun.OrderIDIn(orderIDs...)), entrun.FieldOrderID)
}

// ByFactory adds up the runs of each factory. It leaves Time at zero.
func ByFactory(ctx context.Context, client *ent.Client, names ...string) (map[string]Spent, error) {
	return sumBy(ctx, client.Run.Query().Where(entrun.FactoryIn(names...)), entrun.FieldFactory)
}

func sumBy(ctx context.Context, runs *ent.RunQuery, group string) (map[string]Spent, error) {
	var sums []struct {
		Key               string        `sql:"key"`
		Runs              int           `sql:"runs"`
		Steps             int           `sql:"steps"`
		UnpricedSteps     int           `sql:"unpriced_steps"`
		InputTokens       *int64        `sql:"input_tokens"`
		CachedInputTokens *int64        `sql:"cached_input_tokens"`
		OutputTokens      *int64        `sql:"output_tokens"`
		Cost              *domain.Money `sql:"cost"`
		ReservedTokens    int64         `sql:"reserved_tokens"`
		ReservedCost      domain.Money  `sql:"reserved_cost"`
	}
	err := runs.Modify(func(query *sql.Selector) {
		query.Select(sql.As(group, "key"), sql.As("count(*) FILTER (WHERE "+entrun.FieldMetered+")", "runs")).GroupBy(group)
		for _, column := range []string{
			entrun.FieldSteps, entrun.FieldUnpricedSteps, entrun.FieldInputTokens, entrun.FieldCachedInputTokens,
			entrun.FieldOutputTokens, entrun.FieldCost, entrun.FieldReservedTokens, entrun.FieldReservedCost,
		} {
			query.AppendSelect(sql.As(sql.Sum(column), column))
		}
	}).Scan(ctx, &sums)

	byGroup := make(map[string]Spent, len(sums))
	for _, s := range sums {
		byGroup[s.Key] = Spent{Runs: s.Runs, Reserved: Reservation{Tokens: s.ReservedTokens, Cost: s.ReservedCost}, Usage: domain.Usage{
			Steps: s.Steps, UnpricedSteps: s.UnpricedSteps,
			InputTokens: s.InputTokens, CachedInputTokens: s.CachedInputTokens, OutputTokens: s.OutputTokens, Cost: s.Cost,
		}}
	}
	return byGroup, err
}
