package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/client"
)

// Text leads with what was done, what it cost and what needs a person. It ends with that again, and
// with the next commands, since the end is what a terminal shows of a long order.
func (order Order) Text() string {
	var p page
	p.linef("%s  %s in %s", order.ID, order.Status, order.Factory.Name)
	p.field("goal", order.Goal)
	p.field("labels", joined(", ", order.Labels...))
	p.figures(order)
	for _, hold := range order.Holds {
		p.field("held", detail(hold.Summary))
	}
	for _, concern := range order.Concerns {
		p.field("needs you", detail(concern.Summary))
	}
	for _, replan := range order.Replans {
		p.field("replan", joined(": ", words(replan.Status), replan.Reason))
	}
	p.field("progress", progress(order.Progress))
	p.field("placed", joined(" by ", stamp(order.CreatedAt), order.OrderedBy))
	if order.EndedAt != nil {
		p.field("ended", stamp(*order.EndedAt))
	}
	p.erasure(order.Erasure)

	p.items(order)
	if commands := order.nextCommands(); len(commands) > 0 {
		p.section("Items: %s. Next:", order.tally())
		p.commands(commands)
	}
	return p.String()
}

// figures adds the fields that sum up an order.
func (p *page) figures(order Order) {
	p.field("items", order.tally())
	p.field("landing", landings(order.Landings))
	p.field("cost", costOf(order.Effort).inFull(order.Effort.Runs))
	p.field("tokens", tokensOf(order.Effort).inFull(order.Effort.Runs))
	p.field("work", totalWork(order.Effort))
	p.budget(order.BudgetUse)
}

// tally is as in "2 need you, 3 blocked, 95 done".
func (order Order) tally() string {
	var parts []string
	for _, count := range order.States {
		state := words(count.State)
		if count.State == client.ItemStateNeedsPerson {
			if state = "need you"; count.Items == 1 {
				state = "needs you"
			}
		}
		parts = append(parts, fmt.Sprintf("%d %s", count.Items, state))
	}
	return joined(", ", parts...)
}

func landings(counts client.LandingCounts) string {
	var parts []string
	if counts.Landed > 0 {
		parts = append(parts, fmt.Sprintf("%d landed", counts.Landed))
	}
	if counts.PullRequests > 0 {
		parts = append(parts, Count(counts.PullRequests, "pull request"))
	}
	if counts.ToLand > 0 {
		parts = append(parts, fmt.Sprintf("%d not landed", counts.ToLand))
	}
	return joined(", ", parts...)
}

func (order Order) in(states ...client.ItemState) []client.ItemReport {
	return slices.DeleteFunc(slices.Clone(order.Items), func(item client.ItemReport) bool { return !slices.Contains(states, item.State) })
}

func (order Order) nextCommands() (commands []string) {
	if len(order.in(client.ItemStateNeedsPerson))+len(order.Concerns)+len(order.Holds) > 0 {
		commands = append(commands, "inbox")
	}
	if raise := raiseCommand(order.ID, order.BudgetUse); raise != "" && order.EndedAt == nil {
		commands = append(commands, raise)
	}
	if order.Status == client.WorkOrderStatusPaused {
		commands = append(commands, "order resume "+order.ID)
	}
	if slices.ContainsFunc(order.Items, func(item client.ItemReport) bool { return item.Status == client.WorkOrderItemStatusProposed }) {
		commands = append(commands, "order accept "+order.ID, "order reject "+order.ID)
	} else if order.ReplanRefusal == "" && order.Progress.Unmet > 0 {
		commands = append(commands, "replan "+order.ID)
	}
	if order.Landings.ToLand > 0 && order.Erasure == nil {
		commands = append(commands, "order diff "+order.ID, "order land "+order.ID)
	}
	return commands
}

// progress is as in "3 of 4 met, 1 unmet".
func progress(of client.WorkOrderProgress) string {
	if of.Unmet > 0 {
		return fmt.Sprintf("%d of %d met, %d unmet", of.Met, of.Ordered, of.Unmet)
	}
	return fmt.Sprintf("%d of %d met", of.Met, of.Ordered)
}

// Cards lists cards, each with what it is doing and why.
func Cards(cards ...client.Card) string {
	var p page
	for _, card := range cards {
		p.linef("  %s\t%s\t%s/%s\t%s", card.ID, card.Status, card.Workflow, card.Station, joined(": ", quoted(card.Title), detail(card.StatusReason)))
	}
	return p.String()
}

func cardLabel(card client.CardRef) string {
	return fmt.Sprintf("%s %s, at %s/%s", card.ID, quoted(card.Title), card.Workflow, card.Station)
}
