package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

// Restart starts cards again at their stations.
func (s *Service) Restart(ctx context.Context, cardIDs []string) error {
	return s.changeCards(ctx, cardIDs, (*Piece).RequireMovable, func(piece *Piece, card *ent.Card) {
		piece.Restart(card, ByPerson, "")
	})
}

// Drop gives up cards and their descendants.
func (s *Service) Drop(ctx context.Context, cardIDs []string) error {
	live := func(_ *Piece, card *ent.Card) error { return RequireLive(card) }
	return s.changeCards(ctx, cardIDs, live, func(piece *Piece, card *ent.Card) {
		piece.Drop(card, "Dropped by "+access.From(ctx).Name+".")
	})
}

// Delete hides cards and their descendants, and drops those that are live.
func (s *Service) Delete(ctx context.Context, cardIDs []string) error {
	shown := func(_ *Piece, card *ent.Card) error {
		if card.Deleted {
			return fault.New(fault.Conflict, "the card was already deleted")
		}
		return nil
	}
	return s.changeCards(ctx, cardIDs, shown, func(piece *Piece, card *ent.Card) {
		piece.Drop(card, "Deleted by "+access.From(ctx).Name+".")
		for _, member := range piece.family(card) {
			member.Deleted = true
		}
		piece.record(card, "card.deleted", store.Data{})
	})
}

// changeCards checks all the cards and then changes them all, in one transaction. It locks
// their orders whole, since a covered piece is written only under that lock.
func (s *Service) changeCards(ctx context.Context, ids []string, check func(*Piece, *ent.Card) error, change func(*Piece, *ent.Card)) error {
	groups, err := s.groupByOrder(ctx, ids)
	if err != nil {
		return err
	}
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		for _, group := range groups {
			err := s.changeIn(ctx, tx, group.scope, func(ctx context.Context, order *Order) error {
				if err := order.LoadPieces(ctx, group.pieceIDs...); err != nil {
					return err
				}
				for i, id := range group.cardIDs {
					piece := order.Piece(group.pieceIDs[i])
					if err := check(piece, piece.Card(id)); err != nil {
						return err
					}
				}
				for i, id := range group.cardIDs {
					piece := order.Piece(group.pieceIDs[i])
					change(piece, piece.Card(id))
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// cardGroup is the named cards of one order, each beside its piece.
type cardGroup struct {
	scope             store.Scope
	cardIDs, pieceIDs []string
}

// groupByOrder returns the groups in the order in which to lock them.
func (s *Service) groupByOrder(ctx context.Context, ids []string) ([]*cardGroup, error) {
	if len(ids) == 0 {
		return nil, fault.New(fault.InvalidInput, "cardIds is empty; name at least one card")
	}
	if len(ids) > s.MaxItems {
		return nil, fault.New(fault.LimitExceeded, "cardIds names %d cards and the limit is %d; send them in parts", len(ids), s.MaxItems)
	}
	var groups []*cardGroup
	byOrder := map[string]*cardGroup{}
	for _, id := range distinct(ids) {
		scope, err := s.LocateCard(ctx, id)
		if err != nil {
			return nil, err
		}
		group := byOrder[scope.Order]
		if group == nil {
			group = &cardGroup{scope: store.Scope{Factory: scope.Factory, Order: scope.Order}}
			groups, byOrder[scope.Order] = append(groups, group), group
		}
		group.cardIDs, group.pieceIDs = append(group.cardIDs, id), append(group.pieceIDs, scope.Piece)
	}
	slices.SortFunc(groups, func(a, b *cardGroup) int {
		return cmp.Or(cmp.Compare(a.scope.Factory, b.scope.Factory), cmp.Compare(a.scope.Order, b.scope.Order))
	})
	return groups, nil
}
