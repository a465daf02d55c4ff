package worker

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// Pace says how many runs a worker takes on, and when it stops taking them.
type Pace struct {
	// Concurrency is how many runs may be worked on at once.
	Concurrency int
	// MaxWaiting is how many more may keep their programs while they wait for a person.
	MaxWaiting int
	// Drain, once it is closed, has the worker claim nothing more, and return when its runs have ended.
	Drain <-chan struct{}
}

// Queue is where a worker or a managed agent gets its runs.
type Queue struct {
	// API has a worker's token.
	API           *client.Client
	Factory, Name string
	Pace
	Log *log.Logger

	// known is set once the queue has given work. If the factory drops it later, the runs in hand still finish.
	known atomic.Bool
}

var errDrained = errors.New("the worker takes no more work")

// Serve calls serveOne for each free slot, until ctx ends, the worker has drained or a call fails.
func (q *Queue) Serve(ctx context.Context, serveOne func(context.Context, *Slot) error) error {
	Logf(q.Log, "taking work from queue %s of factory %s", q.Name, q.Factory)
	all := &slots{Pace: q.Pace, freed: make(chan struct{}, 1)}
	group, serving := errgroup.WithContext(ctx)
	for all.acquire(serving) {
		ctx, end := context.WithCancel(serving)
		slot := &Slot{of: all, end: end}
		group.Go(func() error {
			if err := serveOne(ctx, slot); err != nil && !errors.Is(err, errDrained) {
				return err // Its slot stays taken, so that nothing more starts before the group has ended.
			}
			slot.release()
			return nil
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// ClaimRun waits for the next run, however long the server is down.
func (q *Queue) ClaimRun(ctx context.Context) (client.Assignment, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-q.Drain:
			stop(errDrained)
		case <-ctx.Done():
		}
	}()
	lease, err := q.API.AwaitAssignment(ctx, client.AwaitOptions{
		Factory: q.Factory, Queue: q.Name, Worker: processName(), RequireQueue: !q.known.Load(),
		OnOutage: func(err error) { Logf(q.Log, "%v; trying until it answers", err) },
	})
	switch {
	case err == nil:
		q.known.Store(true)
		return lease, nil
	case ctx.Err() != nil:
		return lease, context.Cause(ctx)
	default:
		return lease, fmt.Errorf("cannot claim work: %w", err)
	}
}

// processName is what a person needs to find the worker: its machine and its process.
func processName() string {
	const hostLength = 80
	host, _ := os.Hostname() // The process's number alone is still a name.
	return fmt.Sprintf("%.*s:%d", hostLength, host, os.Getpid())
}

// Logf logs one line, in which nothing that an agent wrote can drive the terminal.
func Logf(to *log.Logger, format string, args ...any) {
	to.Print(plaintext.Line(fmt.Sprintf(format, args...)))
}
