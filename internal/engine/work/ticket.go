package work

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/erase/columns"
	"github.com/andon/andon/internal/storage/store"
)

// A ticket is an item's name across the orders of its factory. Whoever orders one says how often it
// has been ordered already, so of two who looked at the same time, one is refused and looks again.

const (
	maxTicketLength = 2 * MaxKeyLength
	// maxBuiltOn keeps the statement that finds those items under both databases' caps on parameters.
	maxBuiltOn = 5000
)

// WithTickets narrows a query to the items of a factory that have one of these tickets, and runs it.
// An item that has been erased is found by its ticket's stand-in, and returned with the name that was asked for.
func WithTickets(ctx context.Context, query *ent.ItemQuery, factory string, names []string) ([]*ent.Item, error) {
	asked := map[string]string{}
	for _, name := range names {
		asked[name], asked[columns.StandIn(factory, name)] = name, name
	}
	items, err := query.Where(entitem.Factory(factory), store.NotEmpty(entitem.FieldTicket), entitem.TicketIn(slices.Sorted(maps.Keys(asked))...)).All(ctx)
	for _, item := range items {
		item.Ticket = asked[item.Ticket]
	}
	return items, err
}

func (r OrderRequest) tickets() []string {
	return pluck(r.Items, func(item ItemSpec) string { return item.Ticket })
}

// lockTickets has a factory's orders of tickets take turns.
func lockTickets(ctx context.Context, tx *store.Tx, request OrderRequest) error {
	if len(request.tickets()) == 0 {
		return nil
	}
	return tx.LockName(ctx, "tickets/"+request.Factory)
}

// checkAgainstEarlier refuses an order that is wrong about the factory's earlier ones.
func checkAgainstEarlier(ctx context.Context, tx *store.Tx, request OrderRequest) error {
	unmet, err := foundationFaults(ctx, tx, request)
	if err != nil {
		return err
	}
	if err := fault.Invalid("the order", slices.Concat(ticketFaults(request.Items), unmet)); err != nil || len(request.tickets()) == 0 {
		return err
	}
	earlier, err := WithTickets(ctx, tx.Item.Query().Select(entitem.FieldTicket).ItemQuery, request.Factory, request.tickets())
	if err != nil {
		return err
	}
	times := map[string]int{}
	for _, item := range earlier {
		times[item.Ticket]++
	}
	for _, item := range request.Items {
		if times[item.Ticket] != item.TimesOrdered {
			return fault.New(fault.Conflict, "timesOrdered is %d for the ticket %.80q, not %d; see Factory.tickets for its items",
				times[item.Ticket], item.Ticket, item.TimesOrdered)
		}
	}
	return nil
}

func ticketFaults(items []ItemSpec) (faults []fault.Fault) {
	taken := map[string]bool{}
	for i, item := range items {
		path := fmt.Sprintf("items[%d].ticket", i)
		switch {
		case len(item.Ticket) > maxTicketLength || strings.ContainsFunc(item.Ticket, unicode.IsControl):
			faults = append(faults, fault.Fault{Path: path, Message: fmt.Sprintf("must be one line of at most %d bytes", maxTicketLength)})
		case columns.IsStandIn(item.Ticket):
			faults = append(faults, fault.Fault{Path: path, Message: "is what erasure left of a ticket's name; give the name itself"})
		case taken[item.Ticket]:
			faults = append(faults, fault.Fault{Path: path, Message: fmt.Sprintf("%.80q is already the ticket of another item", item.Ticket)})
		}
		taken[item.Ticket] = item.Ticket != ""
	}
	return faults
}

// foundationFaults names what the items would build on that is not met. What is met stays so, and needs no lock.
func foundationFaults(ctx context.Context, tx *store.Tx, request OrderRequest) (faults []fault.Fault, _ error) {
	var ids []string
	for _, item := range request.Items {
		ids = append(ids, item.BuildsOn...)
	}
	if ids = distinct(ids); len(ids) == 0 {
		return nil, nil
	} else if len(ids) > maxBuiltOn {
		return nil, fault.New(fault.LimitExceeded, "the order builds on %d items and the limit is %d; split it", len(ids), maxBuiltOn)
	}
	met, err := tx.Item.Query().Where(entitem.IDIn(ids...), entitem.Factory(request.Factory), entitem.Met(true)).Order(ent.Asc(entitem.FieldID)).IDs(ctx)
	for i, item := range request.Items {
		for j, id := range item.BuildsOn {
			if _, found := slices.BinarySearch(met, id); !found {
				faults = append(faults, fault.Fault{
					Path: fmt.Sprintf("items[%d].buildsOn[%d]", i, j), Message: fmt.Sprintf("%s has no item %.80q that is met", request.Factory, id),
				})
			}
		}
	}
	return faults, err
}
