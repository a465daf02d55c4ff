package invariant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/inboxentry"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// checkCapHolds requires that the inbox has one entry for each factory that is held at a cap, and for no other.
func (c *checker) checkCapHolds(ctx context.Context) error {
	entries, err := c.db.InboxEntry.Query().Where(inboxentry.KindEQ(domain.InboxCapReached), inboxentry.SettledAtIsNil()).All(ctx)
	if err != nil {
		return err
	}
	told := map[string]bool{}
	for _, entry := range entries {
		if hold := c.capped[entry.Factory]; hold == nil || hold.ID != entry.SubjectID || told[hold.ID] {
			c.failf(NeverStuck, entry.ID, "is in the inbox for a cap that holds nothing")
		}
		told[entry.SubjectID] = true
	}
	for _, name := range slices.Sorted(maps.Keys(c.capped)) {
		if hold := c.capped[name]; hold != nil && !told[hold.ID] {
			c.failf(NeverStuck, hold.ID, "holds %s at a cap, and is not in the inbox", name)
		}
	}
	return nil
}

// checkFactories holds each factory's pause to its reasons, and its total and its hold to what its runs have spent.
func (c *checker) checkFactories(ctx context.Context) error {
	return each(ctx, c.db.Factory.Query, everything, func(factory *ent.Factory) error {
		if factory.Paused != (factory.PausedItself || factory.PausedWithAll) {
			c.failf(WithinLimits, factory.ID, "has a pause that disagrees with its reasons")
		}
		parsed, err := c.definition(ctx, factory.Name, factory.Version)
		if err != nil {
			return err
		}
		if parsed.Budget.IsSet() {
			return c.checkFactoryTotal(ctx, factory, parsed.Budget)
		}
		if factory.CapHold != nil {
			c.failf(NeverStuck, factory.ID, "is held at a cap, and has none")
		}
		return nil
	})
}

func (c *checker) checkFactoryTotal(ctx context.Context, factory *ent.Factory, limits domain.FactoryBudget) error {
	total, err := c.db.FactoryTotal.Get(ctx, factory.ID)
	if ent.IsNotFound(err) {
		c.failf(WithinLimits, factory.ID, "has a budget, and no running total")
	}
	if err != nil {
		return ent.MaskNotFound(err)
	}
	kept := *total.Spending
	var day, month domain.Amount
	add := func(sum *domain.Amount, layout string, at time.Time, amount domain.Amount) {
		if at.UTC().Format(layout) == kept.At.UTC().Format(layout) {
			sum.Tokens, sum.Cost = sum.Tokens+amount.Tokens, sum.Cost+amount.Cost
		}
	}
	err = each(ctx, c.db.Run.Query, entrun.Factory(factory.Name), func(run *ent.Run) error {
		all := amountSpentBy(run)
		spent := cmp.Or(run.Spending, &domain.Spending{At: *cmp.Or(run.EndedAt, &run.CreatedAt), Day: all, Month: all})
		add(&day, time.DateOnly, spent.At, spent.Day)
		add(&month, "2006-01", spent.At, spent.Month)
		return nil
	})
	reaches := func(used domain.Amount, caps domain.Budget) bool {
		return (caps.Tokens != nil && used.Tokens >= *caps.Tokens) || (caps.Cost != nil && used.Cost >= *caps.Cost)
	}
	switch {
	case err != nil:
	case kept.Day != day || kept.Month != month:
		c.failf(WithinLimits, factory.ID, "has running totals of %+v and %+v, and its runs add up to %+v and %+v", kept.Day, kept.Month, day, month)
	case factory.CapHold != nil && total.ReviewAt == nil:
		c.failf(NeverStuck, factory.CapHold.ID, "has no time to end")
	case factory.CapHold == nil && total.ReviewAt == nil && (reaches(day, limits.Day) || reaches(month, limits.Month)):
		c.failf(WithinLimits, factory.ID, "has reached a cap, and is not held")
	}
	return err
}
