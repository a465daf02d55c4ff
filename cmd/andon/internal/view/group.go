package view

import (
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
)

// Group shows each of a group's entries, and the commands that settle them together.
func Group(entries []client.InboxEntry) string {
	var (
		p       page
		choices []settle.Choice
	)
	for i, entry := range entries {
		p.member(i+1, entry)
		for _, choice := range settle.Offers(entry) {
			if !slices.Contains(choices, choice) {
				choices = append(choices, choice)
			}
		}
	}
	if len(choices) == 0 {
		p.section("You cannot settle these together now. See `andon inbox --all`.")
		return p.String()
	}
	p.section("Settle them together with one of:")
	for _, choice := range choices {
		command := joined(" ", "settle", entries[0].GroupKey, strings.ToLower(string(choice.Action)), choice.Destination)
		if choice.Action.TakesMessage() {
			command += ` --message "…"`
		}
		p.commands([]string{command})
	}
	return p.String()
}

// GroupChoice shows each of a group's entries, with what a choice would do to it.
func GroupChoice(entries []client.InboxEntry, typed settle.Choice) string {
	var p page
	for i, entry := range entries {
		p.member(i+1, entry)
		switch choice, offered := typed.For(entry); {
		case !offered:
			p.field("skipped", settle.WhyNot(entry, typed.Action))
		case choice.Destination != "":
			p.field("goes to", choice.Destination)
		}
	}
	return p.String()
}

func (p *page) member(number int, entry client.InboxEntry) {
	p.section("%d. %s, since %s", number, settle.SubjectID(entry), stamp(entry.CreatedAt))
	p.entry(entry)
	p.entryActions(entry)
}

// Settled says what became of each entry.
func Settled(results []settle.Result, action settle.Action) string {
	var p page
	for _, result := range results {
		p.linef("%s\t%s", result.SubjectID, outcome(result, action))
	}
	return p.String()
}

func outcome(result settle.Result, action settle.Action) string {
	switch result.Outcome {
	case settle.Settled:
		if done, ok := doneWords()[action]; ok {
			return done
		}
		return "decided: " + words(action)
	case settle.Waiting:
		return "approved; it waits for another approver"
	case settle.Unknown:
		return "not known, so look at it again: " + result.Message
	default:
		return words(result.Outcome) + ": " + result.Message
	}
}

func doneWords() map[settle.Action]string {
	return map[settle.Action]string{
		settle.Approve: "approved", settle.Decline: "declined", settle.Clarify: "answered",
		settle.Retry: "retried", settle.Revoke: "revoked", settle.Refresh: "asked again",
	}
}
