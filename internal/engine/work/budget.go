package work

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/recovery"
)

// StillOverBudget says which budget would at once stop a new run of a card that a budget stopped, or "" if none would.
func (p *Piece) StillOverBudget(ctx context.Context, card *ent.Card) (string, error) {
	if card == nil || card.Cause == nil || card.Cause.Failure.Code != string(recovery.BudgetExhausted) {
		return "", nil
	}
	next := &ent.Run{CardID: card.ID, Policy: p.Station(card).Policy}
	return budget.Check(ctx, p.Order.Tx, next, p.Order.WorkOrder, p.Order.Definition.Policies[next.Policy], budget.ToStartRun)
}
