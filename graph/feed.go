package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/feed"
	"github.com/andon/andon/recovery"
)

func (r queryResolver) FeedCursor(ctx context.Context) (feed.Cursor, error) { return r.Hub.Head(ctx) }

func (r subscriptionResolver) DecisionFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.DecisionEvent, error) {
	return subscribe(ctx, r, domain.TopicDecisions, factory, after, r.Store.Read.Decision.Get, func(e *ent.FeedEntry, d *ent.Decision) *model.DecisionEvent {
		return &model.DecisionEvent{Cursor: feed.CursorOf(e), Change: e.Change, Decision: d}
	})
}

func (r subscriptionResolver) StopContextFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.StopContextEvent, error) {
	return subscribe(ctx, r, domain.TopicStops, factory, after, r.Store.Read.Run.Get, func(e *ent.FeedEntry, run *ent.Run) *model.StopContextEvent {
		return &model.StopContextEvent{Cursor: feed.CursorOf(e), Change: e.Change, Run: run, StopContext: recovery.Explain(e.Stop)}
	})
}

func (r subscriptionResolver) ScanAlertFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.ScanAlertEvent, error) {
	return subscribe(ctx, r, domain.TopicAlerts, factory, after, r.Store.Read.Alert.Get, func(e *ent.FeedEntry, alert *ent.Alert) *model.ScanAlertEvent {
		return &model.ScanAlertEvent{Cursor: feed.CursorOf(e), Change: e.Change, Alert: alert}
	})
}

func (r subscriptionResolver) CardFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.CardEvent, error) {
	return subscribe(ctx, r, domain.TopicCards, factory, after, r.Store.Read.Card.Get, func(e *ent.FeedEntry, card *ent.Card) *model.CardEvent {
		return &model.CardEvent{Cursor: feed.CursorOf(e), Change: e.Change, Card: card}
	})
}

func (r subscriptionResolver) InboxFeed(ctx context.Context, factory *string, after *feed.Cursor) (<-chan *model.InboxEvent, error) {
	return subscribe(ctx, r, domain.TopicInbox, factory, after, r.Store.Read.InboxEntry.Get, func(e *ent.FeedEntry, entry *ent.InboxEntry) *model.InboxEvent {
		return &model.InboxEvent{Cursor: feed.CursorOf(e), Change: e.Change, Entry: entry}
	})
}

// subscribe sends one event for each of a topic's entries that the caller may see. It reads the
// object after the entry, so the object is never the older of the two.
func subscribe[Object, Event any](
	ctx context.Context, r subscriptionResolver, topic domain.Topic, factory *string, after *feed.Cursor,
	get func(context.Context, string) (Object, error), event func(*ent.FeedEntry, Object) Event,
) (<-chan Event, error) {
	caller := access.From(ctx)
	if factory != nil {
		if err := caller.RequireFactory(*factory); err != nil {
			return nil, err
		}
	}
	entries, err := r.Hub.Subscribe(ctx, after)
	if err != nil {
		return nil, err
	}
	events := make(chan Event)
	go func() {
		defer close(events)
		for entry, err := range entries {
			if err == nil && (entry.Topic != topic || !caller.Reaches(entry.Factory) || (factory != nil && *factory != entry.Factory)) {
				continue
			}
			var object Object
			if err == nil {
				object, err = get(ctx, entry.ObjectID)
			}
			if err != nil {
				breakFeed(ctx, asGraphQL(r.Public(ctx, err)))
				return
			}
			select {
			case events <- event(entry, object):
			case <-ctx.Done():
				return
			}
		}
	}()
	return events, nil
}

type brokenFeedKey struct{}

// reportBrokenFeeds ends a feed that cannot go on with an error. A closed channel alone would
// tell the subscriber that there was nothing more to miss.
func reportBrokenFeeds(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Subscription {
		return next(ctx)
	}
	broken := make(chan *gqlerror.Error, 1)
	respond := next(context.WithValue(ctx, brokenFeedKey{}, broken))
	return func(ctx context.Context) *graphql.Response {
		if response := respond(ctx); response != nil {
			return response
		}
		select {
		case err := <-broken:
			return &graphql.Response{Errors: gqlerror.List{err}}
		default:
			return nil
		}
	}
}

func breakFeed(ctx context.Context, err *gqlerror.Error) {
	if broken, ok := ctx.Value(brokenFeedKey{}).(chan *gqlerror.Error); ok && ctx.Err() == nil {
		broken <- err
	}
}
