package work

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	entpiece "github.com/andon/andon/ent/piece"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// startIfReady opens the root card of an accepted item whose dependencies are met.
func (o *Order) startIfReady(item *ent.Item) *Piece {
	if item.Status != domain.ItemWaiting || len(item.BlockedBy) > 0 {
		return nil
	}
	item.Status, item.CardID = domain.ItemActive, domain.CardID.New()
	row := &ent.Piece{ID: item.CardID, Factory: o.Factory, OrderID: o.ID, ItemID: item.ID, Entries: map[string]int{}}
	o.Tx.Add(row)
	piece := o.adopt(row, item)
	intake := definition.ParseRoute(item.Intake, "")
	// The card is admitted with the other consequences, by when a door has given it its artifacts.
	piece.open(&ent.Card{ID: item.CardID, Title: item.Title, Input: item.Input, Guidance: item.Guidance}, intake)
	return piece
}

// closePiece takes note that a piece's root card has ended.
func (o *Order) closePiece(ctx context.Context, piece *Piece) error {
	piece.Ended, piece.Refusals = true, 0
	if piece.Root().Status != domain.CardDone {
		return nil
	}
	if len(piece.Item.Dependents)+len(piece.Item.Covers)+len(piece.Item.CoveredBy) > 0 {
		// Other pieces may be about to change the same items.
		if err := o.Tx.LockTally(ctx, o.Factory, o.ID); err != nil {
			return err
		}
	}
	piece.Item.Status, piece.Item.UnmetReason = domain.ItemFinished, ""
	if err := o.meet(ctx, piece.Item); err != nil {
		return err
	}
	return o.withdrawCovers(ctx, piece)
}

// completeIfMet completes the order if every item that was not rejected is met, and otherwise
// sees to it that an order with nothing going on is in the inbox.
func (o *Order) completeIfMet(ctx context.Context) error {
	if !o.Status.Live() {
		o.reviewInbox(false)
		return nil
	}
	busy, err := o.busy(ctx)
	if err != nil {
		return err
	}
	if busy {
		if o.Whole { // A piece's own change cannot end the order's wait for a person.
			o.reviewInbox(false)
		}
		return nil
	}
	unmet, err := o.anyUnmet(ctx)
	if err == nil && !unmet {
		err = o.end(ctx, domain.OrderCompleted, "order.completed", "Other items met its part of the order.")
	}
	o.reviewInbox(true)
	return err
}

// anyUnmet reports whether an item is neither met nor rejected. It judges those that the transaction holds as it
// has them, since writing them first would take the change out of its batch.
func (o *Order) anyUnmet(ctx context.Context) (bool, error) {
	settled := map[string]bool{}
	for _, item := range store.Loaded[*ent.Item](o.Tx) {
		switch {
		case item.OrderID != o.ID:
		case item.Met || item.Status == domain.ItemRejected:
			settled[item.ID] = true
		default:
			return true, nil
		}
	}
	stored, err := o.Tx.Item.Query().Where(entitem.OrderID(o.ID), entitem.Met(false), entitem.StatusNEQ(domain.ItemRejected)).
		Limit(len(settled) + 1).IDs(ctx)
	return slices.ContainsFunc(stored, func(id string) bool { return !settled[id] }), err
}

// busy reports whether any piece of the order is still under way. Of pieces that end side by side,
// one must see that all have, so each leaves that to a successor or else takes its turn at the tally.
func (o *Order) busy(ctx context.Context) (bool, error) {
	var resting []string
	for _, piece := range store.Loaded[*ent.Piece](o.Tx) {
		switch {
		case piece.OrderID != o.ID:
		case piece.Ended || piece.Covered:
			resting = append(resting, piece.ID)
		default:
			return true, nil
		}
	}
	if !o.Whole {
		if found, err := o.Tx.PinSuccessor(ctx, o.ID, o.pieces[0].ID); found || err != nil {
			return found, err
		}
		if err := o.Tx.LockTally(ctx, o.Factory, o.ID); err != nil {
			return false, err
		}
	}
	return o.Tx.Piece.Query().
		Where(entpiece.OrderID(o.ID), entpiece.Ended(false), entpiece.Covered(false), entpiece.IDNotIn(resting...)).Exist(ctx)
}

// unmetReason says why the piece's item is unmet, or "" if it is not.
func (p *Piece) unmetReason() string {
	if root := p.Root(); root.Status == domain.CardDropped {
		if root.LastFailure != nil {
			return root.StatusReason + " Before that: " + root.LastFailure.String()
		}
		return root.StatusReason
	}
	reason := ""
	for _, card := range p.Live() {
		switch {
		case p.Run(card) != nil || card.Awaits == domain.AwaitResume:
			return ""
		case reason != "":
		case card.Cause != nil:
			reason = "Stuck at " + p.Station(card).Route().String() + ". " + card.Cause.Failure.String()
		case card.Awaits == domain.AwaitRestart:
			reason = "Superseded at " + p.Station(card).Route().String() + "."
		}
	}
	return reason
}

// updateItem keeps the item's status in step with its piece, for as long as that stands for it.
func (p *Piece) updateItem() {
	if p.Ended || p.Covered {
		return
	}
	if item := p.Item; item.Status == domain.ItemActive || item.Status == domain.ItemUnmet {
		item.Status, item.UnmetReason = domain.ItemActive, p.unmetReason()
		if item.UnmetReason != "" {
			item.Status = domain.ItemUnmet
		}
	}
}
