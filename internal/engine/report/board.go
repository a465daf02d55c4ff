// Package report works out what a person wants to know of an order: what is done, what it took, and
// what needs them. It only reads, in a number of statements that does not grow with the items.
package report

import (
	"cmp"
	"context"
	"slices"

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
	Landings Landings
}

// Landings counts the finished items that have commits, by how far those have come.
type Landings struct {
	Landed, PullRequests, ToLand int
}

func (l *Landings) count(landing *domain.Landing, hasCommits bool) {
	switch status := cmp.Or(landing, &domain.Landing{}).Status; {
	case status == domain.LandingLanded:
		l.Landed++
	case status == domain.LandingPullRequest:
		l.PullRequests++
	case status != domain.LandingUnchanged && (hasCommits || landing != nil):
		l.ToLand++
	}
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
		entitem.FieldCardID, entitem.FieldBlockedBy, entitem.FieldCoveredBy, entitem.FieldLanding).All(ctx)
	if err != nil {
		return nil, err
	}
	cards, err := client.Card.Query().Where(entcard.OrderIDIn(orderIDs...)).
		Select(entcard.FieldPieceID, entcard.FieldStation, entcard.FieldStatus, entcard.FieldStatusReason, entcard.FieldCause, entcard.FieldCommits).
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
