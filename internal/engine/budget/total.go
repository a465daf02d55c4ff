package budget

import (
	"context"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// totalLoader returns an order's running total. Only an order with a budget keeps one, so that the pieces
// of any other never wait for each other to spend.
type totalLoader func(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) (*domain.Spent, error)

func noTotal(context.Context, *store.Tx, *ent.WorkOrder) (*domain.Spent, error) { return nil, nil }

// readTotal returns a copy, which must not be charged.
func readTotal(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) (*domain.Spent, error) {
	total, err := tx.OrderTotal.Get(ctx, order.ID)
	switch {
	case ent.MaskNotFound(err) != nil:
		return nil, err
	case total == nil || total.BudgetVersion != order.BudgetVersion:
		return lockTotal(ctx, tx, order)
	}
	return total.Spent, nil
}

// lockTotal returns the total itself, which no other piece can then spend from. It adds up the runs once for each budget.
func lockTotal(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) (*domain.Spent, error) {
	total, err := store.Tallied(ctx, tx, order.Factory, &ent.OrderTotal{ID: order.ID}, tx.OrderTotal.Get)
	switch {
	case err != nil:
		return nil, err
	case total.Spent != nil && total.BudgetVersion == order.BudgetVersion:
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
