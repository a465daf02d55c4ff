package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// scene is what the rows are worked out from.
type scene struct {
	items map[string]*ent.Item
	rows  map[string]Row
	// These go by piece: its live cards, its oldest open entry, and whether it has commits.
	cards   map[string][]*ent.Card
	entries map[string]*ent.InboxEntry
	changed map[string]bool
	// These go by order, and hold the IDs of entries.
	concerns  map[string][]string
	conflicts map[string]string
}

func newScene(items []*ent.Item, cards []*ent.Card, entries []*ent.InboxEntry) scene {
	s := scene{
		items: map[string]*ent.Item{}, rows: map[string]Row{}, cards: map[string][]*ent.Card{}, entries: map[string]*ent.InboxEntry{},
		changed: map[string]bool{}, concerns: map[string][]string{}, conflicts: map[string]string{},
	}
	for _, item := range items {
		s.items[item.ID] = item
	}
	for _, card := range cards {
		if card.Status.Live() {
			s.cards[card.PieceID] = append(s.cards[card.PieceID], card)
		}
		if card.Commits != nil && card.Commits.Base != card.Commits.Tip {
			s.changed[card.PieceID] = true
		}
	}
	for _, entry := range entries {
		switch {
		case entry.Kind == domain.InboxMergeConflict:
			s.conflicts[entry.OrderID] = entry.ID
		case entry.PieceID == "":
			s.concerns[entry.OrderID] = append(s.concerns[entry.OrderID], entry.ID)
		default:
			s.entries[entry.PieceID] = cmp.Or(s.entries[entry.PieceID], entry)
		}
	}
	return s
}

func (s scene) boards() map[string]Board {
	boards := map[string]Board{}
	for id, item := range s.items {
		board, begun := boards[item.OrderID]
		if !begun {
			board = Board{Rows: map[string]Row{}, Concerns: s.concerns[item.OrderID]}
		}
		if board.Rows[id] = s.row(item); item.Status == domain.ItemFinished {
			board.Landings.count(item.Landing, s.changed[item.CardID])
		}
		boards[item.OrderID] = board
	}
	return boards
}

// named lists the keys of items, up to a few.
func (s scene) named(ids []string) string {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = s.items[id].Key
	}
	return few(keys)
}

func few(names []string) string {
	if more := len(names) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), more)
	}
	return strings.Join(names, ", ")
}
