package budget

import (
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/domain"
)

// Of returns what a run has used.
func Of(run *ent.Run) domain.Usage {
	return domain.Usage{
		Steps: run.Steps, InputTokens: run.InputTokens, CachedInputTokens: run.CachedInputTokens,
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
	var sums []struct {
		OrderID           string        `sql:"order_id"`
		Runs              int           `sql:"runs"`
		Steps             int           `sql:"steps"`
		InputTokens       *int64        `sql:"input_tokens"`
		CachedInputTokens *int64        `sql:"cached_input_tokens"`
		OutputTokens      *int64        `sql:"output_tokens"`
		Cost              *domain.Money `sql:"cost"`
	}
	sum := func(column string) ent.AggregateFunc { return ent.As(ent.Sum(column), column) }
	metered := func(*sql.Selector) string { return "count(*) FILTER (WHERE " + entrun.FieldMetered + ")" }
	err := client.Run.Query().Where(entrun.OrderIDIn(orderIDs...)).GroupBy(entrun.FieldOrderID).Aggregate(
		ent.As(metered, "runs"), sum(entrun.FieldSteps), sum(entrun.FieldInputTokens),
		sum(entrun.FieldCachedInputTokens), sum(entrun.FieldOutputTokens), sum(entrun.FieldCost),
	).Scan(ctx, &sums)

	byOrder := make(map[string]Spent, len(sums))
	for _, s := range sums {
		byOrder[s.OrderID] = Spent{Runs: s.Runs, Usage: domain.Usage{
			Steps: s.Steps, InputTokens: s.InputTokens, CachedInputTokens: s.CachedInputTokens, OutputTokens: s.OutputTokens, Cost: s.Cost,
		}}
	}
	return byOrder, err
}
