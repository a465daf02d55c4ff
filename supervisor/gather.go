package supervisor

import (
	"context"

	"github.com/andon/andon/ent"
	entbrief "github.com/andon/andon/ent/brief"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/storage/store"
)

// stuckCardsInBrief is how many of an order's stuck cards its supervisor is shown.
const stuckCardsInBrief = 50

// keepBrief gathers what a chooser is told: the situation, the piece's earlier decisions, the memory
// and the options. The caller gives the chooser's own part. The brief is stored, in place of any before it.
func (l *orderLadder) keepBrief(ctx context.Context, s Situation, b Brief, stationNotes []*ent.Note) (_ Brief, err error) {
	d := s.Decision
	b.Goal, b.Situation, b.Options, b.StationMemory = l.order.Goal, d.Situation, d.Offered, inference.NotesOf(stationNotes)
	if s.Card != nil {
		b.Card, err = l.cardBrief(ctx, s)
	} else {
		b.StuckCards, err = l.stuckCards(ctx)
	}
	if err != nil {
		return b, err
	}
	if b.Earlier, err = l.earlierDecisions(ctx, d); err != nil {
		return b, err
	}
	kept, err := store.One(ctx, l.tx, l.tx.Brief.Query().Where(entbrief.ID(d.ID)))
	if err != nil {
		return b, err
	}
	if kept == nil {
		kept = &ent.Brief{ID: d.ID}
		l.tx.Add(kept)
	}
	kept.Facts, err = b.record(l.Inference)
	return b, err
}

// stationNotes returns the memory of the card's station, if the decision is about a card.
func (l *orderLadder) stationNotes(ctx context.Context, s Situation) ([]*ent.Note, error) {
	if s.Card == nil {
		return nil, nil
	}
	return factory.Notes(ctx, l.tx.Client, s.Decision.Factory, s.Piece.Station(s.Card).Memory)
}

func (l *orderLadder) cardBrief(ctx context.Context, s Situation) (*CardBrief, error) {
	card, station := s.Card, s.Piece.Station(s.Card)
	b := &CardBrief{Title: card.Title, Station: station.Route().String(), Input: card.Input, Produces: station.Produces, Artifacts: card.Artifacts}
	if cause := card.Cause; cause != nil {
		b.Failure = &FailureBrief{Code: cause.Failure.Code, Class: cause.Class, Message: cause.Failure.Message}
	}
	for _, check := range station.Checks {
		b.Checks = append(b.Checks, CheckBrief{Name: check.Name, Condition: check.Condition.Text})
	}
	b.Prerequisites = s.prerequisitesOf(s.Decision.Offered)
	last, err := l.tx.Run.Query().Where(entrun.CardID(card.ID)).Order(ent.Desc(entrun.FieldID)).First(ctx)
	if last != nil && last.Status == domain.RunFailed {
		b.FailedArtifacts = last.Artifacts
	}
	return b, ent.MaskNotFound(err)
}

func (l *orderLadder) stuckCards(ctx context.Context) (described []string, err error) {
	stuck, err := l.tx.Card.Query().Where(entcard.OrderID(l.order.ID), entcard.StatusEQ(domain.CardStuck)).
		Order(ent.Asc(entcard.FieldID)).Limit(stuckCardsInBrief).All(ctx)
	for _, card := range stuck {
		described = append(described, describeCard(card)+": "+card.StatusReason)
	}
	return described, err
}

func (l *orderLadder) earlierDecisions(ctx context.Context, latest *ent.Decision) (earlier []EarlierDecision, err error) {
	rows, err := l.tx.Decision.Query().Where(entdecision.OrderID(latest.OrderID), entdecision.PieceID(latest.PieceID), entdecision.IDNEQ(latest.ID)).
		Order(ent.Asc(entdecision.FieldID)).All(ctx)
	for _, d := range rows {
		earlier = append(earlier, EarlierDecision{d.Tier, d.Status, d.DecidedBy, d.Action, d.Destination, d.Escalation, d.Outcome, d.Guidance, d.Reason, d.Situation})
	}
	return earlier, err
}
