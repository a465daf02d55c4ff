package work

import (
	"context"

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
			awaitsRefund := card.Setback != nil && card.Setback.Excused
			if run := piece.Run(card); run != nil && run.Status == domain.RunQueued && !run.Metered && !run.Held && !run.Withheld && !awaitsRefund {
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

// StillOverBudget says which budget would at once stop a new run of a card that a budget stopped, or "" if none would.
func (o *Order) StillOverBudget(ctx context.Context, card *ent.Card) (string, error) {
	if card == nil || card.Cause == nil || card.Cause.Failure.Code != string(recovery.BudgetExhausted) {
		return "", nil
	}
	next := &ent.Run{CardID: card.ID, Policy: o.Definition.Station(placeOf(card)).Policy}
	accounts, err := budget.Load(ctx, o.Tx, next, o.WorkOrder, o.Definition.Policies[next.Policy])
	return accounts.Exhausted(budget.ToStartRun), err
}
