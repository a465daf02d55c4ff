package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/client"
)

// The status is for a glance. These cap what needs a person, and each of its other lists.
const (
	needRows   = 10
	statusRows = 5
)

// Text shows what needs a person, then what each order has done and cost, and last how the work went.
func (status Status) Text() string {
	var p page
	if status.AllPause != nil {
		p.allPaused(*status.AllPause)
	}
	if len(status.Factories) == 0 {
		p.section("There is no factory yet. Write one with `andon init`, then run `andon apply factory.yaml`.")
		return p.String()
	}
	p.ownPauses(status.Factories)
	p.needs(status)
	for _, order := range status.Orders {
		p.glance(order)
	}
	if earlier := len(status.EndedOrders) - statusRows; earlier > 0 {
		p.section("(%s, which --json lists)", Count(earlier, "earlier order"))
	}
	for _, order := range status.EndedOrders[max(0, len(status.EndedOrders)-statusRows):] {
		p.glance(order)
	}
	if len(status.Orders) == 0 {
		p.section("No order is open.")
	}
	p.lines = append(p.lines, "")
	for _, factory := range status.Factories {
		p.factory(factory, status.Workers)
		if i := slices.IndexFunc(status.Budgets, func(budget client.FactoryBudget) bool { return budget.Name == factory.Name }); i >= 0 {
			p.factoryBudget(status.Budgets[i])
		}
	}
	p.section("Since %s: %s ended, %s, %s", stamp(status.Since),
		Count(len(status.EndedOrders), "order"), Count(len(status.Decisions), "decision"), Count(len(status.Alerts), "alert"))
	p.stations(status)
	p.ladder(status.Decisions)
	p.alerts(status.Alerts)
	return p.String()
}

// needs words the inbox by item and cause, and what is about no item as the inbox does.
func (p *page) needs(status Status) {
	if len(status.Inbox) == 0 {
		p.section("Nothing waits for a person.")
		return
	}
	var wide, narrow page
	shown := map[string]bool{}
	for _, order := range slices.Concat(status.Orders, status.EndedOrders) {
		shown[order.ID] = true
		narrow.causes(order)
	}
	for _, entry := range status.Inbox {
		aboutItems := entry.Card != nil || entry.Kind == client.InboxKindMergeConflict
		if !aboutItems || entry.WorkOrder == nil || !shown[entry.WorkOrder.ID] {
			wide.linef("  %s\t%s", words(entry.Kind), detail(entry.Summary))
		}
	}
	rows := slices.Concat(wide.lines, narrow.lines)
	p.section("Waiting for a person: %d. See `andon inbox`.", len(status.Inbox))
	if p.lines = append(p.lines, rows[:min(len(rows), needRows)]...); len(rows) > needRows {
		p.linef("  and %d more", len(rows)-needRows)
	}
}

// causes adds a line for each reason why items of an order are in the inbox.
func (p *page) causes(order Order) {
	blocks := order.blocks()
	started := slices.DeleteFunc(order.in(client.ItemStateNeedsPerson), func(item client.ItemReport) bool { return item.Card == nil })
	for _, alike := range byCause(started) {
		first := alike[0]
		if len(alike) > 1 {
			p.linef("  %s\t%s: %s", Count(len(alike), "item"), someKeys(keysOf(alike)), detail(first.Gist))
		} else if blocked := len(blocks[first.Key]); blocked > 0 {
			p.linef("  %s\t%s, which blocks %d more: %s", first.Key, quoted(first.Title), blocked, detail(first.Gist))
		} else {
			p.linef("  %s\t%s: %s", first.Key, quoted(first.Title), detail(first.Gist))
		}
	}
}

func (p *page) glance(order Order) {
	p.section("%s  %s  %s", order.ID, order.Status, quoted(order.Goal))
	p.figures(order)
	for _, state := range []client.ItemState{client.ItemStateDropped, client.ItemStateBlocked, client.ItemStateWorking, client.ItemStateDone} {
		p.field(words(state), someKeys(keysOf(order.in(state))))
	}
	label := "next"
	for _, command := range append([]string{"order show " + order.ID}, order.nextCommands()...) {
		if command != "inbox" { // That stands above.
			p.field(label, "andon "+command)
			label = ""
		}
	}
}

// factory says whether its work can go on.
func (p *page) factory(factory client.Factory, workers []Worker) {
	present := map[string]int{}
	var last *Worker
	for _, worker := range workers {
		switch {
		case worker.Factory != factory.Name:
		case worker.Present:
			present["on "+worker.Queue]++
		case last == nil || worker.LastSeenAt.After(last.LastSeenAt):
			last = &worker
		}
	}
	name, staff := fmt.Sprintf("Factory %s, version %d", factory.Name, factory.Version), "Workers seen lately: "+byFrequency(present)+"."
	if factory.Paused {
		name += ", is paused"
	}
	if len(present) == 0 {
		if staff = "No worker is there."; last != nil {
			staff += " The last was seen at " + stamp(last.LastSeenAt) + "."
		}
	}
	p.linef("%s. %s", name, staff)
}

func (p *page) alerts(alerts []client.ScanAlert) {
	if len(alerts) > 0 {
		p.section("Alerts")
	}
	for _, alert := range latest(p, alerts, "alert") {
		p.linef("  %s\t%s\t%s", alert.ID, subject(alert.Card, alert.WorkOrder), alertState(alert))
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
