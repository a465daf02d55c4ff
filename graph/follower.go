package graph

import (
	"context"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// follower drives one subscription. It keeps its own place in the feed, and takes an event
// only from a follower that stood at the very same place with the same access. So sharing can
// neither skip an event nor leak one.
type follower struct {
	*resolver
	at feedPlace
	// ended is its context's channel, which is slow to look up for each event.
	ended   <-chan struct{}
	execute graphql.OperationHandler
	caller  access.Caller
	factory *string
	// erasures is how many there had been when it began. It takes no frame from one that began before the last.
	erasures int64
	entries  *feed.Subscription
	// seenUntil is when it began, or when the newest row that it has rendered was read. It takes no older
	// row from another, so it renders nothing that was erased before it began, or older than it has rendered.
	seenUntil time.Time
	// sent, if set, gives back the room for the event that it rendered last.
	sent func()
	// log is set in place of entries for a subscription to a run's log.
	log *logFollower
}

type followerKey struct{}

// followFeeds executes a subscription once to begin it, and again for each event that no like
// subscription has been executed for. In between, nothing of an execution is kept.
func followFeeds(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Subscription {
		return next(ctx)
	}
	f := &follower{execute: next}
	switch refusal := next(context.WithValue(ctx, followerKey{}, f)); {
	case f.entries != nil:
		return f.respond
	case f.log != nil:
		return f.log.respond
	default:
		return refusal
	}
}

func (f *follower) begin(ctx context.Context, r *resolver, topic domain.Topic, factory *string, after *feed.Cursor) (err error) {
	f.resolver, f.ended, f.caller, f.factory = r, ctx.Done(), access.From(ctx), factory
	if factory != nil {
		if err := f.caller.RequireFactory(*factory); err != nil {
			return err
		}
	}
	if f.at.audience, err = audienceOf(graphql.GetOperationContext(ctx), f.caller); err != nil {
		return err
	}
	if f.erasures, err = store.Erasures.Read(ctx, r.Store.Read); err != nil {
		return err
	}
	f.seenUntil = time.Now() // Only a row that is read from now on is sure to show all of those erasures.
	if topic == domain.TopicRuns {
		if err := r.FollowReceipts(ctx, f.sees); err != nil {
			return err
		}
	}
	if f.entries, err = r.Hub.Subscribe(ctx, topic, f.sees, after); err == nil {
		f.at.cursor = f.entries.Position()
	}
	return err
}

// respond waits for the next event. A feed that cannot go on ends with an error, since a plain
// end would tell the subscriber that there was nothing more to miss.
func (f *follower) respond(ctx context.Context) *graphql.Response {
	if f.sent != nil {
		f.sent()
		f.sent = nil
	}
	for {
		s, first := f.steps.join(f.at)
		if first {
			private := f.lead(ctx, s)
			if ctx.Err() != nil {
				return eventFailed() // It may have read past its place, so it must not lead again.
			}
			if private != nil {
				f.at.cursor = s.reached + 1
				return private
			}
		}
		select {
		case <-s.taken:
		case <-f.ended:
			return eventFailed()
		}
		if f.at.cursor = s.reached; s.response != nil {
			return s.response
		}
	}
}

// lead takes a step for all who have joined it. If ctx ends first, it leaves the rest to one of them.
// So it does with an event whose frame is private, which it returns.
func (f *follower) lead(ctx context.Context, s *step) (private *graphql.Response) {
	defer f.steps.finish(f.at, s)
	f.entries.SkipTo(f.at.cursor)
	entry, err := f.entries.Next(ctx)
	if err != nil {
		if s.reached = f.entries.Position(); ctx.Err() == nil {
			s.response = failed(f.Public(ctx, err))
		}
		return nil
	}
	s.reached = feed.CursorOf(entry) - 1
	var (
		key      = feedPlace{audience: f.at.audience, cursor: feed.CursorOf(entry), erasures: f.erasures}
		response *graphql.Response
		rendered int
	)
	for response == nil {
		response = f.frames.share(ctx, key, func(lasting context.Context) (event *graphql.Response) {
			r := &eventRendering{entry: entry, rows: f.eventRows, notBefore: f.seenUntil, newest: f.seenUntil}
			metered, meter := f.allowance.BeginEvent(context.WithValue(lasting, renderingKey{}, r))
			defer func() {
				rendered, f.seenUntil = sizeOf(event), r.newest
				f.sent = meter.Finish(ctx, rendered)
			}()
			return withinAllowance(f.execute(metered)(metered), meter)
		})
	}
	if allowance.IsLarge(rendered) && !f.frames.keeps(key, response) {
		return response
	}
	if ctx.Err() == nil {
		s.reached, s.response = feed.CursorOf(entry), response
	}
	return nil
}

func (f *follower) sees(factory string) bool {
	return f.caller.Reaches(factory) && (f.factory == nil || *f.factory == factory)
}

// steps lets the followers at one place wait as one, so that each wakes only when its event is
// ready to send. Its zero value is ready.
type steps struct {
	mu      sync.Mutex
	byPlace map[feedPlace]*step
}

// step leads from a place to the next event. The rest of it may be read once taken is closed.
type step struct {
	taken   chan struct{}
	reached feed.Cursor
	// response is nil if the leader left before it had one.
	response *graphql.Response
}

func (ss *steps) join(from feedPlace) (s *step, first bool) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s = ss.byPlace[from]; s != nil {
		return s, false
	}
	if ss.byPlace == nil {
		ss.byPlace = map[feedPlace]*step{}
	}
	ss.byPlace[from] = &step{taken: make(chan struct{}), reached: from.cursor}
	return ss.byPlace[from], true
}

func (ss *steps) finish(from feedPlace, s *step) {
	ss.mu.Lock()
	delete(ss.byPlace, from)
	ss.mu.Unlock()
	close(s.taken)
}
