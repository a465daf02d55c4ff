package client

import (
	"context"
	"iter"
	"slices"
)

// maxTicketNames is the most that one request may ask for.
const maxTicketNames = 1000

// OrderReport sums up where an order's items stand, and what they took.
func (c *Client) OrderReport(ctx context.Context, id string) (OrderReport, error) {
	reply, err := getOrderReport(ctx, c.api, id)
	return found(reply.WorkOrder, err, "work order", id)
}

// ItemReports lists an order's items, each with where it stands and what it took.
func (c *Client) ItemReports(ctx context.Context, id string) iter.Seq2[ItemReport, error] {
	return longPages(func(first int, after string) ([]ItemReport, pagePlace, error) {
		reply, err := listItemReports(ctx, c.api, id, first, after)
		owner, err := found(reply.WorkOrder, err, "work order", id)
		return owner.Items.Nodes, owner.Items.PageInfo, err
	})
}

// LatestWorkOrder returns the newest order that matches, or nil if none does.
func (c *Client) LatestWorkOrder(ctx context.Context, filter WorkOrderFilter) (*WorkOrder, error) {
	reply, err := getLatestOrder(ctx, c.api, filter)
	if err != nil || len(reply.WorkOrders.Nodes) == 0 {
		return nil, err
	}
	return &reply.WorkOrders.Nodes[0], nil
}

// Tickets returns a factory's items that were ordered as these tickets. Those of one ticket come oldest first.
func (c *Client) Tickets(ctx context.Context, factory string, names ...string) (items []TicketItem, _ error) {
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), maxTicketNames) {
		reply, err := getTickets(ctx, c.api, factory, some)
		owner, err := found(reply.Factory, err, "factory", factory)
		if err != nil {
			return nil, err
		}
		items = append(items, owner.Tickets...)
	}
	return items, nil
}
