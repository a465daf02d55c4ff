package supervisor

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// alert opens an alert for a finding, unless one is open, and brings it to the factory rung.
// The caller gives the kind, subject, piece, card and message.
func (l *orderLadder) alert(ctx context.Context, alert *ent.Alert) error {
	same := func(open *ent.Alert) bool { return open.Kind == alert.Kind && open.SubjectID == alert.SubjectID }
	if slices.ContainsFunc(l.alerts[alert.PieceID], same) {
		return nil
	}
	var err error
	switch d := l.open[alert.PieceID]; {
	case d == nil:
		err = l.raise(ctx, &ent.Decision{
			PieceID: alert.PieceID, CardID: alert.CardID, Tier: domain.TierFactory, Trigger: domain.TriggerAlert, Situation: alert.Message,
		})
	case d.Tier == domain.TierWorkflow && d.Status == domain.DecisionPending:
		err = l.carryUp(ctx, d, pass{domain.EscalationRaised, domain.BySystem, alert.Message}, domain.TriggerAlert)
	default: // It joins a decision that is higher or stale, and never moves it.
	}
	if err != nil {
		return err
	}
	alert.ID, alert.Factory, alert.OrderID = domain.AlertID.New(), l.order.Factory, l.order.ID
	alert.DecisionID, alert.CreatedAt = l.open[alert.PieceID].ID, l.tx.Now
	l.alerts[alert.PieceID] = append(l.alerts[alert.PieceID], alert)
	l.tx.Add(alert)
	l.announce(alert, "alert.opened", domain.Opened)
	return nil
}

func (l *orderLadder) announce(alert *ent.Alert, fact string, change domain.Change) {
	l.tx.Record(cmp.Or(alert.PieceID, alert.OrderID), fact, store.Data{"alertId": alert.ID, "kind": alert.Kind, "decisionId": alert.DecisionID})
	feed.Publish(l.tx, domain.TopicAlerts, change, alert.Factory, alert.ID)
}

func (l *orderLadder) resolveAlerts(pieceID string, over func(*ent.Alert) bool) {
	l.alerts[pieceID] = slices.DeleteFunc(l.alerts[pieceID], func(alert *ent.Alert) bool {
		if !over(alert) {
			return false
		}
		alert.ResolvedAt = new(l.tx.Now)
		l.announce(alert, "alert.resolved", domain.Settled)
		return true
	})
}

// stillHolds reports whether the cause of a piece's alert is still there.
func stillHolds(alert *ent.Alert, piece *work.Piece) bool {
	if piece.Ended || piece.Covered {
		return false
	}
	if alert.Kind == domain.AlertCallOverdue {
		// A call whose clock a pause has stopped is no less overdue.
		card := piece.Card(alert.CardID)
		return card.Awaits == domain.AwaitChildren && (card.DueAt == nil || domain.Due(card.DueAt, piece.Order.Tx.Now))
	}
	return true
}

// rearmAlerts resolves the alerts behind a decision that is being settled, and lets each be
// raised again only by something new.
func (l *orderLadder) rearmAlerts(s Situation) {
	l.resolveAlerts(s.Decision.PieceID, func(alert *ent.Alert) bool {
		switch alert.Kind {
		case domain.AlertCallOverdue:
			s.Piece.ExtendCall(s.Piece.Card(alert.CardID))
		case domain.AlertHandoffsRefused:
			s.Piece.ForgetRefusals()
		case domain.AlertOrderStuck:
			l.order.SeenCauseID = domain.CauseID.New() // IDs are in order of time, so only later causes count.
		case domain.AlertPersonOverdue, domain.AlertQueueHeld: // These belong to the inbox, and to no decision.
		}
		return true
	})
}
