package budget

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/store"
)

// lateReports is how long after a run's end its worker may still have reported usage.
const lateReports = 24 * time.Hour

// PeriodUse is a factory's caps for one period, with what it has used in the present one.
type PeriodUse struct {
	domain.Budget
	Per          domain.Period
	Since, Until time.Time
	Used         domain.Amount
}

// Periods lists the periods that a factory's budget caps, the shorter first.
func Periods(limits domain.FactoryBudget, spending domain.Spending, now time.Time) (uses []PeriodUse) {
	spending = spending.AsOf(now)
	for _, use := range []PeriodUse{{Budget: limits.Day, Per: domain.Day, Used: spending.Day}, {Budget: limits.Month, Per: domain.Month, Used: spending.Month}} {
		if use.Budget != (domain.Budget{}) {
			use.Since, use.Until = use.Per.Around(spending.At)
			uses = append(uses, use)
		}
	}
	return uses
}

// HoldFor returns the hold that a factory's spending calls for, with no ID, or nil. Of several caps that are reached, it names the one that lasts longest.
func HoldFor(limits domain.FactoryBudget, spending domain.Spending, now time.Time) (hold *domain.CapHold) {
	for _, use := range Periods(limits, spending, now) {
		var measure, limit string
		switch {
		case use.Cost != nil && use.Used.Cost >= *use.Cost:
			measure, limit = "cost", use.Cost.Rounded()+" in cost"
		case use.Tokens != nil && use.Used.Tokens >= *use.Tokens:
			measure, limit = "tokens", humanize.Comma(*use.Tokens)+" tokens"
		default:
			continue
		}
		per := strings.ToLower(string(use.Per))
		hold = &domain.CapHold{Key: "budget." + per + "." + measure, Limit: limit + " for the " + per, Since: now, Until: use.Until}
	}
	return hold
}

// FactorySpending reads what a factory has used. It sends no statement for one that has no budget.
func FactorySpending(ctx context.Context, client *ent.Client, current *factory.Current) (domain.Spending, error) {
	if !current.Definition.Budget.IsSet() {
		return domain.Spending{}, nil
	}
	total, err := client.FactoryTotal.Get(ctx, current.ID)
	if err != nil {
		return domain.Spending{}, ent.MaskNotFound(err)
	}
	return *total.Spending, nil
}

// CapReached returns the hold that keeps a factory from starting to spend more, or nil.
// It knows of one that is about to begin, since that takes a transaction of its own.
func CapReached(ctx context.Context, tx *store.Tx, current *factory.Current) (*domain.CapHold, error) {
	if current.CapHold != nil {
		return current.CapHold, nil
	}
	spending, err := FactorySpending(ctx, tx.Client, current)
	return HoldFor(current.Definition.Budget, spending, tx.Now), err
}

// LockFactoryTotal returns a factory's running total, which no other run can then add to. Lock an order's total first.
func LockFactoryTotal(ctx context.Context, tx *store.Tx, current *factory.Current) (*ent.FactoryTotal, error) {
	return store.Tallied(ctx, tx, current.Name, &ent.FactoryTotal{ID: current.ID, Spending: &domain.Spending{At: tx.Now}}, tx.FactoryTotal.Get)
}

// Recount adds up this month's runs of a factory that is locked whole, and has kept no total until now.
func Recount(ctx context.Context, tx *store.Tx, current *factory.Current) error {
	total, err := LockFactoryTotal(ctx, tx, current)
	if err != nil {
		return err
	}
	since, _ := domain.Month.Around(tx.Now)
	recent, err := tx.Run.Query().Where(
		entrun.Factory(current.Name), entrun.Or(entrun.EndedAtIsNil(), entrun.EndedAtGTE(since.Add(-lateReports))),
		entrun.Or(entrun.InputTokensNotNil(), entrun.OutputTokensNotNil(), entrun.CostNotNil()),
	).Select(
		entrun.FieldSpending, entrun.FieldInputTokens, entrun.FieldOutputTokens, entrun.FieldCost, entrun.FieldCreatedAt, entrun.FieldEndedAt,
	).All(ctx)
	sum := domain.Spending{At: tx.Now}
	for _, run := range recent {
		sum = sum.Plus(spendingOf(run))
	}
	total.Spending = &sum
	return err
}

// spendingOf takes a run that has no record of when it spent to have done so at its end, or at its start while it has none.
func spendingOf(run *ent.Run) domain.Spending {
	if run.Spending != nil {
		return *run.Spending
	}
	spent := spentBy(run)
	return domain.SpentAt(*cmp.Or(run.EndedAt, &run.CreatedAt), domain.Amount{Tokens: spent.Tokens, Cost: spent.Cost})
}

// chargeFactory adds to the factory's total, if it keeps one, and asks for a review if that changes which cap holds it.
// Usage belongs to the day on which it is reported, so a run that goes past midnight counts toward both.
func (a Accounts) chargeFactory(more domain.Spending) {
	total := a.factoryTotal
	if total == nil {
		return
	}
	total.Spending = new(total.Spending.Plus(more))
	held := a.factory.CapHold
	if due := HoldFor(a.factory.Definition.Budget, *total.Spending, a.Now); due != nil && (held == nil || held.Key != due.Key) {
		total.ReviewAt = new(a.Now)
	}
}

// CapNeedsReview reports whether the factory's hold must begin or change, once what was charged has been committed.
func (a Accounts) CapNeedsReview() bool {
	return a.factoryTotal != nil && domain.Due(a.factoryTotal.ReviewAt, a.Now)
}
