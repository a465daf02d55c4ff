package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/recovery"
)

func (r queryResolver) FeedCursor(ctx context.Context) (feed.Cursor, error) { return r.Hub.Head(ctx) }

func (r subscriptionResolver) DecisionFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.DecisionEvent, error) {
	return subscribe(ctx, r, domain.TopicDecisions, factory, after, eventObject(r.Store.Read.Decision.Query), func(e *ent.FeedEntry, d *ent.Decision) *model.DecisionEvent {
		return &model.DecisionEvent{Cursor: feed.CursorOf(e), Change: e.Change, Decision: d}
	})
}

func (r subscriptionResolver) StopContextFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.StopContextEvent, error) {
	return subscribe(ctx, r, domain.TopicStops, factory, after, eventObject(r.Store.Read.Run.Query), func(e *ent.FeedEntry, run *ent.Run) *model.StopContextEvent {
		return &model.StopContextEvent{Cursor: feed.CursorOf(e), Change: e.Change, Run: run, StopContext: recovery.Explain(stopOf(e, run))}
	})
}

func (r subscriptionResolver) ScanAlertFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.ScanAlertEvent, error) {
	return subscribe(ctx, r, domain.TopicAlerts, factory, after, eventObject(r.Store.Read.Alert.Query), func(e *ent.FeedEntry, alert *ent.Alert) *model.ScanAlertEvent {
		return &model.ScanAlertEvent{Cursor: feed.CursorOf(e), Change: e.Change, Alert: alert}
	})
}

func (r subscriptionResolver) CardFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.CardEvent, error) {
	return subscribe(ctx, r, domain.TopicCards, factory, after, eventObject(r.Store.Read.Card.Query), func(e *ent.FeedEntry, card *ent.Card) *model.CardEvent {
		return &model.CardEvent{Cursor: feed.CursorOf(e), Change: e.Change, Card: card}
	})
}

func (r subscriptionResolver) InboxFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.InboxEvent, error) {
	return subscribe(ctx, r, domain.TopicInbox, factory, after, eventObject(r.Store.Read.InboxEntry.Query), func(e *ent.FeedEntry, entry *ent.InboxEntry) *model.InboxEvent {
		return &model.InboxEvent{Cursor: feed.CursorOf(e), Change: e.Change, Entry: entry}
	})
}

func (r subscriptionResolver) WorkOrderFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.WorkOrderEvent, error) {
	return subscribe(ctx, r, domain.TopicOrders, factory, after, eventObject(r.Store.Read.WorkOrder.Query), func(e *ent.FeedEntry, order *ent.WorkOrder) *model.WorkOrderEvent {
		return &model.WorkOrderEvent{Cursor: feed.CursorOf(e), Change: e.Change, Type: e.Event, WorkOrder: order}
	})
}

func (r subscriptionResolver) RunFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.RunEvent, error) {
	return subscribeWith(ctx, r, domain.TopicRuns, factory, after, func(e *ent.FeedEntry) (event *model.RunEvent, err error) {
		db := r.Store.Read
		event = &model.RunEvent{Cursor: feed.CursorOf(e), Change: e.Change, Type: e.Event}
		if event.Run, err = eventObject(db.Run.Query)(ctx, e.ObjectID); err != nil || e.ReceiptID == "" {
			return event, err
		}
		if event.Receipt, err = eventObject(db.Receipt.Query)(ctx, e.ReceiptID); err != nil {
			return nil, err
		}
		event.Permit, err = eventObject(db.Permit.Query)(ctx, event.Receipt.PermitID)
		return event, err
	})
}

func (r subscriptionResolver) FactoryFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.FactoryEvent, error) {
	return subscribeWith(ctx, r, domain.TopicFactories, factory, after, func(e *ent.FeedEntry) (*model.FactoryEvent, error) {
		current, err := r.Factories.Get(ctx, r.Store.Read, e.Factory)
		return &model.FactoryEvent{Cursor: feed.CursorOf(e), Change: e.Change, Type: e.Event, Factory: current}, err
	})
}

// subscribe is subscribeWith for an event that has one object.
func subscribe[Object, Event any](
	ctx context.Context, r subscriptionResolver, topic domain.Topic, factory *string, after *feed.Cursor,
	get func(context.Context, string) (Object, error), event func(*ent.FeedEntry, Object) Event,
) (<-chan Event, error) {
	return subscribeWith(ctx, r, topic, factory, after, func(entry *ent.FeedEntry) (none Event, _ error) {
		object, err := get(ctx, entry.ObjectID)
		if err != nil {
			return none, err
		}
		return event(entry, object), nil
	})
}

// subscribeWith is run in two ways. At first it tells the operation's follower what to follow. After
// that it makes the event of one entry, reading the object after the entry so that the object
// is never the older of the two.
func subscribeWith[Event any](
	ctx context.Context, r subscriptionResolver, topic domain.Topic, factory *string, after *feed.Cursor,
	read func(*ent.FeedEntry) (Event, error),
) (<-chan Event, error) {
	events := make(chan Event, 1)
	defer close(events)
	rendering := renderingOf(ctx)
	if rendering == nil {
		return events, ctx.Value(followerKey{}).(*follower).begin(ctx, r.resolver, topic, factory, after)
	}
	event, err := read(rendering.entry)
	if err == nil {
		events <- event
	}
	return events, err
}
