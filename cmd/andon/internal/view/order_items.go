package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// gistWidth keeps what a finished item says to one line of a terminal.
const gistWidth = 110

// items shows each item on a row with its figures, and under that what it has to say. The most pressing come first.
func (p *page) items(order Order) {
	notes := itemNotes{cards: map[string][]client.Card{}, blocks: order.blocks()}
	for _, card := range order.LiveCards {
		notes.cards[card.RootCard.ID] = append(notes.cards[card.RootCard.ID], card)
	}
	for _, part := range []struct {
		heading string
		states  []client.ItemState
	}{
		{"Needs you", []client.ItemState{client.ItemStateNeedsPerson}},
		{"Dropped", []client.ItemState{client.ItemStateDropped}},
		{"Blocked: these only wait for an item above", []client.ItemState{client.ItemStateBlocked}},
		{"Under way", []client.ItemState{client.ItemStateWorking, client.ItemStateQueued, client.ItemStateWaiting, client.ItemStateReplaced}},
		{"Done", []client.ItemState{client.ItemStateDone}},
		{"Cancelled", []client.ItemState{client.ItemStateCancelled}},
	} {
		items := order.in(part.states...)
		if part.states[0] == client.ItemStateNeedsPerson {
			items = slices.Concat(byCause(items)...)
		}
		if len(items) > 0 {
			p.section("%s (%d)", part.heading, len(items))
			p.itemTable(items, notes, order.Landings != client.LandingCounts{})
		}
	}
}

// itemTable aligns the rows by themselves, since the notes between them would end each column.
func (p *page) itemTable(items []client.ItemReport, notes itemNotes, hasCommits bool) {
	var table page
	add := func(key, status, tokens, cost, worked, landing, title string) {
		if hasCommits {
			table.linef("  %s\t%s\t%s\t%s\t%s\t%s\t%s", key, status, tokens, cost, worked, landing, title)
		} else {
			table.linef("  %s\t%s\t%s\t%s\t%s\t%s", key, status, tokens, cost, worked, title)
		}
	}
	add("KEY", "STATUS", "TOKENS", "COST", "WORKED", "LANDING", "TITLE")
	for _, item := range items {
		landing := "-"
		if item.Landing != nil {
			landing = words(item.Landing.Status)
		}
		add(item.Key, string(item.Status), tokensOf(item.Effort).inCell(), costOf(item.Effort).inCell(), itemWork(item.Effort), landing,
			joined("; ", title(item.Title), covers(item)))
	}
	rows := strings.Split(table.String(), "\n")
	p.lines = append(p.lines, rows[0])
	for i, item := range items {
		p.lines = append(p.lines, rows[i+1])
		for _, note := range notes.of(item) {
			p.linef("      %s", note)
		}
	}
}

func covers(item client.ItemReport) string {
	var keys []string
	for _, covered := range item.Covers {
		keys = append(keys, "covers "+covered.Key)
	}
	return joined("; ", keys...)
}

type itemNotes struct {
	// cards holds the live ones by their root card's ID, and blocks the keys of the items that wait for each key.
	cards  map[string][]client.Card
	blocks map[string][]string
}

func (n itemNotes) of(item client.ItemReport) (notes []string) {
	var cards []client.Card
	if item.Card != nil {
		cards = n.cards[item.Card.ID]
	}
	pressing := item.State == client.ItemStateNeedsPerson || item.State == client.ItemStateDropped
	switch {
	case item.Gist == "":
	case pressing:
		notes = append(notes, item.Gist)
	case len(cards) == 0 || item.State == client.ItemStateReplaced:
		notes = append(notes, plaintext.Clip(item.Gist, gistWidth))
	}
	if blocked := n.blocks[item.Key]; len(blocked) > 0 {
		notes = append(notes, "It blocks "+someKeys(blocked)+".")
	}
	if item.Landing != nil && item.Landing.URL != "" {
		notes = append(notes, item.Landing.URL)
	}
	for _, card := range cards {
		note := fmt.Sprintf("%s %s %s/%s", card.ID, card.Status, card.Workflow, card.Station)
		if !pressing {
			note += ": " + detail(card.StatusReason)
		}
		notes = append(notes, note)
	}
	return notes
}

// blocks returns, by an item's key, the keys of the items that cannot start until a person has seen to it.
func (order Order) blocks() map[string][]string {
	blocks := map[string][]string{}
	for _, item := range order.in(client.ItemStateBlocked) {
		for _, key := range item.BlockedBy {
			blocks[key] = append(blocks[key], item.Key)
		}
	}
	return blocks
}

// byCause groups items that say the same, the rarest cause first, so that one which stopped many hides no other.
func byCause(items []client.ItemReport) (groups [][]client.ItemReport) {
	at := map[string]int{}
	for _, item := range items {
		if _, seen := at[item.Gist]; !seen {
			at[item.Gist], groups = len(groups), append(groups, nil)
		}
		groups[at[item.Gist]] = append(groups[at[item.Gist]], item)
	}
	slices.SortStableFunc(groups, func(a, b []client.ItemReport) int { return cmp.Compare(len(a), len(b)) })
	return groups
}

func keysOf(items []client.ItemReport) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}
