package report

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// row works out an item's row once. Items wait for each other in no cycle, so it ends.
func (s scene) row(item *ent.Item) Row {
	row, known := s.rows[item.ID]
	if !known {
		row = s.judge(item)
		s.rows[item.ID] = row
	}
	return row
}

func (s scene) judge(item *ent.Item) Row {
	cards, entry := s.cards[item.CardID], s.entries[item.CardID]
	switch {
	case entry != nil:
		return Row{State: NeedsPerson, Reason: cause(entry, cards), EntryID: entry.ID}
	case item.Status == domain.ItemProposed:
		return Row{State: NeedsPerson, Reason: "The planner proposes it."}
	case item.Status == domain.ItemRejected:
		return Row{State: Cancelled, Reason: "It was proposed, and rejected."}
	case item.Status == domain.ItemCancelled:
		return Row{State: Cancelled}
	case item.Landing.Unsettled() && s.conflicts[item.OrderID] != "":
		return unlanded(item.Landing, s.conflicts[item.OrderID])
	case item.Status == domain.ItemFinished:
		return Row{State: Done}
	case item.Met:
		return Row{State: Done, Reason: "Met by " + s.named(item.CoveredBy) + "."}
	case item.Status == domain.ItemCovered:
		return Row{State: Replaced, Reason: "Replaced by " + s.named(item.CoveredBy) + ".", BlockedBy: s.blockers(item.CoveredBy)}
	case item.Status == domain.ItemWaiting:
		if blockers := s.blockers(item.BlockedBy); len(blockers) > 0 {
			return Row{State: Blocked, Reason: "Waits for " + strings.Join(blockers, ", ") + ".", BlockedBy: blockers}
		}
		return Row{State: Waiting, Reason: "Waits for " + s.named(item.BlockedBy) + "."}
	case item.Status == domain.ItemUnmet && len(cards) == 0:
		return Row{State: Dropped, Reason: item.UnmetReason}
	default:
		return underWay(cards)
	}
}

// cause says why a piece is in the inbox. An entry's own words start with the card's title, which the row has already.
func cause(entry *ent.InboxEntry, cards []*ent.Card) string {
	i := slices.IndexFunc(cards, func(card *ent.Card) bool { return card.ID == entry.CardID })
	switch {
	case i < 0 || entry.Kind == domain.InboxDispatch:
		return entry.Summary
	case cards[i].Cause != nil:
		return cards[i].Cause.Failure.String()
	case cards[i].Status == domain.CardPaused || cards[i].Status == domain.CardSuperseded:
		return strings.TrimSuffix(cards[i].StatusReason, domain.InInboxSuffix)
	default:
		return entry.Summary
	}
}

// unlanded describes a finished item that a conflict keeps from landing: its own, or that of a dependency.
func unlanded(landing *domain.Landing, entryID string) Row {
	if landing.Status == domain.LandingBlocked {
		return Row{State: Blocked, Reason: "It is finished, and lands after " + few(landing.BlockedBy) + ".", BlockedBy: landing.BlockedBy[:min(len(landing.BlockedBy), maxNamed)]}
	}
	conflict := domain.Failure{Code: domain.CodeMergeConflict, Message: "It is finished, but conflicts with " + landing.Branch + " in " + few(landing.Files) + "."}
	return Row{State: NeedsPerson, Reason: conflict.String(), EntryID: entryID}
}

// underWay describes a piece that needs nobody by the card that is most at work.
func underWay(cards []*ent.Card) Row {
	for _, sign := range []struct {
		status domain.CardStatus
		state  State
	}{{domain.CardRunning, Working}, {domain.CardStuck, Working}, {domain.CardQueued, Queued}} {
		if i := slices.IndexFunc(cards, func(card *ent.Card) bool { return card.Status == sign.status }); i >= 0 {
			return Row{State: sign.state, Reason: whereabouts(cards[i])}
		}
	}
	if len(cards) == 0 { // It ended between the two reads.
		return Row{State: Working}
	}
	return Row{State: Waiting, Reason: whereabouts(cards[len(cards)-1])}
}

func whereabouts(card *ent.Card) string { return "At " + card.Station + ". " + card.StatusReason }

// blockers returns the keys of the items, among these and what they wait for, that only a person can move on.
func (s scene) blockers(ids []string) (keys []string) {
	for _, id := range ids {
		switch item := s.items[id]; {
		case item.Met: // Whatever it still needs, it holds up no work.
		case s.row(item).State == NeedsPerson || s.row(item).State == Dropped:
			keys = append(keys, item.Key)
		default:
			keys = append(keys, s.row(item).BlockedBy...)
		}
	}
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	return keys[:min(len(keys), maxNamed)]
}

// Summary returns all of what a card's workers said that they did, or "".
func Summary(card *ent.Card) string {
	var text string
	artifact := card.Artifacts["summary"]
	if json.Unmarshal(artifact, &text) != nil {
		return string(artifact)
	}
	return text
}
