package graph

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/feed"
)

const (
	// frameLifetime is how far a subscriber can lag and still share. Later, it renders the event again.
	frameLifetime = 5 * time.Second
	// maxKeptBytes bounds the frames that wait for those who lag.
	maxKeptBytes  = 32 << 20
	renderTimeout = 30 * time.Second
)

// audience is the same for subscriptions that give the same response to an event.
type audience [sha256.Size]byte

// audienceOf takes in all that a field of an event can depend on. None may depend on who the
// caller is, only on what it may do and where. Where it began in the feed changes no event.
func audienceOf(operation *graphql.OperationContext, caller access.Caller) (audience, error) {
	variables := maps.Clone(operation.Variables)
	for _, variable := range operation.Operation.VariableDefinitions {
		if variable.Type.Name() == "FeedCursor" {
			delete(variables, variable.Variable)
		}
	}
	encoded, err := json.Marshal(struct {
		Query, Name string
		Variables   map[string]any
		Abilities   []access.Ability
		Everywhere  bool
		Factories   []string
	}{
		operation.RawQuery, operation.Operation.Name, variables,
		caller.Abilities(), caller.Factories == nil, slices.Sorted(slices.Values(caller.Factories)),
	})
	return sha256.Sum256(encoded), err
}

// frames lets an audience share one execution and one encoding of each event. Its zero value is ready.
type frames struct {
	mu        sync.Mutex
	byPlace   map[feedPlace]*frame
	keptBytes int
}

// feedPlace is a point in the feed, as one audience sees it.
type feedPlace struct {
	audience audience
	cursor   feed.Cursor
	// erasures is set only in the key of a frame, so that those who are up to date still share their steps.
	erasures int64
}

// frame is the response to one event. It may be read once ready is closed.
type frame struct {
	ready    chan struct{}
	response *graphql.Response
	// private is set for a large frame that there is no room to keep. Only its maker's allowance
	// covers it, so nobody else may hold on to it.
	private bool
}

// share returns the frame with this key. The first to ask for it renders it, and the others wait.
// It returns nil to those who waited for a private frame.
func (fs *frames) share(ctx context.Context, key feedPlace, render graphql.ResponseHandler) *graphql.Response {
	fs.mu.Lock()
	f, begun := fs.byPlace[key]
	if !begun {
		if fs.byPlace == nil {
			fs.byPlace = map[feedPlace]*frame{}
		}
		f = &frame{ready: make(chan struct{})}
		fs.byPlace[key] = f
	}
	fs.mu.Unlock()

	if !begun {
		fs.fill(ctx, key, f, render)
	}
	select {
	case <-f.ready:
		if begun && f.private {
			return nil
		}
		return f.response
	case <-ctx.Done():
		return eventFailed()
	}
}

// fill goes on if its own subscriber leaves, since others may be waiting.
func (fs *frames) fill(ctx context.Context, key feedPlace, f *frame, render graphql.ResponseHandler) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renderTimeout)
	defer cancel()
	size := 0 // It stays so for a frame with errors, which a later try may not meet.
	defer func() {
		f.private = !fs.keep(key, size) && allowance.IsLarge(size)
		close(f.ready)
	}()

	f.response = eventFailed() // It stands if render panics, or is cut short.
	switch response := render(ctx); {
	case response == nil || ctx.Err() != nil:
	case len(response.Data) == 0:
		f.response = response
	default:
		if f.response = transport.Encode(response); len(response.Errors) == 0 {
			size = len(response.Data)
		}
	}
}

func eventFailed() *graphql.Response {
	return failed(&fault.Error{Code: fault.Unavailable, Message: "an event could not be read; subscribe again after your last cursor"})
}

// failed is the response that ends a subscription with an error.
func failed(refusal *fault.Error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{transport.AsGraphQL(refusal)}}
}

// keep holds on to a frame for its lifetime, if it has a size and there is room.
func (fs *frames) keep(key feedPlace, size int) (kept bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if size == 0 || fs.keptBytes+size > maxKeptBytes {
		delete(fs.byPlace, key)
		return false
	}
	fs.keptBytes += size
	time.AfterFunc(frameLifetime, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.keptBytes -= size
		delete(fs.byPlace, key)
	})
	return true
}

// keeps reports whether a frame that has been made is still there for others.
func (fs *frames) keeps(key feedPlace, response *graphql.Response) bool {
	fs.mu.Lock()
	f := fs.byPlace[key]
	fs.mu.Unlock()
	if f == nil {
		return false
	}
	select {
	case <-f.ready:
		return f.response == response
	default:
		return false
	}
}
