package supervisor

import (
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
)

// Review implements [work.Ladder]. It looks only at how things stand: it closes what has
// lost its cause, and raises what is stuck. That is why no work stays quietly stuck.
func (s *Ladder) Review(ctx context.Context, order *work.Order) error {
	l, err := s.load(ctx, order)
	if err != nil {
		return err
	}
	for _, piece := range order.Pieces() {
		if err := l.reviewPiece(ctx, piece); err != nil {
			return err
		}
	}
	if l.holdsOrder() {
		return l.reviewOrder(ctx)
	}
	if order.Withdrew {
		return l.reviewReplan(ctx)
	}
	return nil
}

// Whereabouts implements [work.Ladder].
func (*Ladder) Whereabouts(piece *work.Piece, card *ent.Card) string {
	switch supervision := piece.Supervision; {
	case supervision != nil && supervision.Open && supervision.CardID == card.ID:
		return "A decision is open at the " + strings.ToLower(string(supervision.Tier)) + " rung."
	case piece.Held:
		return work.HeldReason
	case supervision == nil:
		return "A proposed item, which is in the inbox, would cover its item."
	case supervision.ReplanID != "":
		return "The planner is replanning its order."
	default:
		return "It waits behind the claim of another card in its piece."
	}
}

func (l *orderLadder) reviewPiece(ctx context.Context, piece *work.Piece) error {
	l.resolveAlerts(piece.ID, func(alert *ent.Alert) bool { return !stillHolds(alert, piece) })
	if d := l.open[piece.ID]; d != nil {
		if why := l.outdated(d, piece); why != "" {
			l.withdraw(d, why)
		}
	}
	l.judgeOutcomes(piece)
	if idle(piece) {
		piece.Supervision = nil
	}
	if card := nextStuck(piece); card != nil {
		l.judgeStuckAgain(card)
		d := &ent.Decision{PieceID: piece.ID, CardID: card.ID, Trigger: card.Cause.Trigger, Situation: describeStuckCard(card)}
		if piece.Unresolved {
			// It may have been stuck since before the dispatch, behind another card.
			d.Tier, d.Situation = domain.TierPerson, andThen(d.Situation, "An action of this work may have happened; reconcile it before anything runs again.")
		}
		if err := l.raise(ctx, d); err != nil {
			return err
		}
	}
	return l.ensureJob(ctx, piece.ID)
}

// withdraw cancels a decision that has lost its cause, and resolves its alerts. One that only
// joined it is found afresh by the next scan.
func (l *orderLadder) withdraw(d *ent.Decision, why string) {
	l.cancel(d, why)
	l.resolveAlerts(d.PieceID, func(*ent.Alert) bool { return true })
}

// outdated says why an open decision no longer needs an answer, or "" if it does.
func (l *orderLadder) outdated(d *ent.Decision, piece *work.Piece) string {
	switch card := piece.Card(d.CardID); {
	case card.Status == domain.CardDropped:
		return card.StatusReason
	case piece.Covered:
		return "Another item now covers its item."
	case card.Moves != d.CardMoves && piece.WaitsForHold(card):
		return "Its card's queue is held."
	case card.Moves != d.CardMoves:
		return "Its card moved on."
	case card.Cause != nil && higher(card.Cause.Rung, d.Tier) != d.Tier:
		return "Its card now needs a person."
	case card.Cause == nil && d.Origin == domain.TriggerAlert && len(l.alerts[piece.ID]) == 0:
		return "What the scan found is over."
	}
	return ""
}

// idle reports whether the piece's supervision is spent: no decision is open, and what the last one
// started has ended or paused.
func idle(piece *work.Piece) bool {
	supervision := piece.Supervision
	if supervision == nil || supervision.Open || supervision.ReplanID != "" {
		return false
	}
	return !slices.ContainsFunc(piece.Live(), func(card *ent.Card) bool {
		run := piece.Run(card)
		return run != nil && run.ID == supervision.RunID && run.Status != domain.RunPaused
	})
}

// nextStuck returns the card to raise now, or nil.
func nextStuck(piece *work.Piece) *ent.Card {
	if piece.Supervision != nil || piece.Held || len(piece.Item.CoveredBy) > 0 {
		return nil
	}
	live := piece.Live()
	if i := slices.IndexFunc(live, func(card *ent.Card) bool { return card.Cause != nil }); i >= 0 {
		return live[i]
	}
	return nil
}

// ensureJob enqueues a job for an open decision that is waiting on a supervisor. Nobody is asked during a pause, or at a cap.
func (l *orderLadder) ensureJob(ctx context.Context, pieceID string) error {
	if l.open[pieceID] == nil || l.order.Stalled() {
		return nil
	}
	if d := l.open[pieceID]; d.Status == domain.DecisionStale && d.StaleByPause {
		if err := l.refresh(ctx, d); err != nil {
			return err
		}
	}
	if d := l.open[pieceID]; d.Tier != domain.TierPerson && turnOf(d).unstarted() && d.DueAt == nil {
		d.DueAt = l.enqueue(turnJob, d.ID, d.Supervisor, d.CreatedAt)
	}
	return nil
}

func (l *orderLadder) reviewOrder(ctx context.Context) error {
	if d := l.open[wholeOrder]; d != nil {
		stuck, err := l.stuckWorkflows(ctx)
		if err != nil {
			return err
		}
		if !stuck.several() {
			l.withdraw(d, "The order is no longer stuck in several workflows.")
		}
	}
	l.judgeOrderOutcomes()
	if err := l.reviewReplan(ctx); err != nil {
		return err
	}
	return l.ensureJob(ctx, wholeOrder)
}
