package tickets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

// All stands in [Options.Again] for every ticket that is not closed.
const All = "all"

// maxSuggestions bounds the search for near keys, which costs faults times keys.
const maxSuggestions = 20

// Fate is what became of a ticket.
type Fate string

// The fates of a ticket.
const (
	Ordered       Fate = "ORDERED"
	OrderedBefore Fate = "ORDERED_BEFORE"
	Closed        Fate = "CLOSED"
	// HeldBack is for a ticket that depends on unfinished work of an earlier order, since an item waits only within its own.
	HeldBack Fate = "HELD_BACK"
)

// Outcome is the fate of one ticket.
type Outcome struct {
	Key  string `json:"key"`
	Fate Fate   `json:"fate"`
	// Earlier is the item that it was ordered as before or, if it is held back, that it waits for.
	Earlier *client.TicketItem `json:"earlier,omitempty"`
}

// plan decides what becomes of a file's tickets. It does no I/O. Its maps go by folded key.
type plan struct {
	Options
	tickets     map[string]Ticket
	history     map[string][]client.TicketItem // by the ticket's name
	again, done map[string]bool

	outcomes map[string]Outcome
	items    map[string]client.WorkOrderItemInput
	notes    []string
	faults   []fault.Fault
}

func newPlan(file File, options Options, history []client.TicketItem) *plan {
	p := &plan{
		Options: options, tickets: map[string]Ticket{}, history: map[string][]client.TicketItem{}, again: keySet(options.Again), done: keySet(options.Done),
		outcomes: map[string]Outcome{}, items: map[string]client.WorkOrderItemInput{},
	}
	for _, item := range history {
		p.history[item.Ticket] = append(p.history[item.Ticket], item)
	}
	for _, ticket := range file.Tickets {
		p.tickets[fold(ticket.Key)] = ticket
	}
	for _, ticket := range file.Tickets {
		p.decide(ticket)
	}
	p.checkTitles(file.Tickets)
	for _, key := range slices.Sorted(maps.Keys(p.again)) {
		if _, known := p.tickets[key]; !known && key != All {
			p.faults = append(p.faults, fault.Fault{Path: "--again", Message: fmt.Sprintf("the file has no ticket %.80q%s", key, p.suggest(key))})
		}
	}
	return p
}

func keySet(keys []string) map[string]bool {
	set := map[string]bool{}
	for _, key := range keys {
		set[fold(keyOf(key))] = true
	}
	return set
}

// earlier returns the latest item that was ordered under a key. An order that was cancelled has given back what it did not finish.
func (p *plan) earlier(key string) *client.TicketItem {
	for _, item := range slices.Backward(p.history[p.nameOf(key)]) {
		if item.State != client.ItemStateCancelled {
			return &item
		}
	}
	return nil
}

func (p *plan) decide(ticket Ticket) Outcome {
	key := fold(ticket.Key)
	if outcome, decided := p.outcomes[key]; decided {
		return outcome
	}
	outcome, earlier := Outcome{Key: ticket.Key, Fate: Ordered}, p.earlier(key)
	switch {
	case p.done[key] || (ticket.Closed && !p.again[key]):
		outcome.Fate = Closed
	case earlier != nil && !p.again[key] && !p.again[All]:
		outcome.Fate, outcome.Earlier = OrderedBefore, earlier
	default:
		p.outcomes[key] = outcome // A cycle ends here, and the server names it.
		if outcome.Earlier = p.makeItem(ticket); outcome.Earlier != nil {
			outcome.Fate = HeldBack
		}
	}
	p.outcomes[key] = outcome
	return outcome
}

// makeItem accounts for each of a ticket's dependencies. It returns an earlier order's item if the ticket must wait for one.
func (p *plan) makeItem(ticket Ticket) (awaited *client.TicketItem) {
	name := p.nameOf(ticket.Key)
	item := client.WorkOrderItemInput{
		Key: ticket.Key, Title: ticket.Title, Intake: p.Intake, Input: ticket.Input, Ticket: name, TimesOrdered: len(p.history[name]),
	}
	seen := map[string]bool{}
	for _, link := range ticket.DependsOn {
		key := fold(link.Key)
		if seen[key] {
			continue
		}
		seen[key] = true
		var outcome Outcome
		earlier := p.earlier(key)
		if dependency, inFile := p.tickets[key]; inFile {
			outcome = p.decide(dependency)
		} else if earlier == nil {
			earlier = p.earlier(keyFromTitle(link.Key))
		}
		switch {
		case outcome.Fate == Ordered:
			item.DependsOn = append(item.DependsOn, outcome.Key)
		case outcome.Fate == HeldBack:
			awaited = outcome.Earlier
		case earlier != nil && earlier.State == client.ItemStateDone:
			item.BuildsOn = append(item.BuildsOn, earlier.ID)
		case outcome.Fate == Closed || link.Closed || p.done[key]:
			p.notes = append(p.notes, fmt.Sprintf("%s does not wait for %s, which is closed.", ticket.Key, link.Key))
		case earlier != nil:
			awaited = earlier
		default:
			p.faults = append(p.faults, ticket.fault("depends on %.80q, which is neither in the file nor in an earlier order (pass it to --done if it is done)%s",
				link.Key, p.suggest(link.Key)))
		}
	}
	p.items[fold(ticket.Key)] = item
	return awaited
}

// suggest offers a near key, but not a list of them all. Among numbers, one is as near as another.
func (p *plan) suggest(key string) string {
	if len(p.faults) >= maxSuggestions || strings.ContainsAny(key, "0123456789") {
		return ""
	}
	if advice := document.Suggest(fold(key), slices.Sorted(maps.Keys(p.tickets))); strings.HasSuffix(advice, "?") {
		return advice
	}
	return ""
}

// checkTitles keeps another backlog that reuses keys such as 1, 2 and 3 from passing for one that was ordered.
func (p *plan) checkTitles(tickets []Ticket) {
	var before int
	var retitled []Ticket
	for _, ticket := range tickets {
		if outcome := p.outcomes[fold(ticket.Key)]; outcome.Fate == OrderedBefore {
			if before++; !sameTitle(ticket.Title, outcome.Earlier.Title) {
				retitled = append(retitled, ticket)
			}
		}
	}
	if 2*len(retitled) > before {
		first := retitled[0]
		p.faults = append(p.faults, first.fault("%s was ordered before as %.80q, and %d of the %d keys that were ordered before now have another title. "+
			"If this is another backlog, name it with --backlog; if not, pass those keys to --again or --done",
			first.Key, p.earlier(first.Key).Title, len(retitled), before))
		return
	}
	for _, ticket := range retitled {
		p.notes = append(p.notes, fmt.Sprintf("%s was ordered before under another title: %.80q.", ticket.Key, p.earlier(ticket.Key).Title))
	}
}
