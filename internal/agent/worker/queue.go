package worker

import (
	"context"
	"fmt"
	"log"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// Queue is where a worker or a managed agent gets its runs.
type Queue struct {
	// API has a worker's token.
	API           *client.Client
	Factory, Name string
	Log           *log.Logger
}

// Serve calls serveOne over and over, so many at once, until ctx ends or a call fails.
func (q Queue) Serve(ctx context.Context, concurrency int, serveOne func(context.Context) error) error {
	Logf(q.Log, "taking work from queue %s of factory %s", q.Name, q.Factory)
	slots, serving := errgroup.WithContext(ctx)
	for range concurrency {
		slots.Go(func() (err error) {
			for err == nil && serving.Err() == nil {
				err = serveOne(serving)
			}
			return err
		})
	}
	if err := slots.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// ClaimRun waits for the next run, however long the server is down.
func (q Queue) ClaimRun(ctx context.Context) (client.Lease, error) {
	lease, err := q.API.AwaitRun(ctx, client.AwaitOptions{
		Factory: q.Factory, Queue: q.Name, OnOutage: func(err error) { Logf(q.Log, "%v; trying until it answers", err) },
	})
	if err != nil {
		return lease, fmt.Errorf("cannot claim work: %w", err)
	}
	return lease, nil
}

// Logf logs one line, in which nothing that an agent wrote can drive the terminal.
func Logf(to *log.Logger, format string, args ...any) {
	to.Print(plaintext.Line(fmt.Sprintf(format, args...)))
}
