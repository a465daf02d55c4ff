package work

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// Order is a work order within one transaction, with those of its pieces that are loaded.
type Order struct {
	*ent.WorkOrder
	Tx         *store.Tx
	Definition *definition.Factory
	// Whole is set when the whole order is locked, and not just one piece.
	Whole bool
	// Withdrew is set once proposed items have been withdrawn, which happens under the tally lock.
	Withdrew bool

	factories Factories
	pieces    []*Piece
	byID      map[string]*Piece
	// departures are cards that left through a door, whose new orders are yet to be made.
	departures []departure
}

// NewOrder returns an order with no piece loaded.
func NewOrder(tx *store.Tx, row *ent.WorkOrder, factories Factories) *Order {
	return &Order{WorkOrder: row, Tx: tx, Definition: factories.Own.Definition, factories: factories, byID: map[string]*Piece{}}
}

// Pieces lists the loaded pieces.
func (o *Order) Pieces() []*Piece { return o.pieces }

// Piece returns a loaded piece, or nil.
func (o *Order) Piece(id string) *Piece { return o.byID[id] }

func (o *Order) adopt(row *ent.Piece, item *ent.Item) *Piece {
	piece := &Piece{Piece: row, Order: o, Item: item, runs: map[string]*ent.Run{}, published: map[string]published{}}
	o.pieces, o.byID[row.ID] = append(o.pieces, piece), piece
	return piece
}

// Held reports whether the order or its factory is paused.
func (o *Order) Held() bool { return o.Status == domain.OrderPaused || o.factories.Own.Paused }

// Stalled reports whether nothing may start in the order: it is [Order.Held], or its factory has reached a cap.
func (o *Order) Stalled() bool { return o.Held() || o.factories.Own.CapHold != nil }

// Current returns the order's factory.
func (o *Order) Current() *factory.Current { return o.factories.Own }

// RequireLive refuses an order that has ended.
func (o *Order) RequireLive() error { return RequireLiveOrder(o.Status) }

// CheckPause refuses a pause that [Order.Pause] would.
func (o *Order) CheckPause() error { return CheckPause(o.Status) }

// Pause stops an order that is locked whole. A supervisor passes its decision, which puts the
// order in the inbox.
func (o *Order) Pause(ctx context.Context, supervisorDecisionID string) error {
	if err := o.CheckPause(); err != nil {
		return err
	}
	o.Status, o.PauseDecisionID = domain.OrderPaused, supervisorDecisionID
	o.Tx.Record(o.ID, "order.paused", store.Data{"decisionId": supervisorDecisionID})
	return o.LoadLivePieces(ctx)
}

// Pause stops an order's work until it is resumed.
func (s *Service) Pause(ctx context.Context, orderID string) error {
	return s.ChangeOrder(ctx, orderID, func(ctx context.Context, o *Order) error { return o.Pause(ctx, "") })
}

// Resume ends an order's pause.
func (s *Service) Resume(ctx context.Context, orderID string) error {
	return s.ChangeOrder(ctx, orderID, func(ctx context.Context, o *Order) error {
		if err := CheckResume(o.Status); err != nil {
			return err
		}
		o.Status, o.PauseDecisionID = domain.OrderOpen, ""
		o.Tx.Record(o.ID, "order.resumed", nil)
		return o.LoadLivePieces(ctx)
	})
}

// Cancel ends an order for good.
func (s *Service) Cancel(ctx context.Context, orderID string) error {
	return s.ChangeOrder(ctx, orderID, func(ctx context.Context, o *Order) error {
		if err := o.RequireLive(); err != nil {
			return err
		}
		items, err := store.All(ctx, o.Tx, o.Tx.Item.Query().Where(
			entitem.OrderID(o.ID), entitem.Met(false), entitem.StatusNEQ(domain.ItemRejected)))
		if err != nil {
			return err
		}
		for _, item := range items {
			item.Status, item.UnmetReason = domain.ItemCancelled, ""
		}
		return o.end(ctx, domain.OrderCancelled, "order.cancelled", "Its work order was cancelled.")
	})
}

// end leaves the order with no live card.
func (o *Order) end(ctx context.Context, status domain.OrderStatus, fact, why string) error {
	o.Status, o.EndedAt = status, new(o.Tx.Now)
	o.Tx.Record(o.ID, fact, nil)
	if err := o.LoadLivePieces(ctx); err != nil {
		return err
	}
	for _, piece := range o.pieces {
		piece.Drop(piece.Root(), why)
	}
	return nil
}

// reviewInbox keeps the order in the inbox for as long as only a person can move it on.
func (o *Order) reviewInbox(idle bool) {
	entry := &ent.InboxEntry{Factory: o.Factory, Kind: domain.InboxWorkOrder, SubjectID: o.ID, OrderID: o.ID}
	switch goal := domain.Excerpt(o.Goal); {
	case o.Status == domain.OrderPaused && o.PauseDecisionID != "":
		entry.Summary, entry.DecisionID = fmt.Sprintf("The factory's supervisor paused %q. Resume or cancel it.", goal), o.PauseDecisionID
		inbox.Open(o.Tx, entry)
	case o.Status == domain.OrderOpen && idle:
		entry.Summary = fmt.Sprintf("%q is not met, and has no live card.", goal)
		inbox.Open(o.Tx, entry)
	default:
		inbox.Close(o.Tx, o.ID)
	}
}
