package client

import (
	"context"
	"time"
)

// Tail is the end of a list.
type Tail[T any] struct {
	// Nodes are in the list's own order, the oldest first.
	Nodes []T
	// Earlier counts those that come before them.
	Earlier int
}

func tail[T any](nodes []T, total int) Tail[T] {
	return Tail[T]{Nodes: nodes, Earlier: max(0, total-len(nodes))}
}

// FactoryActivity sums up what a factory has done since a time.
func (c *Client) FactoryActivity(ctx context.Context, factory string, since time.Time) (FactoryActivity, error) {
	reply, err := getActivity(ctx, c.api, factory, since)
	owner, err := found(reply.Factory, err, "factory", factory)
	return owner.Activity, err
}

// LastAttempts returns the last n of a run's attempts.
func (c *Client) LastAttempts(ctx context.Context, runID string, n int) (Tail[Attempt], error) {
	reply, err := lastAttempts(ctx, c.api, runID, n)
	run, err := found(reply.Run, err, "run", runID)
	return tail(run.Attempts.Nodes, run.Attempts.TotalCount), err
}

// LastWorkOrders returns the last n of the orders that match.
func (c *Client) LastWorkOrders(ctx context.Context, filter WorkOrderFilter, n int) (Tail[WorkOrder], error) {
	reply, err := lastOrders(ctx, c.api, filter, n)
	return tail(reply.WorkOrders.Nodes, reply.WorkOrders.TotalCount), err
}

// LastDecisions returns the last n of the decisions that match.
func (c *Client) LastDecisions(ctx context.Context, filter DecisionFilter, n int) (Tail[Decision], error) {
	reply, err := lastDecisions(ctx, c.api, filter, n)
	return tail(reply.Decisions.Nodes, reply.Decisions.TotalCount), err
}

// LastScanAlerts returns the last n of the alerts that match.
func (c *Client) LastScanAlerts(ctx context.Context, filter ScanAlertFilter, n int) (Tail[ScanAlert], error) {
	reply, err := lastAlerts(ctx, c.api, filter, n)
	return tail(reply.ScanAlerts.Nodes, reply.ScanAlerts.TotalCount), err
}

// CountInbox returns how many inbox entries match.
func (c *Client) CountInbox(ctx context.Context, filter InboxFilter) (int, error) {
	reply, err := countInbox(ctx, c.api, filter)
	return reply.Inbox.TotalCount, err
}
