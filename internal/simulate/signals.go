package simulate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

// senders plays whoever sends signals.
type senders struct{ signals []*pendingSignal }

type pendingSignal struct {
	work.SignalRequest
	comesAt time.Time
}

// visit tells one wait of a card from its next.
type visit struct{ moves, retries int }

// noticeWaits tells of each wait and call that has begun, which the engine records no fact for,
// and sends each wait's signal on its way.
func (s *simulation) noticeWaits(ctx context.Context) error {
	cards, err := s.waitingCards(ctx)
	for _, card := range cards {
		known, current := s.cards[card.ID], visit{card.Moves, card.RetriesUsed}
		if known.waited != nil && *known.waited == current {
			continue
		}
		known.waited = &current
		station := s.factory.Station(definition.Route{Workflow: card.Workflow, Station: card.Station})
		if call := station.Call; call != nil {
			s.tellf(card.ID, Step{Kind: Waiting}, "Waits for %s, for up to %s.", strings.Join(described(call.Intakes), " and "), document.FormatDuration(call.Within))
			continue
		}
		s.tellf(card.ID, Step{Kind: Waiting}, "Waits for the signal %s, for up to %s.", station.Wait.Signal, document.FormatDuration(station.Wait.Within))
		s.scheduleSignal(card, station)
	}
	return err
}

func (s *simulation) scheduleSignal(card *ent.Card, station *definition.Station) {
	signal := &pendingSignal{SignalRequest: work.SignalRequest{CardID: card.ID, Signal: station.Wait.Signal}, comesAt: s.now()}
	if slices.ContainsFunc(s.signals, func(other *pendingSignal) bool { return other.CardID == card.ID && other.Signal == signal.Signal }) {
		return // The wait was extended, and its signal is still on its way.
	}
	if next := s.nextResult(station.Route().String(), card.ID, ""); next != nil {
		if s.used[&next.scriptLine]++; next.behaviour == absent {
			return
		}
		signal.Data, signal.comesAt = next.signalData, s.now().Add(next.takes)
	}
	s.signals = append(s.signals, signal)
}

// signal delivers the first signal that is due. One whose card has ended, or has left its wait for good, is lost.
func (s *simulation) signal(ctx context.Context) (bool, error) {
	i := slices.IndexFunc(s.signals, func(signal *pendingSignal) bool { return !signal.comesAt.After(s.now()) })
	if i < 0 {
		return false, nil
	}
	err := s.engine.Work.Signal(ctx, s.signals[i].SignalRequest)
	s.signals = slices.Delete(s.signals, i, i+1)
	if fault.Is(err, fault.Conflict) || fault.Is(err, fault.InvalidInput) {
		return true, nil
	}
	return true, err
}
