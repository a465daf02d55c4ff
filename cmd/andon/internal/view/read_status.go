package view

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

// A brief status reads this many inbox entries and decisions, which is enough to fill its rows.
const (
	briefInbox     = 50
	briefDecisions = 25
)

// Status is the work that goes on now, and what happened since a time. A brief one holds only a part of each long list.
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

	// ordersEnded and rungs count the whole period's orders and decisions, and unread what is missing from the other lists.
	ordersEnded int
	rungs       map[client.Tier]int
	unread      struct{ orders, alerts, inbox int }
}

func (status Status) decisionCount() (count int) {
	for _, decisions := range status.rungs {
		count += decisions
	}
	return count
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
func ReadStatus(ctx context.Context, api *client.Client, factory string, since time.Time, extent Extent) (Status, error) {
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
	lastEnded, err := status.readActivity(ctx, api)
	if err != nil {
		return status, err
	}
	if extent == Whole {
		err = status.readWholeLists(ctx, api, factory)
	} else {
		err = status.readBriefLists(ctx, api, factory, lastEnded)
	}
	return status, err
}

// readActivity takes the server's sums for each factory. It returns the few orders that ended last.
func (status *Status) readActivity(ctx context.Context, api *client.Client) (ended []client.WorkOrder, _ error) {
	status.Stations, status.rungs = []Station{}, map[client.Tier]int{}
	for _, factory := range status.Factories {
		activity, err := api.FactoryActivity(ctx, factory.Name, status.Since)
		if err != nil {
			return nil, err
		}
		status.ordersEnded += activity.OrdersEnded
		ended = append(ended, activity.LastEndedOrders...)
		for _, station := range activity.Stations {
			status.Stations = append(status.Stations, stationOf(factory.Name, station))
		}
		for _, rung := range activity.Decisions {
			status.rungs[rung.Tier] += rung.Decisions
		}
	}
	slices.SortStableFunc(ended, func(a, b client.WorkOrder) int { return a.EndedAt.Compare(*b.EndedAt) })
	return ended[max(0, len(ended)-statusRows):], nil
}

func goingIn(factory string) client.WorkOrderFilter {
	return client.WorkOrderFilter{Factory: factory, Status: []client.WorkOrderStatus{client.WorkOrderStatusOpen, client.WorkOrderStatusPaused}}
}

func (status *Status) readWholeLists(ctx context.Context, api *client.Client, factory string) (err error) {
	if status.Orders, err = readOrders(ctx, api, goingIn(factory)); err != nil {
		return err
	}
	if status.EndedOrders, err = readOrders(ctx, api, client.WorkOrderFilter{Factory: factory, EndedSince: status.Since}); err != nil {
		return err
	}
	if status.Decisions, err = client.Collect(api.Decisions(ctx, client.DecisionFilter{Factory: factory, Since: status.Since})); err != nil {
		return err
	}
	if status.Alerts, err = client.Collect(api.ScanAlerts(ctx, client.ScanAlertFilter{Factory: factory, Since: status.Since})); err != nil {
		return err
	}
	status.Inbox, err = client.Collect(api.Inbox(ctx, client.InboxFilter{Factory: factory}))
	return err
}

func (status *Status) readBriefLists(ctx context.Context, api *client.Client, factory string, lastEnded []client.WorkOrder) error {
	going, err := api.LastWorkOrders(ctx, goingIn(factory), openOrders)
	if err != nil {
		return err
	}
	if status.Orders, err = expandAll(ctx, api, going.Nodes, Brief); err != nil {
		return err
	}
	if status.EndedOrders, err = expandAll(ctx, api, lastEnded, Brief); err != nil {
		return err
	}
	if status.Decisions, err = readLastDecisions(ctx, api, client.DecisionFilter{Factory: factory, Since: status.Since}); err != nil {
		return err
	}
	alerts, err := api.LastScanAlerts(ctx, client.ScanAlertFilter{Factory: factory, Since: status.Since}, statusRows)
	if err != nil {
		return err
	}
	status.Alerts, status.unread.alerts, status.unread.orders = alerts.Nodes, alerts.Earlier, going.Earlier
	return status.readBriefInbox(ctx, api, client.InboxFilter{Factory: factory})
}

// readLastDecisions returns all the decisions on each of the pieces that got stuck last.
func readLastDecisions(ctx context.Context, api *client.Client, filter client.DecisionFilter) (decisions []client.Decision, _ error) {
	last, err := api.LastDecisions(ctx, filter, briefDecisions)
	if err != nil || last.Earlier == 0 {
		return last.Nodes, err
	}
	for _, piece := range lastPieces(last.Nodes) {
		first := piece[0]
		if first.RootCard != nil { // Its trouble may have begun before those that were read.
			filter.RootCardID, filter.WorkOrderID = first.RootCard.ID, first.WorkOrder.ID
			if piece, err = client.Collect(api.Decisions(ctx, filter)); err != nil {
				return nil, err
			}
		}
		decisions = append(decisions, piece...)
	}
	return decisions, nil
}

// readBriefInbox reads the start of the inbox. It adds what holds up a whole order, queue or factory, wherever that stands.
func (status *Status) readBriefInbox(ctx context.Context, api *client.Client, filter client.InboxFilter) (err error) {
	if status.Inbox, err = take(api.Inbox(ctx, filter), briefInbox); err != nil || len(status.Inbox) < briefInbox {
		return err
	}
	total, err := api.CountInbox(ctx, filter)
	if err != nil {
		return err
	}
	filter.Kind = []client.InboxKind{client.InboxKindCapReached, client.InboxKindHeldQueue, client.InboxKindWorkOrder, client.InboxKindProposedItems}
	wide, err := take(api.Inbox(ctx, filter), needRows)
	for _, entry := range wide {
		if !slices.ContainsFunc(status.Inbox, func(read client.InboxEntry) bool { return read.ID == entry.ID }) {
			status.Inbox = append(status.Inbox, entry)
		}
	}
	status.unread.inbox = max(0, total-len(status.Inbox))
	return err
}

// take reads no more of a list than its first n.
func take[T any](list iter.Seq2[T, error], n int) (first []T, _ error) {
	for node, err := range list {
		if err != nil {
			return nil, err
		}
		if first = append(first, node); len(first) == n {
			break
		}
	}
	return first, nil
}

func readOrders(ctx context.Context, api *client.Client, filter client.WorkOrderFilter) ([]Order, error) {
	rows, err := client.Collect(api.WorkOrders(ctx, filter))
	if err != nil {
		return nil, err
	}
	return expandAll(ctx, api, rows, Whole)
}

func expandAll(ctx context.Context, api *client.Client, rows []client.WorkOrder, extent Extent) (orders []Order, err error) {
	orders = make([]Order, len(rows))
	for i, row := range rows {
		if orders[i], err = expand(ctx, api, row, extent); err != nil {
			return nil, err
		}
	}
	return orders, nil
}
