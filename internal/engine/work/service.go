// Package work moves cards through stations on behalf of work orders.
//
// An operation locks a scope, loads an [Order] with the pieces that it needs, and changes them in
// memory. Then consequences.go draws all that follows, in one place. A failure goes this way:
//
//  1. report.go, or sweep.go for a deadline, stops the run.
//  2. [Service.RunChanged] loads its piece, and consequences.go finds the card whose run has stopped.
//  3. failure.go applies the station's retries and fallback, and then marks the card stuck.
//  4. The [Ladder], in the package supervisor, opens a decision about the stuck card.
//
// When many cards fail for one cause, a hold on their queue takes the place of the last two steps:
//
//  1. excuse.go notes each failure as its card's setback, with a likeness that failures of one cause share.
//  2. hold_begin.go finds the setbacks that show one cause, and hold_apply.go has the cards and the inbox follow.
//  3. withhold.go keeps the queue's runs from workers, all but the probe that hold_probe.go chooses and judges.
//
// A factory that reaches a cap on its spending has one hold on all of its queues, which cap.go keeps.
package work

import (
	"context"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/presence"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Ladder is the package supervisor, which moves cards and so cannot be imported here.
type Ladder interface {
	// Review is told of every change to an order, in its transaction, once the cards have come to rest.
	// It may open and close decisions, but moves no card.
	Review(ctx context.Context, order *Order) error
	// Whereabouts says who has a stuck card, or why nobody does yet.
	Whereabouts(piece *Piece, card *ent.Card) string
	// GiveBackTurns returns the supervisors' turns that a setback took. The piece's order is locked whole.
	GiveBackTurns(piece *Piece, setback *domain.Setback)
}

// Service is everything that can be done to orders, cards and workers' runs.
type Service struct {
	Store     *store.Store
	Factories *factory.Registry
	Restore   *restore.Guard
	Waiters   *feed.Waiters
	Ladder    Ladder
	// MaxItems caps the items that one request may name.
	MaxItems int
	// Workers are those that this replica has heard from.
	Workers presence.Sightings

	pickings pickings
}

// Change locks a scope, lets change work on its order, and draws the consequences.
// If the scope names a piece, that piece is loaded and no other may be touched.
func (s *Service) Change(ctx context.Context, scope store.Scope, change func(ctx context.Context, order *Order) error) error {
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		return s.changeIn(ctx, tx, scope, change)
	})
}

func (s *Service) changeIn(ctx context.Context, tx *store.Tx, scope store.Scope, change func(ctx context.Context, order *Order) error) error {
	order, err := s.lock(ctx, tx, scope)
	if err != nil {
		return err
	}
	if err := change(ctx, order); err != nil {
		return err
	}
	return s.drawConsequences(ctx, order)
}

// ChangeOrder is [Service.Change] for the whole of an order that the caller named.
func (s *Service) ChangeOrder(ctx context.Context, id string, change func(ctx context.Context, order *Order) error) error {
	located, err := s.Store.Read.WorkOrder.Query().Where(workorder.ID(id)).Select(workorder.FieldFactory).Only(ctx)
	if err := access.Visible(ctx, "work order", id, located, err); err != nil {
		return err
	}
	return s.Change(ctx, store.Scope{Factory: located.Factory, Order: id}, change)
}

// LocateCard returns the scope of the piece that holds a card which the caller named.
func (s *Service) LocateCard(ctx context.Context, id string) (store.Scope, error) {
	card, err := s.Store.Read.Card.Query().Where(entcard.ID(id)).
		Select(entcard.FieldFactory, entcard.FieldOrderID, entcard.FieldPieceID).Only(ctx)
	if err := access.Visible(ctx, "card", id, card, err); err != nil {
		return store.Scope{}, err
	}
	return ScopeOf(card), nil
}

// ScopeOf returns what must be locked to change a card.
func ScopeOf(card *ent.Card) store.Scope {
	return store.Scope{Factory: card.Factory, Order: card.OrderID, Piece: card.PieceID}
}

// RunChanged has the card of a locked run, if it has one, follow the run's stop or recovery.
func (s *Service) RunChanged(ctx context.Context, tx *store.Tx, run *ent.Run) error {
	return s.changeCardOf(ctx, tx, run, func(context.Context, *Piece, *ent.Card) error { return nil })
}

// changeCardOf changes the card of a locked run, if it has one.
func (s *Service) changeCardOf(ctx context.Context, tx *store.Tx, run *ent.Run, change func(ctx context.Context, piece *Piece, card *ent.Card) error) error {
	if run.CardID == "" {
		return nil
	}
	return s.changeIn(ctx, tx, runs.ScopeOf(run), func(ctx context.Context, order *Order) error {
		piece := order.Piece(run.PieceID)
		return change(ctx, piece, piece.Card(run.CardID))
	})
}
