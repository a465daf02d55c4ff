package view

import (
	"fmt"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/tickets"
)

// maxKeys is how many keys one line lists.
const maxKeys = 12

// Tickets accounts for every ticket of a file.
func Tickets(result tickets.Result) string {
	var p page
	byFate, byOrder, orders := map[tickets.Fate][]string{}, map[string][]string{}, []client.WorkOrderRef{}
	var dropped []string
	for _, ticket := range result.Tickets {
		byFate[ticket.Fate] = append(byFate[ticket.Fate], ticket.Key)
		if ticket.Fate != tickets.OrderedBefore {
			continue
		}
		order := ticket.Earlier.WorkOrder
		if byOrder[order.ID] == nil {
			orders = append(orders, order)
		}
		byOrder[order.ID] = append(byOrder[order.ID], ticket.Key)
		if ticket.Earlier.State == client.ItemStateDropped {
			dropped = append(dropped, ticket.Key)
		}
	}
	if ordered := byFate[tickets.Ordered]; len(ordered) > 0 {
		p.linef("Ordered %d of %s: %s.", len(ordered), Count(len(result.Tickets), "ticket"), someKeys(ordered))
	} else {
		p.linef("Ordered nothing of %s.", Count(len(result.Tickets), "ticket"))
	}
	for _, order := range orders {
		p.linef("%d already in %s, which is %s: %s.", len(byOrder[order.ID]), order.ID, words(order.Status), someKeys(byOrder[order.ID]))
	}
	if len(dropped) > 0 {
		p.linef("Dropped there: %s.", someKeys(dropped))
	}
	if len(orders) > 0 {
		p.linef("To order a ticket again, pass its key to --again.")
	}
	if closed := byFate[tickets.Closed]; len(closed) > 0 {
		p.linef("%d closed: %s.", len(closed), someKeys(closed))
	}
	for _, ticket := range result.Tickets {
		if ticket.Fate == tickets.HeldBack {
			p.linef("%s is held back: it needs %s, which is not done in %s. Send the file again once it is.", ticket.Key, ticket.Earlier.Key, ticket.Earlier.WorkOrder.ID)
		}
	}
	for _, note := range result.Notes {
		p.linef("%s", note)
	}
	return p.String()
}

func someKeys(keys []string) string {
	if more := len(keys) - maxKeys; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(keys[:maxKeys], ", "), more)
	}
	return strings.Join(keys, ", ")
}
