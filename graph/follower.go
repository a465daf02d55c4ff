package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/feed"
)

// follower drives one subscription. It keeps its own place in the feed and decides for itself
// which entries it may see, so sharing a frame can neither skip an event nor leak one.
type follower struct {
	*resolver
	execute  graphql.OperationHandler
	caller   access.Caller
	factory  *string
	audience audience
	entries  *feed.Subscription
}

type (
	followerKey struct{}
	entryKey    struct{}
)

// reportBrokenFeeds executes a subscription once to begin it, and again for each event that no like
// subscription has been executed for. In between, nothing of an execution is kept.
func reportBrokenFeeds(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Subscription {
		return next(ctx)
	}
	f := &follower{execute: next}
	if refusal := next(context.WithValue(ctx, followerKey{}, f)); f.entries == nil {
		return refusal
	}
	return f.respond
}

func (f *follower) begin(ctx context.Context, r *resolver, topic domain.Topic, factory *string, after *feed.Cursor) (err error) {
	f.resolver, f.caller, f.factory = r, access.From(ctx), factory
	if factory != nil {
		if err := f.caller.RequireFactory(*factory); err != nil {
			return err
		}
	}
	if f.audience, err = audienceOf(graphql.GetOperationContext(ctx), f.caller); err != nil {
		return err
	}
	f.entries, err = r.Hub.Subscribe(ctx, topic, after)
	return err
}

// respond waits for the next event. A feed that cannot go on ends with an error, since a plain
// end would tell the subscriber that there was nothing more to miss.
func (f *follower) respond(ctx context.Context) *graphql.Response {
	for {
		entry, err := f.entries.Next(ctx)
		if err != nil {
			return failed(f.Public(ctx, err))
		}
		if f.caller.Reaches(entry.Factory) && (f.factory == nil || *f.factory == entry.Factory) {
			return f.frames.share(ctx, frameKey{f.audience, feed.CursorOf(entry)}, func(ctx context.Context) *graphql.Response {
				ctx = context.WithValue(ctx, entryKey{}, entry)
				return f.execute(ctx)(ctx)
			})
		}
	}
}
