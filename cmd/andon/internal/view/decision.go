package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/andon/andon/client"
)

// Decision shows a decision in full and, while it is open, the commands that resolve it.
func Decision(d client.Decision) string {
	var p page
	p.linef("%s  %s at the %s rung", d.ID, d.Status, words(d.Tier))
	p.field("order", d.WorkOrder.ID+" "+quoted(d.WorkOrder.Goal))
	if d.Card != nil {
		p.field("card", cardLabel(*d.Card))
	}
	p.field("situation", d.Situation)
	if parent := d.Parent; parent != nil && parent.Escalation != "" {
		p.field("came from", fmt.Sprintf("the %s rung: %s", words(parent.Tier), passedUp(parent.Supervisor, parent.Escalation)))
		p.field("because", parent.Reason)
	}
	p.field("result", Verdict(d))
	p.field("reason", d.Reason)
	p.field("guidance", d.Guidance)
	if d.Run != nil {
		p.field("asked in", d.Run.ID)
	}
	if isOpen(d) {
		p.section("Settle it with one of:")
		p.commands(decideCommands(d))
	}
	return p.String()
}

// Verdict says in a few words who settled a decision and how, or whom it waits for.
func Verdict(d client.Decision) string {
	switch {
	case d.Status == client.DecisionStatusStale:
		return "stale; waits for a person"
	case d.Status == client.DecisionStatusCancelled:
		return "cancelled"
	case d.Status == client.DecisionStatusPending:
		return "waits for " + cmp.Or(d.Supervisor, "a person")
	case d.DecidedBy == client.DeciderPerson:
		return cmp.Or(d.Person, "a person") + " chose " + choice(d)
	case d.Escalation != "":
		return passedUp(d.Supervisor, d.Escalation)
	default:
		return d.Supervisor + " chose " + choice(d)
	}
}

func choice(d client.Decision) string { return joined(" to ", string(d.Action), d.Destination) }

func passedUp(supervisor string, why client.EscalationReason) string {
	who := cmp.Or(supervisor, "its supervisor")
	switch why {
	case client.EscalationReasonChosen:
		return who + " chose ESCALATE"
	case client.EscalationReasonLimitReached:
		return "the limit was reached, so " + who + " was not asked"
	case client.EscalationReasonAgentMissing:
		return "there was no supervisor to ask"
	case client.EscalationReasonHandoffRefused:
		return who + " chose a handoff that was refused"
	case client.EscalationReasonNotOffered:
		return who + " asked for something that was not on offer"
	case client.EscalationReasonSupervisorFailed:
		return who + " failed to answer"
	case client.EscalationReasonRaised:
		return "an alert or a person carried it up"
	default:
		return "passed up: " + words(why)
	}
}

func isOpen(d client.Decision) bool {
	return d.Status == client.DecisionStatusPending || d.Status == client.DecisionStatusStale
}

func decideCommands(d client.Decision) []string {
	var commands []string
	if d.Status == client.DecisionStatusStale {
		commands = append(commands, "decide "+d.ID+" --refresh")
	}
	for _, option := range d.Options {
		command := joined(" ", "decide", d.ID, strings.ToLower(string(option.Action)), option.Destination)
		if option.Action == client.DecisionActionRetry {
			command += ` --guidance "…"`
		}
		commands = append(commands, command)
	}
	return commands
}

func (p *page) commands(commands []string) {
	for _, command := range commands {
		p.linef("    andon %s", command)
	}
}
