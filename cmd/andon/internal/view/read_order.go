package view

import (
	"context"
	"slices"

	"github.com/andon/andon/client"
)

// Order is a work order with its figures, its items and the cards that are still live.
type Order struct {
	client.WorkOrder
	client.OrderReport
	Items     []client.ItemReport `json:"items"`
	LiveCards []client.Card       `json:"liveCards"`
	// Holds are those on its factory's queues, while it has cards that wait for a worker.
	Holds []client.Hold `json:"holds"`
}

// ReadOrder returns one order in full.
func ReadOrder(ctx context.Context, api *client.Client, id string) (Order, error) {
	order, err := api.WorkOrder(ctx, id)
	if err != nil {
		return Order{}, err
	}
	return expand(ctx, api, order, Whole)
}

// expand leaves the live cards out of a brief order.
func expand(ctx context.Context, api *client.Client, row client.WorkOrder, extent Extent) (order Order, err error) {
	order = Order{WorkOrder: row, LiveCards: []client.Card{}, Holds: []client.Hold{}}
	if order.OrderReport, err = api.OrderReport(ctx, row.ID); err != nil {
		return order, err
	}
	if order.Items, err = client.Collect(api.ItemReports(ctx, row.ID)); err != nil || row.EndedAt != nil {
		return order, err
	}
	if extent == Whole {
		live := slices.DeleteFunc(client.CardStatusValues(), func(status client.CardStatus) bool {
			return status == client.CardStatusDone || status == client.CardStatusDropped
		})
		if order.LiveCards, err = client.Collect(api.Cards(ctx, client.CardFilter{WorkOrderID: row.ID, Status: live})); err != nil {
			return order, err
		}
	}
	if len(order.in(client.ItemStateQueued)) == 0 {
		return order, nil
	}
	queues, err := api.Queues(ctx, row.Factory.Name)
	for _, queue := range queues {
		if queue.Hold != nil {
			order.Holds = append(order.Holds, *queue.Hold)
		}
	}
	return order, err
}
