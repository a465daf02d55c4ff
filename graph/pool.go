package graph

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	// maxParsers is how many definitions are read at once for queries. A dense one takes a
	// hundred times its size in memory, and any reader may send one. Applying does not wait.
	maxParsers = 2
	// A simulation keeps one core busy, and live work comes first.
	coresPerSimulation = 4
	maxPoolWait        = 30 * time.Second
)

// pool bounds how many callers do something at once.
type pool struct {
	taken chan struct{}
	// busy is the refusal of a caller that has waited for maxPoolWait.
	busy string
}

func newParserPool() pool {
	busy := fmt.Sprintf("the server compares at most %d definitions at once, and others have kept it busy; try again", maxParsers)
	return pool{make(chan struct{}, maxParsers), busy}
}

func newSimulationPool() pool {
	const busy = "the server is busy with other simulations; try again shortly, or run `andon simulate`, which needs no server"
	return pool{make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/coresPerSimulation)), busy}
}

// inPool calls work once the pool has room, or refuses if it has none in time.
func inPool[T any](ctx context.Context, p pool, work func() (T, error)) (none T, err error) {
	if err := allowance.Enlarge(ctx); err != nil {
		return none, err
	}
	select {
	case p.taken <- struct{}{}:
		defer func() { <-p.taken }()
		return work()
	case <-time.After(maxPoolWait):
		return none, fault.New(fault.RateLimited, "%s", p.busy)
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
