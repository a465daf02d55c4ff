package report

import (
	"context"
	"fmt"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/runs"
)

// Effort is what some runs took.
type Effort struct {
	domain.Usage
	// Of is the ID of the order or piece that they belong to.
	Of string `sql:"key"`
	// Runs counts those that could spend, and Charged those of them that no hold has excused.
	Runs    int           `sql:"runs"`
	Charged int           `sql:"charged"`
	Worked  time.Duration `sql:"worked"`
	// These count the runs that Usage leaves out. One that is under way may yet report.
	RunsWithoutTokens int `sql:"without_tokens"`
	RunsWithoutCost   int `sql:"without_cost"`
}

// WorkedSeconds is Worked as the API shows it.
func (e Effort) WorkedSeconds() float64 { return e.Worked.Seconds() }

// OrderEffort adds up the runs of each order.
func OrderEffort(ctx context.Context, client *ent.Client, now time.Time, orderIDs ...string) (map[string]Effort, error) {
	return effortBy(ctx, client, now, entrun.FieldOrderID, entrun.OrderIDIn(orderIDs...), func(run *ent.Run) string { return run.OrderID })
}

// PieceEffort adds up the runs of each piece of the orders.
func PieceEffort(ctx context.Context, client *ent.Client, now time.Time, orderIDs ...string) (map[string]Effort, error) {
	return effortBy(ctx, client, now, entrun.FieldPieceID, entrun.OrderIDIn(orderIDs...), func(run *ent.Run) string { return run.PieceID })
}

func effortBy(ctx context.Context, client *ent.Client, now time.Time, group string, matching predicate.Run, key func(*ent.Run) string) (map[string]Effort, error) {
	var sums []Effort
	if err := client.Run.Query().Where(matching).Modify(selectEffort(group)).Scan(ctx, &sums); err != nil {
		return nil, err
	}
	efforts := make(map[string]Effort, len(sums))
	for _, sum := range sums {
		efforts[sum.Of] = sum
	}
	running, err := client.Run.Query().Where(matching, entrun.WorkingSinceNotNil()).Select(group, entrun.FieldWorkingSince).All(ctx)
	for _, run := range running {
		effort := efforts[key(run)]
		effort.Worked += runs.Worked(run, now) // Only its present stretch was read.
		efforts[key(run)] = effort
	}
	return efforts, err
}

func selectEffort(group string) func(*sql.Selector) {
	const (
		started = "(metered OR (excused AND claim_number > 0 AND kind = '" + string(domain.WorkerRun) + "'))"
		stopped = started + " AND (ended_at IS NOT NULL OR status = '" + string(domain.RunPaused) + "')"
	)
	return func(query *sql.Selector) {
		budget.SelectUsage(query.GroupBy(group).Select(
			sql.As(group, "key"), sql.As(sql.Sum(entrun.FieldWorked), "worked"), countWhere("runs", started), countWhere("charged", "metered"),
			countWhere("without_tokens", stopped+" AND input_tokens IS NULL AND output_tokens IS NULL"),
			countWhere("without_cost", stopped+" AND (cost IS NULL OR unpriced_steps > 0)"),
		))
	}
}

func countWhere(name, condition string) string {
	return sql.As(fmt.Sprintf("COUNT(CASE WHEN %s THEN 1 END)", condition), name)
}
