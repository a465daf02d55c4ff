package client

import (
	"context"
	"iter"
	"slices"
	"time"
)

// latestPage is how many nodes are asked for at once when a list is read from its end.
const latestPage = 50

// PermitFilter narrows permits. Its zero value matches all.
type PermitFilter struct {
	Factory     string   `json:"factory,omitzero"`
	WorkOrderID string   `json:"workOrderId,omitzero"`
	Action      string   `json:"action,omitzero"`
	Effect      []Effect `json:"effect,omitzero"`
	// Outcome is [ReceiptStatusUnknown] for those that are unresolved.
	Outcome ReceiptStatus `json:"outcome,omitzero"`
	Since   time.Time     `json:"since,omitzero"`
	Until   time.Time     `json:"until,omitzero"`
}

// Permits lists what agents were permitted to do, oldest first.
func (c *Client) Permits(ctx context.Context, filter PermitFilter) iter.Seq2[Permit, error] {
	return largePages(func(first int, after string) ([]Permit, pagePlace, error) {
		reply, err := listPermits(ctx, c.api, filter, first, after)
		return reply.Permits.Nodes, reply.Permits.PageInfo, err
	})
}

// LatestWorkOrders lists work orders in brief, newest first.
func (c *Client) LatestWorkOrders(ctx context.Context, filter WorkOrderFilter) iter.Seq2[OrderLine, error] {
	return pagesFromEnd(func(before string) ([]OrderLine, earlierPlace, error) {
		reply, err := latestOrders(ctx, c.api, filter, latestPage, before)
		return reply.WorkOrders.Nodes, reply.WorkOrders.PageInfo, err
	})
}

// LatestRuns lists runs in brief, newest first.
func (c *Client) LatestRuns(ctx context.Context, filter RunFilter) iter.Seq2[RunLine, error] {
	return pagesFromEnd(func(before string) ([]RunLine, earlierPlace, error) {
		reply, err := latestRuns(ctx, c.api, filter, latestPage, before)
		return reply.Runs.Nodes, reply.Runs.PageInfo, err
	})
}

// CardItem returns the item that a card's piece of work is for.
func (c *Client) CardItem(ctx context.Context, id string) (WorkOrderItem, error) {
	reply, err := getCardItem(ctx, c.api, id)
	card, err := found(reply.Card, err, "card", id)
	return card.Item, err
}

func pagesFromEnd[T any](fetch func(before string) ([]T, earlierPlace, error)) iter.Seq2[T, error] {
	return pages(func(before string) ([]T, pagePlace, error) {
		nodes, place, err := fetch(before)
		slices.Reverse(nodes)
		return nodes, pagePlace{HasNextPage: place.HasPreviousPage, EndCursor: place.StartCursor}, err
	})
}
