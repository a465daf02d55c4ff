package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/client"
)

// The status is for a glance. These cap what needs a person, the open orders, and each of its other lists.
const (
	needRows   = 10
	openOrders = 10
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
	p.orders(status.Orders, status.unread.orders, "earlier open order")
	shown := status.EndedOrders[max(0, len(status.EndedOrders)-statusRows):]
	p.orders(shown, status.ordersEnded-len(shown), "earlier ended order")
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
		Count(status.ordersEnded, "order"), Count(status.decisionCount(), "decision"), Count(len(status.Alerts)+status.unread.alerts, "alert"))
	p.stations(status)
	p.ladder(status)
	p.alerts(status.Alerts, status.unread.alerts)
	return p.String()
}

func (p *page) orders(shown []Order, earlier int, noun string) {
	if earlier > 0 {
		p.section("Not shown: %s. See `andon order list`.", Count(earlier, noun))
	}
	for _, order := range shown {
		p.glance(order)
	}
}

// needs words the inbox by item and cause, and what is about no item as the inbox does.
func (p *page) needs(status Status) {
	if len(status.Inbox) == 0 {
		p.section("Nothing waits for a person.")
		return
	}
	var wide, narrow, elsewhere page
	shown := map[string]bool{}
	for _, order := range slices.Concat(status.Orders, status.EndedOrders) {
		shown[order.ID] = true
		narrow.causes(order)
	}
	for _, entry := range status.Inbox {
		switch {
		case entry.Card == nil && entry.Kind != client.InboxKindMergeConflict:
			wide.linef("  %s\t%s", words(entry.Kind), detail(entry.Summary))
		case entry.WorkOrder == nil || !shown[entry.WorkOrder.ID]:
			elsewhere.linef("  %s\t%s", words(entry.Kind), detail(entry.Summary))
		}
	}
	rows := slices.Concat(wide.lines, narrow.lines, elsewhere.lines)
	p.section("Waiting for a person: %d. See `andon inbox`.", len(status.Inbox)+status.unread.inbox)
	p.lines = append(p.lines, rows[:min(len(rows), needRows)]...)
	switch more := len(rows) - needRows; {
	case more > 0 && status.unread.inbox > 0:
		p.linef("  and more")
	case more > 0:
		p.linef("  and %d more", more)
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

func (p *page) alerts(alerts []client.ScanAlert, unread int) {
	if len(alerts) > 0 {
		p.section("Alerts")
	}
	shown := alerts[max(0, len(alerts)-statusRows):]
	p.earlier(unread+len(alerts)-len(shown), "alert")
	for _, alert := range shown {
		p.linef("  %s\t%s\t%s", alert.ID, subject(alert.Card, alert.WorkOrder), alertState(alert))
	}
}

// earlier says how many rows a table leaves out.
func (p *page) earlier(count int, noun string) {
	if count > 0 {
		p.linef("  (%s)\t\t", Count(count, "earlier "+noun))
	}
}

func alertState(alert client.ScanAlert) string {
	if alert.ResolvedAt != nil {
		return words(alert.Kind) + ", resolved"
	}
	return words(alert.Kind) + ", open"
}
