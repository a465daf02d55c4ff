package view

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
)

// longOrder is how much earlier an order may have been placed and still be found to have
// ended in a period. Orders can be listed only by when they were placed.
const longOrder = 7 * 24 * time.Hour

// Order is a work order with its items and the cards that are still live.
type Order struct {
	client.WorkOrder
	Items     []client.WorkOrderItem `json:"items"`
	LiveCards []client.Card          `json:"liveCards"`
}

// Status is the work that goes on now, and what happened since a time.
type Status struct {
	Since     time.Time        `json:"since"`
	Factories []client.Factory `json:"factories"`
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

func expand(ctx context.Context, api *client.Client, order client.WorkOrder) (Order, error) {
	items, err := client.Collect(api.WorkOrderItems(ctx, order.ID))
	if err != nil {
		return Order{}, err
	}
	live := slices.DeleteFunc(client.CardStatusValues(), func(status client.CardStatus) bool {
		return status == client.CardStatusDone || status == client.CardStatusDropped
	})
	cards, err := client.Collect(api.Cards(ctx, client.CardFilter{WorkOrderID: order.ID, Status: live}))
	return Order{WorkOrder: order, Items: items, LiveCards: cards}, err
}

// ReadStatus covers one factory or, given no name, all of them.
func ReadStatus(ctx context.Context, api *client.Client, factory string, since time.Time) (Status, error) {
	status := Status{Since: since}
	var err error
	if status.Factories, err = readFactories(ctx, api, factory); err != nil {
		return status, err
	}
	going := []client.WorkOrderStatus{client.WorkOrderStatusOpen, client.WorkOrderStatusPaused}
	if status.Orders, err = readOrders(ctx, api, client.WorkOrderFilter{Factory: factory, Status: going}, since); err != nil {
		return status, err
	}
	ended := []client.WorkOrderStatus{client.WorkOrderStatusCompleted, client.WorkOrderStatusCancelled}
	if status.EndedOrders, err = readOrders(ctx, api, client.WorkOrderFilter{Factory: factory, Status: ended, Since: since.Add(-longOrder)}, since); err != nil {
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

// readOrders leaves out those that ended before since.
func readOrders(ctx context.Context, api *client.Client, filter client.WorkOrderFilter, since time.Time) ([]Order, error) {
	orders := []Order{}
	for order, err := range api.WorkOrders(ctx, filter) {
		if err != nil {
			return nil, err
		}
		if order.EndedAt != nil && order.EndedAt.Before(since) {
			continue
		}
		expanded, err := expand(ctx, api, order)
		if err != nil {
			return nil, err
		}
		orders = append(orders, expanded)
	}
	return orders, nil
}

func readFactories(ctx context.Context, api *client.Client, name string) ([]client.Factory, error) {
	if name == "" {
		return client.Collect(api.Factories(ctx))
	}
	factory, err := api.Factory(ctx, name)
	return []client.Factory{{
		ID: factory.ID, Name: factory.Name, Version: factory.Version, Paused: factory.Paused, CreatedAt: factory.CreatedAt,
	}}, err
}

// Run is a run with each step that its agent took and each input that a model was given.
type Run struct {
	client.Run
	Attempts       []client.Attempt       `json:"attempts"`
	PreparedInputs []client.PreparedInput `json:"preparedInputs"`
}

// ReadRun returns one run in full. A run credential may not read the steps and inputs, and gets nil for both.
func ReadRun(ctx context.Context, api *client.Client, id string) (run Run, err error) {
	if run.Run, err = api.Run(ctx, id); err != nil {
		return run, err
	}
	switch run.Attempts, err = client.Collect(api.Attempts(ctx, id)); {
	case client.CodeOf(err) == client.CodeForbidden:
		return run, nil
	case err != nil:
		return run, err
	}
	run.PreparedInputs, err = api.PreparedInputs(ctx, id)
	return run, err
}

// ProposedItems returns the IDs of an order's proposed items with these keys or, given none, of all.
func ProposedItems(ctx context.Context, api *client.Client, orderID string, keys []string) ([]string, error) {
	var proposed, ids []string
	for item, err := range api.WorkOrderItems(ctx, orderID) {
		if err != nil {
			return nil, err
		}
		if item.Status != client.WorkOrderItemStatusProposed {
			continue
		}
		proposed = append(proposed, item.Key)
		if len(keys) == 0 || slices.Contains(keys, item.Key) {
			ids = append(ids, item.ID)
		}
	}
	if len(proposed) == 0 {
		return nil, fmt.Errorf("%s has no proposed items", orderID)
	}
	for _, key := range keys {
		if !slices.Contains(proposed, key) {
			return nil, fmt.Errorf("no proposed item has the key %q%s", key, document.Suggest(key, proposed))
		}
	}
	return ids, nil
}
