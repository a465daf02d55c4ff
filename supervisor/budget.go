package supervisor

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/recovery"
)

const budgetHasRoom = "The budget that stopped it has since been raised, so it can be retried."

// SetBudget replaces an order's budget, and then has the cards that a budget stopped say how it stands now.
// With retry, those that have room are retried as the caller's decision.
func (s *Service) SetBudget(ctx context.Context, orderID string, input *budget.Input, expectedVersion *int, retry bool) error {
	if err := s.Work.SetBudget(ctx, orderID, input, expectedVersion); err != nil {
		return err
	}
	return s.Work.ChangeOrder(ctx, orderID, func(ctx context.Context, order *work.Order) error {
		pieceIDs, err := order.Tx.Decision.Query().Where(
			entdecision.OrderID(orderID), entdecision.SettledAtIsNil(), entdecision.FailureCode(string(recovery.BudgetExhausted)),
		).Order(ent.Asc(entdecision.FieldID)).Select(entdecision.FieldPieceID).Strings(ctx)
		if len(pieceIDs) == 0 {
			return err
		}
		if err := order.LoadPieces(ctx, pieceIDs...); err != nil {
			return err
		}
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		for _, id := range pieceIDs {
			if err := l.followBudget(ctx, l.open[id], retry); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *orderLadder) followBudget(ctx context.Context, d *ent.Decision, retry bool) error {
	s, err := l.situation(ctx, d)
	if err != nil || s.Card.Cause == nil || s.Card.Cause.Failure.Code != string(recovery.BudgetExhausted) {
		return err
	}
	again := domain.Option{Action: domain.ActionRetry}
	if retry && slices.Contains(s.Options(domain.TierPerson), again) {
		return l.choose(ctx, s, Choice{Option: again, Reason: "The budget was raised."}, domain.ByPerson)
	}
	// The decision's situation is signed, so it stays as it was asked.
	s.Card.Cause.Failure.Message = cmp.Or(s.OverBudget, budgetHasRoom)
	if d.Tier == domain.TierPerson && d.Status == domain.DecisionPending {
		l.putInInbox(d, domain.InboxDecision, describeStuckCard(s.Card))
	}
	return nil
}
