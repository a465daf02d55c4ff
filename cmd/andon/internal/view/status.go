package view

import (
	"github.com/andon/andon/client"
)

// statusRows caps each list in the status, which is for a glance.
const statusRows = 10

// Text shows the work that goes on, and then what has happened.
func (status Status) Text() string {
	if len(status.Factories) == 0 {
		return "There is no factory yet. Write one with `andon init`, then run `andon apply factory.yaml`.\n"
	}
	var p page
	for _, factory := range status.Factories {
		if factory.Paused {
			p.linef("Factory %s, version %d, is paused", factory.Name, factory.Version)
		} else {
			p.linef("Factory %s, version %d", factory.Name, factory.Version)
		}
	}
	if len(status.Orders) == 0 {
		p.section("No order is open.")
	}
	for _, order := range status.Orders {
		p.section("%s  %s  %s: %s", order.ID, order.Status, quoted(order.Goal), joined("; ", progress(order.Progress), usage(order.Usage)))
		p.cards(order.LiveCards[:min(len(order.LiveCards), statusRows)])
		if more := len(order.LiveCards) - statusRows; more > 0 {
			p.linef("  and %d more: andon order show %s", more, order.ID)
		}
	}
	p.history(status)
	p.stations(status)
	p.ladder(status.Decisions)
	p.alerts(status.Alerts)
	p.inbox(status.Inbox)
	return p.String()
}

func (p *page) history(status Status) {
	p.section("Since %s: %s ended, %s, %s", stamp(status.Since),
		Count(len(status.EndedOrders), "order"), Count(len(status.Decisions), "decision"), Count(len(status.Alerts), "alert"))
	for _, order := range latest(p, status.EndedOrders, "order") {
		ending := words(order.Status)
		if order.EndedAt != nil {
			ending += " after " + span(order.EndedAt.Sub(order.CreatedAt))
		}
		p.linef("  %s\t%s\t%s: %s", order.ID, quoted(order.Goal), ending, joined("; ", progress(order.Progress), usage(order.Usage)))
	}
}

func (p *page) alerts(alerts []client.ScanAlert) {
	if len(alerts) > 0 {
		p.section("Alerts")
	}
	for _, alert := range latest(p, alerts, "alert") {
		p.linef("  %s\t%s\t%s", alert.ID, subject(alert.Card, alert.WorkOrder), alertState(alert))
	}
}

func (p *page) inbox(inbox []client.InboxEntry) {
	if len(inbox) == 0 {
		p.section("Nothing waits for a person.")
		return
	}
	p.section("Waiting for a person: %d. See `andon inbox`.", len(inbox))
	for _, entry := range inbox[:min(len(inbox), statusRows)] {
		p.linef("  %s\t%s", words(entry.Kind), detail(entry.Summary))
	}
}

// latest returns the end of a list, having said how much it leaves out.
func latest[T any](p *page, list []T, noun string) []T {
	earlier := max(0, len(list)-statusRows)
	if earlier > 0 {
		p.linef("  (%s)\t\t", Count(earlier, "earlier "+noun))
	}
	return list[earlier:]
}

func alertState(alert client.ScanAlert) string {
	if alert.ResolvedAt != nil {
		return words(alert.Kind) + ", resolved"
	}
	return words(alert.Kind) + ", open"
}
