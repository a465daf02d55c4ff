package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/client"
)

// Text shows an order with its items, live cards and replans.
func (order Order) Text() string {
	var p page
	p.linef("%s  %s in %s", order.ID, order.Status, order.Factory.Name)
	p.field("goal", order.Goal)
	p.field("placed", stamp(order.CreatedAt))
	if order.EndedAt != nil {
		p.field("ended", stamp(*order.EndedAt))
	}
	p.field("progress", progress(order.Progress))
	p.field("usage", usage(order.Usage))
	for _, replan := range order.Replans {
		p.field("replan", joined(": ", words(replan.Status), replan.Reason))
	}

	p.section("Items")
	for _, item := range order.Items {
		p.linef("  %s\t%s\t%s\t%s", item.Key, item.Status, title(item.Title), itemNote(item))
	}
	if len(order.LiveCards) > 0 {
		p.section("Live cards")
		p.cards(order.LiveCards)
	}
	if slices.ContainsFunc(order.Items, func(item client.WorkOrderItem) bool { return item.Status == client.WorkOrderItemStatusProposed }) {
		p.section("Settle the proposed items with one of:")
		p.commands([]string{"order accept " + order.ID, "order reject " + order.ID})
	} else if order.ReplanRefusal == "" {
		p.section("To have the planner cover what is unmet:")
		p.commands([]string{"replan " + order.ID})
	}
	return p.String()
}

// progress is as in "3 of 4 met, 1 unmet".
func progress(of client.WorkOrderProgress) string {
	if of.Unmet > 0 {
		return fmt.Sprintf("%d of %d met, %d unmet", of.Met, of.Ordered, of.Unmet)
	}
	return fmt.Sprintf("%d of %d met", of.Met, of.Ordered)
}

func itemNote(item client.WorkOrderItem) string {
	var notes []string
	for _, covered := range item.Covers {
		notes = append(notes, "covers "+covered.Key)
	}
	if item.Status == client.WorkOrderItemStatusWaiting {
		notes = append(notes, "after "+joined(", ", item.DependsOn...))
	}
	return joined("; ", append(notes, detail(item.UnmetReason))...)
}

// Cards lists cards, each with what it is doing and why.
func Cards(cards ...client.Card) string {
	var p page
	p.cards(cards)
	return p.String()
}

func (p *page) cards(cards []client.Card) {
	for _, card := range cards {
		p.linef("  %s\t%s\t%s/%s\t%s", card.ID, card.Status, card.Workflow, card.Station, joined(": ", quoted(card.Title), detail(card.StatusReason)))
	}
}

func cardLabel(card client.CardRef) string {
	return fmt.Sprintf("%s %s, at %s/%s", card.ID, quoted(card.Title), card.Workflow, card.Station)
}
