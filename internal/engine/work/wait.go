package work

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

const maxUnusedSignals = 100

// SignalRequest is a signal for a card.
type SignalRequest struct {
	CardID         string
	Signal         string
	Data           json.RawMessage
	IdempotencyKey string
}

// Signal gives a card a signal, which it keeps until a station waits for it. One that could never be used is refused.
func (s *Service) Signal(ctx context.Context, request SignalRequest) error {
	if err := definition.CheckName(request.Signal); err != nil {
		return fault.New(fault.InvalidInput, "signal: %v", err)
	}
	scope, err := s.LocateCard(ctx, request.CardID)
	if err != nil {
		return err
	}
	key := access.NewIdempotencyKey(ctx, "cardSignal", request.IdempotencyKey, request)
	return s.Store.Update(s.Store.SearchAhead(ctx, request.Data), func(ctx context.Context, tx *store.Tx) error {
		if sent, err := key.Recall(ctx, tx); sent != "" || err != nil {
			return err
		}
		key.Remember(tx, request.CardID)
		return s.changeIn(ctx, tx, scope, func(_ context.Context, order *Order) error {
			piece := order.Piece(scope.Piece)
			card := piece.Card(request.CardID)
			if err := piece.RequireWorkable(card); err != nil {
				return err
			}
			if awaited := order.Definition.SignalsFrom(card.Workflow); !slices.Contains(awaited, request.Signal) {
				return fault.New(fault.InvalidInput, "no station that this card can reach from %s waits for the signal %q%s",
					card.Workflow, request.Signal, cmp.Or(document.Suggest(request.Signal, awaited), "; send it to the card that waits"))
			}
			if len(card.Signals) >= maxUnusedSignals {
				return fault.New(fault.LimitExceeded, "the card already holds %d signals that no station has waited for", maxUnusedSignals)
			}
			card.Signals = append(card.Signals, domain.Signal{Name: request.Signal, Data: request.Data})
			piece.record(card, "card.signalled", evidence.WithDigests(tx, store.Data{"signal": request.Signal}, "dataDigest", request.Data))
			return nil
		})
	})
}

// WaitExpired reports whether the card is stuck because its signal did not come in time.
func (p *Piece) WaitExpired(card *ent.Card) bool {
	return card.Cause != nil && card.Cause.Failure.Code == domain.CodeWaitExpired && p.Station(card).Wait != nil
}

// useSignal moves a waiting card on if its signal is there, even late, and reports whether it was.
func (p *Piece) useSignal(card *ent.Card) bool {
	if card.Awaits != domain.AwaitSignal && !p.WaitExpired(card) {
		return false
	}
	name := p.Station(card).Wait.Signal
	i := slices.IndexFunc(card.Signals, func(signal domain.Signal) bool { return signal.Name == name })
	if i < 0 {
		return false
	}
	if data := card.Signals[i].Data; data != nil {
		card.Artifacts = merged(card.Artifacts, domain.Artifacts{name: data})
	}
	card.Signals = slices.Delete(card.Signals, i, i+1)
	p.handOn(card)
	return true
}

func (p *Piece) expireWait(card *ent.Card) {
	if card.Awaits == domain.AwaitSignal && domain.Due(card.DueAt, p.Order.Tx.Now) {
		wait := p.Station(card).Wait
		p.fail(card, domain.Failure{Code: domain.CodeWaitExpired, Message: fmt.Sprintf("The signal %s did not come within %s.", wait.Signal, document.FormatDuration(wait.Within))}, false)
	}
}

// merged returns earlier overlaid with newer, and changes neither.
func merged(earlier, newer domain.Artifacts) domain.Artifacts {
	if len(newer) == 0 {
		return earlier
	}
	all := make(domain.Artifacts, len(earlier)+len(newer))
	maps.Copy(all, earlier)
	maps.Copy(all, newer)
	return all
}
