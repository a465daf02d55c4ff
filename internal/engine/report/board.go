// Package report works out what a person wants to know of an order: what is done, what it took, and
// what needs them. It only reads, in a number of statements that does not grow with the items.
package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/inboxentry"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
)

// State is what an item means for a person who reads its order.
type State string

// The states of an item.
const (
	NeedsPerson State = "NEEDS_PERSON"
	Dropped     State = "DROPPED"
	Blocked     State = "BLOCKED"
	Working     State = "WORKING"
	Queued      State = "QUEUED"
	Waiting     State = "WAITING"
	Replaced    State = "REPLACED"
	Done        State = "DONE"
	Cancelled   State = "CANCELLED"
)

// States lists every state, the most pressing first.
func States() []State {
	return []State{NeedsPerson, Dropped, Blocked, Working, Queued, Waiting, Replaced, Done, Cancelled}
}

// maxNamed bounds the keys in a row, so that a long chain of dependencies costs no more than its length.
const maxNamed = 5

// Row is where one item stands.
type Row struct {
	State State
	// Reason says why, in a line. It is empty for an item that finished by itself.
	Reason string
	// BlockedBy holds keys of the items that keep it from starting until a person acts.
	BlockedBy []string
	// EntryID names the inbox entry for which it needs a person.
	EntryID string
}

// Board is where all the items of one order stand.
type Board struct {
	// Rows are by item ID.
	Rows map[string]Row
	// Concerns holds the IDs of the open inbox entries that are about no one item.
	Concerns []string
}

// StateCount is how many items are in a state.
type StateCount struct {
	State State
	Items int
}

// Counts lists the states that have items, the most pressing first.
func (b Board) Counts() (counts []*StateCount) {
	for _, state := range States() {
		if items := len(b.In(state)); items > 0 {
			counts = append(counts, &StateCount{State: state, Items: items})
		}
	}
	return counts
}

// In returns the IDs of the items that are in one of the states.
func (b Board) In(states ...State) (ids []string) {
	for id, row := range b.Rows {
		if slices.Contains(states, row.State) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Boards returns the board of each order.
func Boards(ctx context.Context, client *ent.Client, orderIDs ...string) (map[string]Board, error) {
	items, err := client.Item.Query().Where(entitem.OrderIDIn(orderIDs...)).Select(
		entitem.FieldOrderID, entitem.FieldKey, entitem.FieldStatus, entitem.FieldMet, entitem.FieldUnmetReason,
		entitem.FieldCardID, entitem.FieldBlockedBy, entitem.FieldCoveredBy).All(ctx)
	if err != nil {
		return nil, err
	}
	cards, err := client.Card.Query().Where(entcard.OrderIDIn(orderIDs...), entcard.StatusNotIn(domain.CardDone, domain.CardDropped)).
		Select(entcard.FieldPieceID, entcard.FieldStation, entcard.FieldStatus, entcard.FieldStatusReason, entcard.FieldCause).
		Order(ent.Asc(entcard.FieldID)).All(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := client.InboxEntry.Query().Where(inboxentry.SettledAtIsNil(), inboxentry.OrderIDIn(orderIDs...)).
		Order(ent.Asc(inboxentry.FieldID)).All(ctx)
	if err != nil {
		return nil, err
	}
	return newScene(items, cards, entries).boards(), nil
}

// scene is what the rows are worked out from.
type scene struct {
	items    map[string]*ent.Item
	cards    map[string][]*ent.Card     // the live ones, by piece
	entries  map[string]*ent.InboxEntry // the oldest open one, by piece
	concerns map[string][]string        // by order
	rows     map[string]Row
}

func newScene(items []*ent.Item, cards []*ent.Card, entries []*ent.InboxEntry) scene {
	s := scene{
		items: map[string]*ent.Item{}, cards: map[string][]*ent.Card{}, entries: map[string]*ent.InboxEntry{},
		concerns: map[string][]string{}, rows: map[string]Row{},
	}
	for _, item := range items {
		s.items[item.ID] = item
	}
	for _, card := range cards {
		s.cards[card.PieceID] = append(s.cards[card.PieceID], card)
	}
	for _, entry := range entries {
		if entry.PieceID == "" {
			s.concerns[entry.OrderID] = append(s.concerns[entry.OrderID], entry.ID)
		} else {
			s.entries[entry.PieceID] = cmp.Or(s.entries[entry.PieceID], entry)
		}
	}
	return s
}

func (s scene) boards() map[string]Board {
	boards := map[string]Board{}
	for id, item := range s.items {
		if _, begun := boards[item.OrderID]; !begun {
			boards[item.OrderID] = Board{Rows: map[string]Row{}, Concerns: s.concerns[item.OrderID]}
		}
		boards[item.OrderID].Rows[id] = s.row(item)
	}
	return boards
}

// named lists the keys of items, up to a few.
func (s scene) named(ids []string) string {
	keys := make([]string, 0, maxNamed+1)
	for _, id := range ids[:min(len(ids), maxNamed)] {
		keys = append(keys, s.items[id].Key)
	}
	if len(ids) > maxNamed {
		keys = append(keys, "others")
	}
	return strings.Join(keys, ", ")
}
