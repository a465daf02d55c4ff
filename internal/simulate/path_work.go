package simulate

import (
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/scratch"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

func (s *simulation) tellOfCard(tx *store.Tx, fact store.Fact) {
	card := rowOf[*ent.Card](tx, textOf(fact, "cardId"))
	if card.Factory != s.factory.Name {
		return
	}
	switch fact.Type {
	case "card.opened":
		s.tellOpened(tx, card, textOf(fact, "intake"))
	case "card.moved":
		s.tellMoved(card, definition.ParseRoute(textOf(fact, "to"), ""))
	case "card.signalled":
		s.tellf(card.ID, Step{Kind: Signalled}, "The signal %s comes.", textOf(fact, "signal"))
	case "card.excused":
		s.tellf(card.ID, Step{Kind: Held}, "The card is excused, and spends no retry, turn or run on this.")
	case "card.dropped":
		// A person's choice has just been told.
		s.tellf(card.ID, Step{Kind: Dropped}, "The card is dropped. %s", strings.TrimPrefix(card.StatusReason, "Dropped by "+scratch.Person+"."))
	case "handoff.refused":
		destination := textOf(fact, "destination")
		for _, refused := range slices.Backward(card.Refusals) {
			if refused.Destination == destination {
				s.tellf(card.ID, Step{Kind: Refused, Destination: destination}, "%s refuses the card: %s.", destination, refused.Reason)
				break
			}
		}
	}
}

func (s *simulation) tellOpened(tx *store.Tx, card *ent.Card, intake string) {
	opened := &tracked{number: len(s.cards) + 1, station: intake}
	s.cards[card.ID] = opened
	if parent := s.cards[card.ParentID]; parent != nil {
		opened.item = parent.item
		s.tellf(card.ID, Step{Kind: Opened}, "A card opens, called by %s.", parent.station)
		return
	}
	opened.item = rowOf[*ent.Item](tx, rowOf[*ent.Piece](tx, card.PieceID).ItemID).Key
	s.tellf(card.ID, Step{Kind: Opened}, "The item starts.")
}

func (s *simulation) tellMoved(card *ent.Card, to definition.Route) {
	step := Step{Kind: Moved, Destination: to.String()}
	switch {
	case to.Done:
		s.tellf(card.ID, step, "The card is done.")
	case to.IsDoor():
		s.tellf(card.ID, step, "The card leaves through the door %s, and is done here.", to)
		s.notef("The factory %s was not simulated. Its doors were taken to exist and to accept any card.", to.Factory)
	default:
		s.tellf(card.ID, step, "The card moves to %s.", to)
		s.cards[card.ID].station = to.String()
	}
}

func (s *simulation) tellOfRun(tx *store.Tx, fact store.Fact) {
	run := rowOf[*ent.Run](tx, fact.Subject)
	if run.CardID == "" {
		return // A supervisor's run is told of by its decision.
	}
	switch fact.Type {
	case "turn.completed":
		s.tellf(run.CardID, Step{Kind: Completed}, "A worker from %s completes its turn.", textOf(fact, "queue"))
	case "run.completed":
		s.tellf(run.CardID, Step{Kind: Completed}, "A worker from %s completes the run.", run.Queue)
	case "run.stopped":
		s.tellStopped(tx, run)
	}
}

func (s *simulation) tellStopped(tx *store.Tx, run *ent.Run) {
	failure := recovery.FailureOf(run)
	switch {
	case run.Status == domain.RunRevoked: // What revoked it has a step of its own.
	case run.Status != domain.RunFailed:
		s.tellf(run.CardID, Step{Kind: Stopped}, "The run stops with %s", sentence(failure.String()))
	default:
		if s.cards[run.CardID].lastStep == Refused {
			failure.Message = "" // It has just been told.
		}
		s.tellf(run.CardID, Step{Kind: Failed}, "The run fails with %s", sentence(failure.String()))
		if card := rowOf[*ent.Card](tx, run.CardID); card.RunID != "" && !run.Excused {
			s.tellRetried(card, rowOf[*ent.Run](tx, card.RunID))
		}
	}
}

func (s *simulation) tellRetried(card *ent.Card, next *ent.Run) {
	if card.OnFallback {
		s.tellf(card.ID, Step{Kind: Retried}, "The station falls back to the queue %s.", next.Queue)
		return
	}
	when := "at once"
	if delay := next.AvailableAt.Sub(next.CreatedAt); delay > 0 {
		when = "in " + document.FormatDuration(delay)
	}
	retries := s.factory.Station(definition.ParseRoute(next.Station, "")).Retries
	s.tellf(card.ID, Step{Kind: Retried}, "The station tries again %s (retry %d of %d).", when, card.RetriesUsed, retries)
}
