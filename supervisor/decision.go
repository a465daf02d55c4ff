package supervisor

import (
	"cmp"
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// raise opens a decision, of which the caller gives the piece, card, tier, trigger and situation.
// Its piece must have none open. The unique index on open decisions stands behind that.
func (l *orderLadder) raise(ctx context.Context, d *ent.Decision) error {
	d.ID, d.Factory, d.OrderID = domain.DecisionID.New(), l.order.Factory, l.order.ID
	d.Status, d.Origin, d.CreatedAt = domain.DecisionPending, cmp.Or(d.Origin, d.Trigger), l.tx.Now
	s, err := l.situation(ctx, d)
	if err != nil {
		return err
	}
	if s.Card != nil {
		if cause := s.Card.Cause; cause != nil {
			d.Tier = higher(d.Tier, cause.Rung)
			cause.Rung, d.FailureCode, d.FailureClass = d.Tier, cause.Failure.Code, cause.Class
		}
		d.CardMoves, s.Piece.Supervised = s.Card.Moves, true
		// A supervision that an alert or a person takes over still waits for what it had started.
		supervision := cmp.Or(s.Piece.Supervision, &domain.Supervision{})
		supervision.DecisionID, supervision.CardID, supervision.Tier, supervision.Open = d.ID, d.CardID, d.Tier, true
		s.Piece.Supervision = supervision
	}
	d.Supervisor, d.Offered = s.supervisor(), s.Options(d.Tier)
	l.open[d.PieceID] = d
	l.tx.Add(d)

	l.record(d, "decision.opened", store.Data{
		"trigger": d.Trigger, "failureClass": d.FailureClass, "parentId": d.ParentID, "situationDigest": evidence.Digest(d.Situation),
	})
	feed.Publish(l.tx, domain.TopicDecisions, domain.Opened, d.Factory, d.ID)
	if d.Tier == domain.TierPerson {
		l.putInInbox(d, domain.InboxDecision, d.Situation)
	}
	return nil
}

// childOf describes the decision that takes over from d.
func childOf(d *ent.Decision, tier domain.Tier, trigger domain.Trigger) *ent.Decision {
	return &ent.Decision{
		PieceID: d.PieceID, CardID: d.CardID, ParentID: d.ID, Tier: tier, Trigger: trigger, Origin: d.Origin, Situation: d.Situation,
	}
}

// passUp settles a decision by handing it, and its piece's supervision, to a higher rung.
func (l *orderLadder) passUp(ctx context.Context, d *ent.Decision, how pass) error {
	return l.carryUp(ctx, d, how, domain.TriggerEscalation)
}

func (l *orderLadder) supervisorFailed(ctx context.Context, d *ent.Decision, reason string) error {
	return l.passUp(ctx, d, pass{domain.EscalationSupervisorFailed, domain.BySystem, reason})
}

func (l *orderLadder) carryUp(ctx context.Context, d *ent.Decision, how pass, trigger domain.Trigger) error {
	status := domain.DecisionFailed
	if how.why != domain.EscalationSupervisorFailed {
		status, d.Action = domain.DecisionDecided, cmp.Or(d.Action, domain.ActionEscalate)
	}
	d.Escalation = how.why
	l.closeDecision(d, status, how.by, how.reason)
	return l.raise(ctx, childOf(d, nextRung(d.Tier, how.why), trigger))
}

// closeDecision settles an open decision. Its piece stays supervised until it is idle.
func (l *orderLadder) closeDecision(d *ent.Decision, status domain.DecisionStatus, by domain.Decider, reason string) {
	if d.Tier == domain.TierPerson || d.Status == domain.DecisionStale {
		inbox.Close(l.tx, d.ID)
	}
	d.Status, d.DecidedBy, d.Reason, d.DueAt, d.SettledAt = status, by, reason, nil, new(l.tx.Now)
	delete(l.open, d.PieceID)
	if piece := l.order.Piece(d.PieceID); piece != nil {
		piece.Supervision.Open = false
	}
	destination := d.Destination
	if d.Escalation == domain.EscalationNotOffered {
		destination = "" // It is a model's own text, which the reason's digest covers.
	}
	l.record(d, "decision.settled", store.Data{
		"status": status, "decidedBy": by, "supervisor": d.Supervisor, "options": d.Offered, "action": d.Action,
		"destination": destination, "escalation": d.Escalation, "runId": d.RunID,
		"reasonDigest": evidence.Digest(reason), "guidanceDigest": evidence.Digest(d.Guidance),
	})
	feed.Publish(l.tx, domain.TopicDecisions, domain.Settled, d.Factory, d.ID)
}

func (l *orderLadder) cancel(d *ent.Decision, reason string) {
	l.closeDecision(d, domain.DecisionCancelled, "", reason)
}

func (l *orderLadder) record(d *ent.Decision, fact string, data store.Data) {
	data["decisionId"], data["tier"], data["cardId"] = d.ID, d.Tier, d.CardID
	l.tx.Record(cmp.Or(d.PieceID, d.OrderID), fact, data)
}

func (l *orderLadder) putInInbox(d *ent.Decision, kind domain.InboxKind, summary string) {
	inbox.Open(l.tx, &ent.InboxEntry{
		Factory: d.Factory, Kind: kind, SubjectID: d.ID, Summary: summary,
		OrderID: d.OrderID, PieceID: d.PieceID, CardID: d.CardID, DecisionID: d.ID,
	})
}
