package budget

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// Accounts are the budgets that one run spends from, its policy's and its order's, with what has been
// spent. Their methods do no I/O. All spending goes through them, which keeps the order's total true.
type Accounts struct {
	Now time.Time
	Run *ent.Run
	// Policy may be nil. CardRuns counts the runs that the card has had under it.
	Policy   *policy.Policy
	CardRuns int
	// Total is nil unless there is an Order with a budget.
	Order *ent.WorkOrder
	Total *domain.Spent
}

// Load returns a run's accounts. The order and the policy may be nil, and the run may be one that is yet to be added.
func Load(ctx context.Context, tx *store.Tx, run *ent.Run, order *ent.WorkOrder, rules *policy.Policy) (a Accounts, err error) {
	a = Accounts{Run: run, Order: order, Policy: rules}
	if rules != nil && rules.Budget.Runs != nil && run.CardID != "" && !run.Metered {
		if a.CardRuns, err = tx.Run.Query().Where(entrun.CardID(run.CardID), entrun.PolicyEQ(run.Policy), entrun.Metered(true)).Count(ctx); err != nil {
			return a, err
		}
	}
	if order != nil && order.Budget != nil {
		a.Total, err = lockTotal(ctx, tx, order)
	}
	a.Now = tx.Now
	return a, err
}

// LoadFor is [Load] for a caller that has locked only the run.
func LoadFor(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run) (_ Accounts, err error) {
	var order *ent.WorkOrder
	if run.OrderID != "" {
		if order, err = store.Get(ctx, tx, run.OrderID, tx.WorkOrder.Get); err != nil {
			return Accounts{}, err
		}
	}
	current, err := factories.Locked(ctx, tx, run.Factory)
	if err != nil {
		return Accounts{}, err
	}
	return Load(ctx, tx, run, order, current.Definition.Policies[run.Policy])
}

// lockTotal returns the order's running total, which no other piece can then spend from. Only an order with
// a budget keeps one, so that others' pieces never wait for each other. It is added up once for each budget.
func lockTotal(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) (*domain.Spent, error) {
	if err := tx.LockTally(ctx, order.Factory, order.ID); err != nil {
		return nil, err
	}
	total, err := store.Get(ctx, tx, order.ID, tx.OrderTotal.Get)
	switch {
	case ent.IsNotFound(err):
		total = &ent.OrderTotal{ID: order.ID}
		tx.Add(total)
	case err != nil:
		return nil, err
	case total.BudgetVersion == order.BudgetVersion:
		return total.Spent, nil
	}
	all, err := tx.Run.Query().Where(entrun.OrderID(order.ID)).Select(spentColumns...).All(ctx)
	total.BudgetVersion, total.Spent = order.BudgetVersion, &domain.Spent{}
	for _, run := range all {
		addChange(total.Spent, domain.Spent{}, spentBy(run))
	}
	return total.Spent, err
}

var spentColumns = []string{
	entrun.FieldMetered, entrun.FieldSteps, entrun.FieldInputTokens, entrun.FieldOutputTokens, entrun.FieldCost, entrun.FieldReservedTokens, entrun.FieldReservedCost,
}

func spentBy(run *ent.Run) domain.Spent {
	spent := domain.Spent{
		Steps: run.Steps, Tokens: known(run.InputTokens) + known(run.OutputTokens), Cost: known(run.Cost),
		ReservedTokens: run.ReservedTokens, ReservedCost: run.ReservedCost,
	}
	if run.Metered {
		spent.Runs = 1
	}
	return spent
}

func addChange(total *domain.Spent, before, after domain.Spent) {
	total.Runs += after.Runs - before.Runs
	total.Steps += after.Steps - before.Steps
	total.Tokens += after.Tokens - before.Tokens
	total.Cost += after.Cost - before.Cost
	total.ReservedTokens += after.ReservedTokens - before.ReservedTokens
	total.ReservedCost += after.ReservedCost - before.ReservedCost
}

// charge changes what the run has spent, and the order's total with it.
func (a Accounts) charge(change func(run *ent.Run)) {
	before := spentBy(a.Run)
	change(a.Run)
	if a.Total != nil {
		addChange(a.Total, before, spentBy(a.Run))
	}
}
