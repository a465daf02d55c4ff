package view

import (
	"strings"

	"github.com/andon/andon/client"
)

// Inbox shows what happened to each entry, and the commands that settle it.
func Inbox(entries []client.InboxEntry) string {
	if len(entries) == 0 {
		return "Nothing waits for a person.\n"
	}
	var p page
	for _, entry := range entries {
		p.section("%s in %s, since %s", strings.ToUpper(words(entry.Kind)), entry.Factory.Name, stamp(entry.CreatedAt))
		p.linef("  %s", entry.Summary)
		p.commands(settleCommands(entry))
	}
	return p.String()
}

func settleCommands(entry client.InboxEntry) []string {
	switch kind, order := entry.Kind, entry.WorkOrder; {
	case (kind == client.InboxKindDecision || kind == client.InboxKindStaleDecision) && entry.Decision != nil:
		return decideCommands(*entry.Decision)
	case kind == client.InboxKindPausedRun && entry.Run != nil:
		return recoverCommands(entry.Run.ID, entry.Run.OpenRecoveries)
	case kind == client.InboxKindSupersededCard && entry.Card != nil:
		return []string{"card restart " + entry.Card.ID, "card drop " + entry.Card.ID}
	case kind == client.InboxKindProposedItems && order != nil:
		return []string{"order show " + order.ID, "order accept " + order.ID, "order reject " + order.ID}
	case kind == client.InboxKindWorkOrder && order != nil && order.Status == client.WorkOrderStatusPaused:
		return []string{"order resume " + order.ID, "order cancel " + order.ID}
	case kind == client.InboxKindWorkOrder && order != nil:
		return []string{"replan " + order.ID, "order cancel " + order.ID}
	case entry.Run != nil:
		return []string{"run show " + entry.Run.ID}
	default:
		return nil
	}
}

// subject names the work that something is about.
func subject(card *client.CardRef, order *client.WorkOrderRef) string {
	switch {
	case card != nil:
		return quoted(card.Title)
	case order != nil:
		return quoted(order.Goal)
	default:
		return ""
	}
}

func quoted(text string) string { return `"` + title(text) + `"` }

// Commands lists the commands that settle one entry.
func Commands(entry client.InboxEntry) string {
	var p page
	p.commands(settleCommands(entry))
	return p.String()
}
