package graph

import (
	"context"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	// maxParsers is how many definitions are read at once for queries. A dense one takes a
	// hundred times its size in memory, and any reader may send one. Applying does not wait.
	maxParsers     = 2
	parserPatience = 30 * time.Second
)

// turns bounds how many callers do something at once.
type turns struct {
	taken    chan struct{}
	patience time.Duration
}

func newTurns(size int, patience time.Duration) *turns {
	return &turns{taken: make(chan struct{}, size), patience: patience}
}

// inTurn calls work once a turn is free, or refuses if none comes in time.
func inTurn[T any](ctx context.Context, t *turns, work func() (T, error)) (none T, err error) {
	if err := allowance.Enlarge(ctx); err != nil {
		return none, err
	}
	select {
	case t.taken <- struct{}{}:
		defer func() { <-t.taken }()
		return work()
	case <-time.After(t.patience):
		return none, fault.New(fault.RateLimited, "the server compares at most %d definitions at once, and others have kept it busy; try again", cap(t.taken))
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
