package work

import (
	"context"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entitem "github.com/andon/andon/ent/item"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/base/domain"
)

// Standing is what an order's items mean for a replan.
type Standing struct {
	// PartiallyMet is set if it has both a finished and an unmet item.
	PartiallyMet bool
	// Unresolved is set if, besides, an unmet item has an action that may or may not have happened.
	Unresolved bool
}

// Standings returns the standing of each order, in a fixed number of statements.
func Standings(ctx context.Context, client *ent.Client, orderIDs ...string) (map[string]Standing, error) {
	var found []struct {
		OrderID string            `sql:"order_id"`
		Status  domain.ItemStatus `sql:"status"`
	}
	err := client.Item.Query().Where(entitem.OrderIDIn(orderIDs...), entitem.StatusIn(domain.ItemFinished, domain.ItemUnmet)).
		GroupBy(entitem.FieldOrderID, entitem.FieldStatus).Scan(ctx, &found)
	standings, hasOne := map[string]Standing{}, map[string]bool{}
	var partiallyMet []string
	for _, row := range found {
		if hasOne[row.OrderID] {
			standings[row.OrderID], partiallyMet = Standing{PartiallyMet: true}, append(partiallyMet, row.OrderID)
		}
		hasOne[row.OrderID] = true
	}
	if err != nil || len(partiallyMet) == 0 {
		return standings, err
	}
	pieceIDs, err := client.Permit.Query().Where(entpermit.Unresolved(true), entpermit.OrderIDIn(partiallyMet...)).Select(entpermit.FieldPieceID).Strings(ctx)
	if err != nil || len(pieceIDs) == 0 {
		return standings, err
	}
	unresolved, err := client.Item.Query().Where(entitem.OrderIDIn(partiallyMet...), entitem.StatusEQ(domain.ItemUnmet), entitem.CardIDIn(pieceIDs...)).
		Select(entitem.FieldOrderID).Strings(ctx)
	for _, id := range unresolved {
		standings[id] = Standing{PartiallyMet: true, Unresolved: true}
	}
	return standings, err
}

// Progress counts the items that were ordered. The planner's items count only toward those that they cover.
type Progress struct {
	Ordered, Met int
	// Unmet includes the items that are covered by an unmet one.
	Unmet int
}

// ProgressOf returns the progress of each order, in a fixed number of statements.
func ProgressOf(ctx context.Context, client *ent.Client, orderIDs ...string) (map[string]Progress, error) {
	var groups []struct {
		OrderID string            `sql:"order_id"`
		Met     bool              `sql:"met"`
		Status  domain.ItemStatus `sql:"status"`
		Count   int               `sql:"count"`
	}
	err := client.Item.Query().Where(entitem.OrderIDIn(orderIDs...), entitem.ReplanID("")).
		GroupBy(entitem.FieldOrderID, entitem.FieldMet, entitem.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &groups)
	all := map[string]Progress{}
	var covered []string
	for _, group := range groups {
		progress := all[group.OrderID]
		progress.Ordered += group.Count
		switch {
		case group.Met:
			progress.Met += group.Count
		case group.Status == domain.ItemUnmet:
			progress.Unmet += group.Count
		case group.Status == domain.ItemCovered:
			covered = append(covered, group.OrderID)
		}
		all[group.OrderID] = progress
	}
	if err != nil || len(covered) == 0 {
		return all, err
	}
	return all, countUnmetCovers(ctx, client, covered, all)
}

// countUnmetCovers adds the ordered items that are covered, however indirectly, by an unmet item.
func countUnmetCovers(ctx context.Context, client *ent.Client, orderIDs []string, all map[string]Progress) error {
	items, err := client.Item.Query().Where(entitem.OrderIDIn(orderIDs...), entitem.Met(false), entitem.StatusIn(domain.ItemCovered, domain.ItemUnmet)).
		Select(entitem.FieldOrderID, entitem.FieldReplanID, entitem.FieldStatus, entitem.FieldCovers).All(ctx)
	byID := make(map[string]*ent.Item, len(items))
	for _, item := range items {
		byID[item.ID] = item
	}
	var markCovered func(unmet *ent.Item)
	markCovered = func(unmet *ent.Item) {
		for _, id := range unmet.Covers {
			original := byID[id]
			if original == nil {
				continue
			}
			delete(byID, id) // It counts once, however many of its parts are unmet.
			if original.ReplanID == "" {
				progress := all[original.OrderID]
				progress.Unmet++
				all[original.OrderID] = progress
			}
			markCovered(original)
		}
	}
	for _, item := range items {
		if item.Status == domain.ItemUnmet {
			markCovered(item)
		}
	}
	return err
}

// Occupancy counts the live cards of one status at one station.
type Occupancy struct {
	Workflow string            `sql:"workflow"`
	Station  string            `sql:"station"`
	Status   domain.CardStatus `sql:"status"`
	Cards    int               `sql:"count"`
}

// Occupancy counts a factory's live cards. It names their statuses, so that the index skips what has finished.
func (s *Service) Occupancy(ctx context.Context, factory string) (counts []*Occupancy, err error) {
	live := entcard.StatusIn(domain.CardQueued, domain.CardRunning, domain.CardWaiting, domain.CardStuck, domain.CardSuperseded, domain.CardPaused)
	err = s.Store.Read.Card.Query().Where(entcard.Factory(factory), live).
		GroupBy(entcard.FieldWorkflow, entcard.FieldStation, entcard.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &counts)
	return counts, err
}
