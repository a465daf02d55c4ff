package work

import (
	"context"
	"errors"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// SetBudget replaces an order's budget. A nil input removes it.
func (s *Service) SetBudget(ctx context.Context, orderID string, input *budget.Input, expectedVersion *int) error {
	limit, faults := input.Parse()
	if err := fault.Invalid("the budget", faults); err != nil {
		return err
	}
	return s.ChangeOrder(ctx, orderID, func(_ context.Context, o *Order) error {
		if err := store.ExpectVersion("the budget", o.BudgetVersion, expectedVersion); err != nil {
			return err
		}
		o.Budget = limit
		o.BudgetVersion++
		o.Tx.Record(o.ID, "order.budgeted", store.Data{"budget": limit})
		return o.RequireLive()
	})
}

// keepClock leaves out of the order's time budget the time that it is paused, or waits for a hold.
func (o *Order) keepClock() {
	switch held := o.Stalled() || o.Current().Holds.Delay(o.ID); {
	case !o.Whole:
	case held && o.HeldSince == nil:
		o.HeldSince = new(o.Tx.Now)
	case !held && o.HeldSince != nil:
		o.HeldFor, o.HeldSince = o.HeldFor+o.Tx.Now.Sub(*o.HeldSince), nil
	}
}

// stopUnaffordable stops queued runs at once if the order's budget is spent, rather than
// leaving a worker to find out.
func (o *Order) stopUnaffordable(ctx context.Context) error {
	var queued []*ent.Run
	for _, piece := range o.pieces {
		for _, card := range piece.Live() {
			if run := piece.Run(card); run != nil && needsRoom(card, run) {
				queued = append(queued, run)
			}
		}
	}
	if len(queued) == 0 {
		return nil
	}
	accounts, err := budget.Load(ctx, o.Tx, queued[0], o.WorkOrder, nil)
	if err != nil {
		return err
	}
	exhausted := accounts.Exhausted(budget.ToStartRun)
	if exhausted == "" {
		return nil
	}
	for _, run := range queued {
		recovery.Stop(o.Tx, run, recovery.OverBudget(exhausted))
		o.byID[run.PieceID].advance()
	}
	return nil
}

// needsRoom reports whether a run is only waiting for a worker, and has yet to be counted.
func needsRoom(card *ent.Card, run *ent.Run) bool {
	awaitsRefund := card.Setback != nil && card.Setback.Excused
	return run.Status == domain.RunQueued && !run.Metered && !run.Held && !run.Withheld && !awaitsRefund
}

// spentError ends a worker's try for a run whose order has spent its budget. The order's other
// queued runs must stop too, and one change of the whole order costs far less than a try for each.
type spentError struct{ order store.Scope }

func (spentError) Error() string { return "the order's budget is spent" }

// checkRoom returns a [spentError] for a run that [Order.stopUnaffordable] would stop.
func (o *Order) checkRoom(card *ent.Card, accounts budget.Accounts) error {
	if accounts.Policy = nil; needsRoom(card, accounts.Run) && accounts.Exhausted(budget.ToStartRun) != "" {
		return spentError{store.Scope{Factory: o.Factory, Order: o.ID}}
	}
	return nil
}

// stopSpent answers a [spentError] by stopping its order's queued runs. It returns any other error as it is.
func (s *Service) stopSpent(ctx context.Context, err error) error {
	if spent, ok := errors.AsType[spentError](err); ok {
		return s.Change(ctx, spent.order, func(ctx context.Context, o *Order) error { return o.LoadLivePieces(ctx) })
	}
	return err
}

// StillOverBudget says which budget would at once stop a new run of a card that a budget stopped, or "" if none would.
func (o *Order) StillOverBudget(ctx context.Context, card *ent.Card) (string, error) {
	if card == nil || card.Cause == nil || card.Cause.Failure.Code != string(recovery.BudgetExhausted) {
		return "", nil
	}
	next := &ent.Run{CardID: card.ID, Policy: o.Definition.Station(placeOf(card)).Policy}
	accounts, err := budget.Load(ctx, o.Tx, next, o.WorkOrder, o.Definition.Policies[next.Policy])
	return accounts.Exhausted(budget.ToStartRun), err
}
