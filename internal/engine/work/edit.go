package work

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// CardEdit is a card's new requirements. What is nil stays as it is.
type CardEdit struct {
	CardID string
	Title  *string
	// Input points to nil to empty it.
	Input           *json.RawMessage
	ExpectedVersion *int
}

// Edit changes a card, and all that would otherwise run what it said before: the live children that
// inherited it, and its item, from which a replan takes it.
func (s *Service) Edit(ctx context.Context, edit CardEdit) error {
	if edit.Title != nil && domain.Blank(*edit.Title) {
		return fault.New(fault.InvalidInput, "the title is empty; say what is to be done")
	}
	if edit.Title != nil {
		edit.Title = new(s.Store.Secrets.Text(*edit.Title))
	}
	if edit.Input != nil {
		ctx = s.Store.SearchAhead(ctx, *edit.Input)
	}
	scope, err := s.LocateCard(ctx, edit.CardID)
	if err != nil {
		return err
	}
	// The whole order is locked, since a proposed item may change too.
	return s.Change(ctx, store.Scope{Factory: scope.Factory, Order: scope.Order}, func(ctx context.Context, order *Order) error {
		if err := order.LoadPieces(ctx, scope.Piece); err != nil {
			return err
		}
		piece := order.Piece(scope.Piece)
		card := piece.Card(edit.CardID)
		if err := piece.RequireWorkable(card); err != nil {
			return err
		}
		if err := store.ExpectVersion("the card", card.Version, edit.ExpectedVersion); err != nil {
			return err
		}
		oldTitle, oldInput := card.Title, card.Input
		for _, member := range piece.family(card) {
			title, input := member.Title, member.Input
			if edit.Title != nil && title == oldTitle {
				title = *edit.Title
			}
			if edit.Input != nil && bytes.Equal(input, oldInput) {
				input = *edit.Input
			}
			piece.revise(member, title, input)
		}
		if !bytes.Equal(card.Input, oldInput) {
			piece.Item.Input = card.Input
		}
		if card.Title == oldTitle {
			return nil
		}
		return order.retitle(ctx, piece.Item, card.Title)
	})
}

// revise changes one live card. A worker that is on it was given something else, so its run is superseded.
func (p *Piece) revise(card *ent.Card, title string, input json.RawMessage) {
	if !card.Status.Live() || (title == card.Title && bytes.Equal(input, card.Input)) {
		return
	}
	card.Title, card.Input = title, input
	card.Version++
	p.record(card, "card.edited", evidence.WithDigests(p.Order.Tx, store.Data{"titleDigest": evidence.Digest(card.Title)}, "inputDigest", card.Input))
	p.supersede(card, domain.AwaitRestart, "The card was edited while it ran.")
	run := p.Run(card)
	if run == nil {
		return
	}
	// It is queued or paused. Any turns that a crew has taken were about something else.
	run.Task, run.Served, run.Route, run.Artifacts = card.Title, nil, "", nil
	if run.Status == domain.RunQueued {
		p.requeue(card, run)
	}
}

// retitle renames an item, and the item that is proposed in its place. Where the planner split
// or merged it, no rule could say what the new items should now be called.
func (o *Order) retitle(ctx context.Context, item *ent.Item, title string) error {
	covers, err := loadItems(ctx, o.Tx, item.CoveredBy)
	if err != nil {
		return err
	}
	for _, cover := range covers {
		if len(covers) > 1 || len(cover.Covers) > 1 {
			return fault.New(fault.Conflict, "the planner split or merged %q under its present title; reject the proposed items first, or keep the title", item.Key)
		}
		cover.Title = title
	}
	item.Title = title
	return nil
}
