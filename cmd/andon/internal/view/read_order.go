package view

import (
	"context"
	"slices"
	"time"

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

// Status is the work that goes on now, and what happened since a time.
type Status struct {
	Since     time.Time        `json:"since"`
	Factories []client.Factory `json:"factories"`
	// AllPause is nil unless everything is paused. Budgets are those of the factories that have caps.
	AllPause *client.AllPause       `json:"allPause"`
	Budgets  []client.FactoryBudget `json:"budgets"`
	Workers  []Worker               `json:"workers"`
	// Orders are those that are open or paused, however old.
	Orders []Order `json:"orders"`
	// EndedOrders were completed or cancelled since then.
	EndedOrders []Order             `json:"endedOrders"`
	Stations    []Station           `json:"stations"`
	Decisions   []client.Decision   `json:"decisions"`
	Alerts      []client.ScanAlert  `json:"alerts"`
	Inbox       []client.InboxEntry `json:"inbox"`
}

// ReadOrder returns one order in full.
func ReadOrder(ctx context.Context, api *client.Client, id string) (Order, error) {
	order, err := api.WorkOrder(ctx, id)
	if err != nil {
		return Order{}, err
	}
	return expand(ctx, api, order)
}

func expand(ctx context.Context, api *client.Client, row client.WorkOrder) (order Order, err error) {
	order = Order{WorkOrder: row, LiveCards: []client.Card{}, Holds: []client.Hold{}}
	if order.OrderReport, err = api.OrderReport(ctx, row.ID); err != nil {
		return order, err
	}
	if order.Items, err = client.Collect(api.ItemReports(ctx, row.ID)); err != nil || row.EndedAt != nil {
		return order, err
	}
	live := slices.DeleteFunc(client.CardStatusValues(), func(status client.CardStatus) bool {
		return status == client.CardStatusDone || status == client.CardStatusDropped
	})
	if order.LiveCards, err = client.Collect(api.Cards(ctx, client.CardFilter{WorkOrderID: row.ID, Status: live})); err != nil {
		return order, err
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

// BackToLastOrder moves a time back to when the newest order was placed, if that order ended before it.
// Friday night's work is then still there on Monday.
func BackToLastOrder(ctx context.Context, api *client.Client, factory string, since time.Time) (time.Time, error) {
	last, err := api.LatestWorkOrder(ctx, client.WorkOrderFilter{Factory: factory})
	if last != nil && last.EndedAt != nil && last.EndedAt.Before(since) {
		return last.CreatedAt, err
	}
	return since, err
}

// ReadStatus covers one factory or, given no name, all of them.
func ReadStatus(ctx context.Context, api *client.Client, factory string, since time.Time) (Status, error) {
	status := Status{Since: since}
	var err error
	if status.Factories, err = readFactories(ctx, api, factory); err != nil {
		return status, err
	}
	if status.AllPause, err = api.AllPause(ctx); err != nil {
		return status, err
	}
	if status.Budgets, err = readBudgets(ctx, api, status.Factories); err != nil {
		return status, err
	}
	if status.Workers, err = ReadWorkers(ctx, api, factory); err != nil {
		return status, err
	}
	going := []client.WorkOrderStatus{client.WorkOrderStatusOpen, client.WorkOrderStatusPaused}
	if status.Orders, err = readOrders(ctx, api, client.WorkOrderFilter{Factory: factory, Status: going}); err != nil {
		return status, err
	}
	if status.EndedOrders, err = readOrders(ctx, api, client.WorkOrderFilter{Factory: factory, EndedSince: since}); err != nil {
		return status, err
	}
	if status.Stations, err = readStations(ctx, api, slices.Concat(status.EndedOrders, status.Orders), since); err != nil {
		return status, err
	}
	if status.Decisions, err = client.Collect(api.Decisions(ctx, client.DecisionFilter{Factory: factory, Since: since})); err != nil {
		return status, err
	}
	if status.Alerts, err = client.Collect(api.ScanAlerts(ctx, client.ScanAlertFilter{Factory: factory, Since: since})); err != nil {
		return status, err
	}
	status.Inbox, err = client.Collect(api.Inbox(ctx, client.InboxFilter{Factory: factory}))
	return status, err
}

func readOrders(ctx context.Context, api *client.Client, filter client.WorkOrderFilter) ([]Order, error) {
	orders := []Order{}
	for order, err := range api.WorkOrders(ctx, filter) {
		if err != nil {
			return nil, err
		}
		expanded, err := expand(ctx, api, order)
		if err != nil {
			return nil, err
		}
		orders = append(orders, expanded)
	}
	return orders, nil
}
