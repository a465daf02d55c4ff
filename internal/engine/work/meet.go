package work

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// What is here reads and changes other pieces' items, and so needs the whole order's lock or its tally.

// meet marks an item met, starts what waited only for it, and looks at what it covers.
func (o *Order) meet(ctx context.Context, item *ent.Item) error {
	item.Met = true
	if err := o.unblockDependents(ctx, item); err != nil {
		return err
	}
	covered, err := loadItems(ctx, o.Tx, item.Covers)
	if err != nil {
		return err
	}
	for _, original := range covered {
		if err := o.followCovers(ctx, original); err != nil {
			return err
		}
	}
	return nil
}

func (o *Order) unblockDependents(ctx context.Context, item *ent.Item) error {
	dependents, err := loadItems(ctx, o.Tx, item.Dependents)
	for _, dependent := range dependents {
		dependent.BlockedBy = without(dependent.BlockedBy, item.ID)
		o.startIfReady(dependent)
	}
	return err
}

// followCovers decides about an item once each of its covers is met or rejected, in whatever order that came
// about. It is met only if all are: each was a part of it, so a rejected one leaves something undone.
func (o *Order) followCovers(ctx context.Context, original *ent.Item) error {
	covers, err := loadItems(ctx, o.Tx, original.CoveredBy)
	if err != nil || original.Met {
		return err
	}
	var met, rejected []*ent.Item
	for _, cover := range covers {
		switch {
		case cover.Met:
			met = append(met, cover)
		case cover.Status == domain.ItemRejected:
			rejected = append(rejected, cover)
		default:
			return nil
		}
	}
	switch {
	case len(met) == 0:
		original.CoveredBy = nil
		return nil
	case len(rejected) == 0:
		err = o.meet(ctx, original)
	default:
		err = o.reopen(ctx, original, met, rejected)
	}
	if err != nil {
		return err
	}
	return o.LoadPieces(ctx, original.CardID) // Its cards are dropped with the other consequences.
}

// reopen makes a covered item unmet again, so that another replan can cover what is left of it.
func (o *Order) reopen(ctx context.Context, original *ent.Item, met, rejected []*ent.Item) error {
	key := func(item *ent.Item) string { return item.Key }
	original.Status, original.CoveredBy = domain.ItemUnmet, nil
	original.UnmetReason = fmt.Sprintf("Of its parts, %q finished and %q did not, having been rejected.", pluck(met, key), pluck(rejected, key))
	// Its next cover must not repeat the actions of its parts, or of what covered those.
	for parts := met; len(parts) > 0; {
		var next []string
		for _, part := range parts {
			original.Lineage, next = append(original.Lineage, lineageAfter(part)...), append(next, part.CoveredBy...)
		}
		var err error
		if parts, err = loadItems(ctx, o.Tx, next); err != nil {
			return err
		}
	}
	original.Lineage = distinct(original.Lineage)
	return nil
}

// withdrawCovers takes back the items that were proposed for a piece which has finished after all.
// One that also covers something unmet is left for a person to reject.
func (o *Order) withdrawCovers(ctx context.Context, p *Piece) error {
	covers, err := loadItems(ctx, o.Tx, p.Item.CoveredBy)
	if err != nil {
		return err
	}
	for _, cover := range covers {
		originals, err := loadItems(ctx, o.Tx, cover.Covers)
		if err != nil {
			return err
		}
		if cover.Status != domain.ItemProposed || slices.ContainsFunc(originals, func(item *ent.Item) bool { return !item.Met }) {
			continue
		}
		cover.Status, o.Withdrew = domain.ItemRejected, true
		p.record(p.Root(), "item.withdrawn", store.Data{"itemId": cover.ID})
		if err := o.unblockDependents(ctx, cover); err != nil {
			return err
		}
	}
	return nil
}
