package work

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// Items is all the items of an order that is locked whole.
type Items struct {
	All   []*ent.Item
	order *Order
	byID  map[string]*ent.Item
	// unresolved has the pieces of unmet and covered items, ended ones too, that have an unresolved dispatch.
	unresolved map[string]bool
}

// LoadItems loads every item, and every live piece, since covering an item changes its piece.
func (o *Order) LoadItems(ctx context.Context) (*Items, error) {
	all, err := store.All(ctx, o.Tx, o.Tx.Item.Query().Where(entitem.OrderID(o.ID)).Order(ent.Asc(entitem.FieldID)))
	if err != nil {
		return nil, err
	}
	items := &Items{order: o, byID: map[string]*ent.Item{}, unresolved: map[string]bool{}}
	items.hold(all)
	coverable := slices.Concat(items.WithStatus(domain.ItemUnmet), items.WithStatus(domain.ItemCovered))
	permits, err := loadUnresolved(ctx, o.Tx, pluck(coverable, func(item *ent.Item) string { return item.CardID }))
	if err != nil {
		return nil, err
	}
	for _, permit := range permits {
		items.unresolved[permit.PieceID] = true
	}
	return items, o.LoadLivePieces(ctx)
}

func (s *Items) hold(items []*ent.Item) {
	s.All = append(s.All, items...)
	for _, item := range items {
		s.byID[item.ID] = item
	}
}

// WithStatus lists the items that have the status.
func (s *Items) WithStatus(status domain.ItemStatus) []*ent.Item {
	return slices.DeleteFunc(slices.Clone(s.All), func(item *ent.Item) bool { return item.Status != status })
}

// Propose adds items that passed [CheckItems], and returns their IDs.
func (s *Items) Propose(specs []ItemSpec, replanID string) []string {
	added := s.order.addItems(specs, domain.ItemProposed, s.All)
	for _, item := range added {
		item.ReplanID = replanID
	}
	s.hold(added)
	return pluck(added, func(item *ent.Item) string { return item.ID })
}

// UnmetUnresolved reports whether any unmet item has an unresolved dispatch.
func (s *Items) UnmetUnresolved() bool {
	return slices.ContainsFunc(s.WithStatus(domain.ItemUnmet), func(item *ent.Item) bool { return s.unresolved[item.CardID] })
}

// Accept starts proposed items, and freezes what they cover, so that an item and its
// replacement never both run.
func (s *Items) Accept(ids []string) error {
	accepted, err := s.proposed(ids)
	if err != nil {
		return err
	}
	for _, item := range accepted {
		item.Status = domain.ItemWaiting
	}
	for _, item := range accepted {
		for _, id := range item.BlockedBy {
			if dependency := s.byID[id]; dependency.Status == domain.ItemProposed {
				return fault.New(fault.InvalidInput, "%q depends on %q; accept them together", item.Key, dependency.Key)
			}
		}
		inputs := map[string]json.RawMessage{}
		for _, id := range item.Covers {
			original := s.byID[id]
			if err := s.cover(original, item); err != nil {
				return err
			}
			if original.Input != nil {
				inputs[original.Key] = original.Input
			}
		}
		// It is inherited only now, since until now the covered cards could be edited.
		if item.Input, err = inherited(inputs); err != nil {
			return err
		}
		s.order.startIfReady(item)
	}
	s.order.Tx.Record(s.order.ID, "items.accepted", store.Data{"itemIds": ids})
	return nil
}

// inherited returns the input of a cover, which the planner does not write: that of the items that
// it covers or, where those differ, an object that has each one's under its key.
func inherited(inputs map[string]json.RawMessage) (json.RawMessage, error) {
	var shared json.RawMessage
	for _, input := range inputs {
		if shared != nil && !bytes.Equal(shared, input) {
			return json.Marshal(inputs)
		}
		shared = input
	}
	return shared, nil
}

func (s *Items) cover(original, cover *ent.Item) error {
	// An item may be covered already, by another item of the same replan.
	if original.Met || (original.Status != domain.ItemUnmet && original.Status != domain.ItemCovered) {
		return fault.New(fault.ReplanNotAllowed, "%q covers %q, which is no longer unmet; reject it instead", cover.Key, original.Key)
	}
	if s.unresolved[original.CardID] {
		return fault.New(fault.ReplanNotAllowed, "%q covers %q, which has an action whose outcome is not known; reconcile that first", cover.Key, original.Key)
	}
	original.Status, original.UnmetReason = domain.ItemCovered, ""
	if piece := s.order.Piece(original.CardID); piece != nil {
		piece.Covered = true
	}
	return nil
}

// Reject discards proposed items.
func (s *Items) Reject(ctx context.Context, ids []string) error {
	rejected, err := s.proposed(ids)
	if err != nil {
		return err
	}
	for _, item := range rejected {
		item.Status = domain.ItemRejected
	}
	for _, item := range rejected {
		for _, id := range item.Dependents {
			if dependent := s.byID[id]; dependent.Status != domain.ItemRejected {
				return fault.New(fault.InvalidInput, "%q depends on %q; reject them together", dependent.Key, item.Key)
			}
		}
		for _, id := range item.Covers {
			if err := s.order.followCovers(ctx, s.byID[id]); err != nil {
				return err
			}
		}
	}
	s.order.Tx.Record(s.order.ID, "items.rejected", store.Data{"itemIds": ids})
	return nil
}

func (s *Items) proposed(ids []string) ([]*ent.Item, error) {
	if len(ids) == 0 {
		return nil, fault.New(fault.InvalidInput, "itemIds is empty; name at least one proposed item")
	}
	var items []*ent.Item
	for _, id := range distinct(ids) {
		item := s.byID[id]
		if item == nil {
			return nil, fault.Missing("item in this work order with the ID", id)
		}
		if item.Status != domain.ItemProposed {
			return nil, fault.New(fault.Conflict, "%q is %s; only a proposed item can be accepted or rejected", item.Key, item.Status)
		}
		items = append(items, item)
	}
	return items, nil
}
