package client

import (
	"context"
	"iter"
)

// Update is one event of one feed.
type Update[T any] struct {
	// Cursor resumes the feed from just after this event.
	Cursor string
	Change FeedChange
	// Type says exactly what happened to an order, a run or a factory, such as "order.completed".
	Type string
	// Object is never older than the event, but it may be newer.
	Object T
}

// RunStop is a stop, and the run that it stopped.
type RunStop struct {
	Run Run
	// StopContext is the event's stop, even if the run has since moved on.
	StopContext StopContext
}

// RunChange is a run that changed, or that has a new receipt.
type RunChange struct {
	Run Run
	// Receipt and the Permit that it is for are nil unless the event is a receipt.
	Receipt *Receipt
	Permit  *Permit
}

// FeedOptions picks what to watch in one feed. Its zero value watches every factory, from now.
type FeedOptions struct {
	Factory string
	// After is the cursor of an update, or one from [Client.FeedCursor].
	After string
	// OnDisconnect is told why a connection was lost, before the next is tried.
	OnDisconnect func(error)
}

// WatchDecisions follows decisions as they open, go stale and are settled. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchDecisions(ctx context.Context, options FeedOptions) iter.Seq2[Update[Decision], error] {
	return watchOne(ctx, c, FeedDecisions, options, func(e FeedEvent) Decision { return *e.Decision })
}

// WatchStops follows stops as they happen and are recovered from. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchStops(ctx context.Context, options FeedOptions) iter.Seq2[Update[RunStop], error] {
	return watchOne(ctx, c, FeedStops, options, func(e FeedEvent) RunStop { return RunStop{Run: *e.Run, StopContext: *e.StopContext} })
}

// WatchAlerts follows alerts as they are found and resolved. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchAlerts(ctx context.Context, options FeedOptions) iter.Seq2[Update[ScanAlert], error] {
	return watchOne(ctx, c, FeedAlerts, options, func(e FeedEvent) ScanAlert { return *e.Alert })
}

// WatchCards follows cards as they open, change and end. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchCards(ctx context.Context, options FeedOptions) iter.Seq2[Update[Card], error] {
	return watchOne(ctx, c, FeedCards, options, func(e FeedEvent) Card { return *e.Card })
}

// WatchInbox follows inbox entries as they come and go. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchInbox(ctx context.Context, options FeedOptions) iter.Seq2[Update[InboxEntry], error] {
	return watchOne(ctx, c, FeedInbox, options, func(e FeedEvent) InboxEntry { return *e.Entry })
}

// WatchWorkOrders follows orders from when they are placed until they end. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchWorkOrders(ctx context.Context, options FeedOptions) iter.Seq2[Update[WorkOrder], error] {
	return watchOne(ctx, c, FeedOrders, options, func(e FeedEvent) WorkOrder { return *e.WorkOrder })
}

// WatchRuns follows runs and their receipts. A factory's receipts are in the feed only from when
// its runs are first watched. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchRuns(ctx context.Context, options FeedOptions) iter.Seq2[Update[RunChange], error] {
	return watchOne(ctx, c, FeedRuns, options, func(e FeedEvent) RunChange { return RunChange{Run: *e.Run, Receipt: e.Receipt, Permit: e.Permit} })
}

// WatchFactories follows factories' versions, pauses, caps and holds. It resumes and ends as [Client.Watch] does.
func (c *Client) WatchFactories(ctx context.Context, options FeedOptions) iter.Seq2[Update[Factory], error] {
	return watchOne(ctx, c, FeedFactories, options, func(e FeedEvent) Factory { return *e.Factory })
}

func watchOne[T any](ctx context.Context, c *Client, feed Feed, options FeedOptions, object func(FeedEvent) T) iter.Seq2[Update[T], error] {
	events := c.Watch(ctx, WatchOptions{Feeds: []Feed{feed}, Factory: options.Factory, After: options.After, OnDisconnect: options.OnDisconnect})
	return func(yield func(Update[T], error) bool) {
		for event, err := range events {
			update := Update[T]{Cursor: event.Cursor, Change: event.Change, Type: event.Type}
			if err == nil {
				update.Object = object(event)
			}
			if !yield(update, err) {
				return
			}
		}
	}
}
