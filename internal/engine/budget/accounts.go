package budget

import (
	"context"
	"reflect"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// Accounts are the budgets that one run spends from, its policy's and its order's, with what has been
// spent. Their methods do no I/O. All spending goes through them, which keeps the order's and the factory's totals true.
type Accounts struct {
	Now time.Time
	Run *ent.Run
	// Policy may be nil. CardRuns counts the runs that the card has had under it.
	Policy   *policy.Policy
	CardRuns int
	// Total is nil unless there is an Order with a budget.
	Order *ent.WorkOrder
	Total *domain.Spent

	// factoryTotal is set only where tokens or cost are to be charged in a factory with a budget.
	factory      *factory.Current
	factoryTotal *ent.FactoryTotal
}

// Load returns a run's accounts. The order and the policy may be nil, and the run may be one that is yet to be added.
func Load(ctx context.Context, tx *store.Tx, run *ent.Run, order *ent.WorkOrder, rules *policy.Policy) (Accounts, error) {
	return Accounts{Run: run, Order: order, Policy: rules}.load(ctx, tx, lockTotal)
}

// LoadFor is [Load] for a caller that has locked only the run.
func LoadFor(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run) (Accounts, error) {
	return loadFor(ctx, tx, factories, run, lockTotal)
}

// LoadToCharge is [LoadFor] for a caller that charges tokens or cost.
func LoadToCharge(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run) (Accounts, error) {
	a, err := LoadFor(ctx, tx, factories, run)
	if err == nil && a.factory.Definition.Budget.IsSet() {
		a.factoryTotal, err = LockFactoryTotal(ctx, tx, a.factory)
		a.Now = tx.Now
	}
	return a, err
}

// LoadToReport is [LoadToCharge] for a caller that charges only these totals. If they add nothing, it waits
// for no other piece, and leaves the order's total unread: call [Accounts.WithTotal] before asking what is left.
func LoadToReport(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, totals domain.Usage) (Accounts, error) {
	trial := Accounts{Run: new(*run)}
	if trial.Report(totals); spentBy(trial.Run) == spentBy(run) {
		return loadFor(ctx, tx, factories, run, noTotal)
	}
	return LoadToCharge(ctx, tx, factories, run)
}

// WithTotal adds the order's total if [LoadToReport] left it unread. Nothing more may then be charged.
func (a Accounts) WithTotal(ctx context.Context, tx *store.Tx) (Accounts, error) {
	if a.Total != nil {
		return a, nil
	}
	return a.load(ctx, tx, readTotal)
}

func loadFor(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, total totalLoader) (Accounts, error) {
	current, err := factories.Locked(ctx, tx, run.Factory)
	if err != nil {
		return Accounts{}, err
	}
	a := Accounts{Run: run, Policy: current.Definition.Policies[run.Policy], factory: current}
	if run.OrderID != "" {
		if a.Order, err = tx.OrderOutline(ctx, run.OrderID); err != nil {
			return a, err
		}
	}
	return a.load(ctx, tx, total)
}

func (a Accounts) load(ctx context.Context, tx *store.Tx, total totalLoader) (_ Accounts, err error) {
	if run := a.Run; a.Policy != nil && a.Policy.Budget.Runs != nil && run.CardID != "" && !run.Metered {
		if a.CardRuns, err = tx.Run.Query().Where(entrun.CardID(run.CardID), entrun.PolicyEQ(run.Policy), entrun.Metered(true)).Count(ctx); err != nil {
			return a, err
		}
	}
	if a.Order != nil && a.Order.Budget != nil {
		a.Total, err = total(ctx, tx, a.Order)
	}
	a.Now = tx.Now
	return a, err
}

// charge changes what the run has spent, and the totals with it. The run notes when it spent
// even if its factory has no budget, so that one can be added in the middle of a period.
func (a Accounts) charge(change func(run *ent.Run)) {
	before, earlier := spentBy(a.Run), spendingOf(a.Run)
	usage := Of(a.Run)
	change(a.Run)
	if ended := a.Run.EndedAt; ended != nil && a.Now.Sub(*ended) > LateAfter && !reflect.DeepEqual(usage, Of(a.Run)) {
		a.Run.LateCharges++
	}
	after := spentBy(a.Run)
	if a.Total != nil {
		addChange(a.Total, before, after)
	}
	if used := (domain.Amount{Tokens: after.Tokens - before.Tokens, Cost: after.Cost - before.Cost}); used != (domain.Amount{}) {
		more := domain.SpentAt(a.Now, used)
		a.Run.Spending = new(earlier.Plus(more))
		a.chargeFactory(more)
	}
}
