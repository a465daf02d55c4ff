package work

import (
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	entpiece "github.com/andon/andon/ent/piece"
	"github.com/andon/andon/ent/predicate"
	"github.com/andon/andon/internal/base/domain"
)

// Dependency is a finished item that other work builds on.
type Dependency struct {
	Key, Title, CardID string
	// LandedAs is the commit that merged it, if one has.
	LandedAs string
}

// DependenciesOf lists the finished items that each piece builds on, oldest first. It reads only
// their neighbours, unless a replan lies between them.
func DependenciesOf(ctx context.Context, db *ent.Client, pieceIDs ...string) (map[string][]*Dependency, error) {
	itemIDs, err := db.Piece.Query().Where(entpiece.IDIn(pieceIDs...)).Select(entpiece.FieldItemID).Strings(ctx)
	if err != nil {
		return nil, err
	}
	g := itemGraph{db: db, byID: map[string]*ent.Item{}, byKey: map[[2]string]*ent.Item{}, covers: map[string][]*ent.Item{}}
	items, err := g.load(ctx, itemIDs, entitem.IDIn)
	if err != nil {
		return nil, err
	}
	if err := g.loadNeighbours(ctx, items); err != nil {
		return nil, err
	}
	byPiece := make(map[string][]*Dependency, len(items))
	for _, item := range items {
		found := map[string]*ent.Item{}
		g.addNeeds(item, found)
		for _, id := range slices.Sorted(maps.Keys(found)) {
			if needed := found[id]; needed.Status == domain.ItemFinished && needed != item {
				dependency := &Dependency{Key: needed.Key, Title: needed.Title, CardID: needed.CardID}
				if needed.Landing != nil {
					dependency.LandedAs = needed.Landing.Commit
				}
				byPiece[item.CardID] = append(byPiece[item.CardID], dependency)
			}
		}
	}
	return byPiece, nil
}

// BuildsOnNothing reports whether an item alone shows that its piece has no dependencies.
func BuildsOnNothing(item *ent.Item) bool {
	return len(item.DependsOn)+len(item.BuildsOn)+len(item.Covers) == 0
}

// itemGraph holds items, without their inputs, and the links between them.
type itemGraph struct {
	db   *ent.Client
	byID map[string]*ent.Item
	// byKey is by order and key.
	byKey map[[2]string]*ent.Item
	// covers has every item that was ever proposed for one, by that one's ID.
	covers map[string][]*ent.Item
}

// load adds the items that match any of the values, and returns those that are new.
func (g itemGraph) load(ctx context.Context, values []string, match func(...string) predicate.Item) (added []*ent.Item, _ error) {
	const perStatement = 5000
	columns := without(slices.Clone(entitem.Columns), entitem.FieldInput)
	for values := range slices.Chunk(distinct(values), perStatement) {
		items, err := g.db.Item.Query().Where(match(values...)).Select(columns...).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if g.byID[item.ID] != nil {
				continue
			}
			added, g.byID[item.ID], g.byKey[[2]string{item.OrderID, item.Key}] = append(added, item), item, item
			for _, id := range item.Covers {
				g.covers[id] = append(g.covers[id], item)
			}
		}
	}
	return added, nil
}

func (g itemGraph) loadNeighbours(ctx context.Context, items []*ent.Item) error {
	for len(items) > 0 {
		var orders, keys, earlier []string
		for _, item := range items {
			orders, keys, earlier = append(orders, item.OrderID), append(keys, item.DependsOn...), append(earlier, item.BuildsOn...)
		}
		if _, err := g.load(ctx, keys, func(keys ...string) predicate.Item {
			return entitem.And(entitem.OrderIDIn(distinct(orders)...), entitem.KeyIn(keys...))
		}); err != nil {
			return err
		}
		if _, err := g.load(ctx, earlier, entitem.IDIn); err != nil {
			return err
		}
		var replanned []string
		for _, item := range items {
			if len(item.Covers) > 0 {
				replanned = append(replanned, item.OrderID)
			}
			for _, needed := range g.named(item) {
				if needed.Status != domain.ItemFinished {
					replanned = append(replanned, needed.OrderID)
				}
			}
		}
		if _, err := g.load(ctx, replanned, entitem.OrderIDIn); err != nil {
			return err
		}
		// A cover needs what it covers needed, which may lie in yet another order.
		var originals []string
		for _, item := range items {
			originals = append(originals, item.Covers...)
		}
		items = g.all(distinct(originals))
	}
	return nil
}

func (g itemGraph) all(ids []string) (items []*ent.Item) {
	for _, id := range ids {
		if item := g.byID[id]; item != nil {
			items = append(items, item)
		}
	}
	return items
}

// named lists the items that were given as an item's dependencies.
func (g itemGraph) named(item *ent.Item) []*ent.Item {
	items := g.all(item.BuildsOn)
	for _, key := range item.DependsOn {
		if needed := g.byKey[[2]string{item.OrderID, key}]; needed != nil {
			items = append(items, needed)
		}
	}
	return items
}

// addNeeds adds what an item depends on. A cover
// goes on from what it covers, and from the parts of that which earlier replans finished.
func (g itemGraph) addNeeds(item *ent.Item, found map[string]*ent.Item) {
	for _, needed := range g.named(item) {
		g.addMet(needed, found)
	}
	for _, original := range g.all(item.Covers) {
		g.addNeeds(original, found)
		for _, part := range g.covers[original.ID] {
			if part.Met && part.ReplanID < item.ReplanID {
				g.addMet(part, found)
			}
		}
	}
}

// addMet adds an item, and the items by which it was met if it did not finish itself.
func (g itemGraph) addMet(item *ent.Item, found map[string]*ent.Item) {
	if found[item.ID] != nil {
		return
	}
	found[item.ID] = item
	others := g.covers[item.ID]
	switch item.Status {
	case domain.ItemFinished:
		return
	case domain.ItemRejected: // It was withdrawn, since what it covers had finished.
		others = g.all(item.Covers)
	}
	for _, other := range others {
		if other.Met {
			g.addMet(other, found)
		}
	}
}
