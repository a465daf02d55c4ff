package report

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
)

// PeriodUse is how much of a factory's caps for one period is used in the present one.
type PeriodUse struct {
	Per          domain.Period
	Since, Until time.Time
	Caps         []*CapUse
}

// FactoryBudgetUse holds a factory's spending against each cap of its budget.
func FactoryBudgetUse(ctx context.Context, client *ent.Client, current *factory.Current, now time.Time) (uses []*PeriodUse, err error) {
	spending, err := budget.FactorySpending(ctx, client, current)
	if err != nil {
		return nil, err
	}
	isWorker := entrun.KindEQ(domain.WorkerRun)
	for _, period := range budget.Periods(current.Definition.Budget, spending, now) {
		use := &PeriodUse{Per: period.Per, Since: period.Since, Until: period.Until}
		add := func(c *CapUse, silent predicate.Run) (err error) {
			use.Caps = append(use.Caps, c)
			c.Warning, err = uncounted(ctx, stoppedSince(client, current, period.Since).Where(silent), c.Cap)
			return err
		}
		if period.Cost != nil {
			silent := entrun.Or(entrun.UnpricedStepsGT(0), entrun.And(isWorker, entrun.CostIsNil()))
			if err := add(measure("cost", *period.Cost, period.Used.Cost, domain.Money.Rounded), silent); err != nil {
				return nil, err
			}
		}
		if period.Tokens != nil {
			silent := entrun.And(entrun.Or(isWorker, entrun.UnpricedStepsGT(0)), entrun.InputTokensIsNil(), entrun.OutputTokensIsNil())
			if err := add(measure("tokens", *period.Tokens, period.Used.Tokens, humanize.Comma), silent); err != nil {
				return nil, err
			}
		}
		uses = append(uses, use)
	}
	return uses, nil
}

// stoppedSince finds the runs that have ended or paused since a time. Naming the queues, and the lack of one, lets an index find them.
func stoppedSince(client *ent.Client, current *factory.Current, since time.Time) *ent.RunQuery {
	queues := append([]string{""}, current.Definition.Queues()...)
	return client.Run.Query().Where(entrun.Factory(current.Name), entrun.LastQueueIn(queues...), entrun.ReleasedAtGTE(since))
}

// uncounted warns of the runs that a cap could not count, if there are any.
func uncounted(ctx context.Context, silent *ent.RunQuery, name string) (string, error) {
	count, err := silent.Count(ctx)
	if count == 0 {
		return "", err
	}
	runs, cause := "1 run", "an agent reported none"
	if count > 1 {
		runs = humanize.Comma(int64(count)) + " runs"
	}
	if name == "cost" {
		cause += ", or a model has no price"
	}
	return fmt.Sprintf("This leaves out the %s of %s: %s.", name, runs, cause), nil
}
