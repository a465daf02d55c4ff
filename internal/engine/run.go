package engine

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/presence"
	"github.com/andon/andon/internal/engine/runs"
)

const (
	sweepEvery = 500 * time.Millisecond
	pruneEvery = time.Hour
	eraseEvery = 5 * time.Minute
)

// Run does the replica's background work until ctx ends. With manual jobs only the feeds run,
// and the caller moves everything else with [Engine.Sweep] and the store's DrainJobs.
func (e *Engine) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.Hub.Run(ctx) })
	if e.Waiters.Relay != nil {
		group.Go(func() error { return e.Waiters.RunRelay(ctx) })
	}
	if e.config.Store.ManualJobs {
		return group.Wait()
	}
	group.Go(func() error {
		e.Store.RunJobs(ctx)
		return nil
	})
	for _, chore := range []chore{
		{"keep deadlines through an outage", runs.MarkEvery, e.inService(func(ctx context.Context) error { return runs.MarkServing(ctx, e.Store) })},
		{"sweep deadlines", sweepEvery, e.Sweep},
		{"erase what is due", eraseEvery, e.inService(e.Erase.Tend)},
		{"prune the feeds", pruneEvery, func(ctx context.Context) error { return e.Hub.Prune(ctx, e.config.FeedRetention) }},
		{"prune idempotency keys", pruneEvery, func(ctx context.Context) error {
			return access.PruneIdempotencyKeys(ctx, e.Store, e.config.KeyRetention)
		}},
		{"prune ended sign-ins", pruneEvery, e.Tokens.PruneSignIns},
		{"prune notifications", pruneEvery, e.Notify.Prune},
		{"prune the list of workers", pruneEvery, func(ctx context.Context) error { return presence.Prune(ctx, e.Store) }},
	} {
		group.Go(func() error {
			e.repeat(ctx, chore)
			return nil
		})
	}
	return group.Wait()
}

// Sweep acts once on the deadlines that have passed, unless the database has been restored.
func (e *Engine) Sweep(ctx context.Context) error {
	return errors.Join(e.Restore.Watch(ctx), e.inService(e.sweepDeadlines)(access.AsSystem(ctx)))
}

func (e *Engine) sweepDeadlines(ctx context.Context) error {
	due, err := e.Store.Finds(ctx, selectAnyDue, e.Store.Now())
	if due {
		err = errors.Join(err, e.Factories.Sweep(ctx), e.Work.Sweep(ctx), e.Gate.Sweep(ctx), e.Supervisor.Sweep(ctx))
	}
	return errors.Join(err, e.Notify.Sweep(ctx), e.Work.Workers.Save(ctx, e.Store))
}

type chore struct {
	name  string
	every time.Duration
	do    func(ctx context.Context) error
}

// repeat logs a chore's first failure and its recovery, and not each try between.
func (e *Engine) repeat(ctx context.Context, chore chore) {
	ticker := time.NewTicker(chore.every)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		err := chore.do(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			e.config.Logger.ErrorContext(ctx, "cannot "+chore.name, "error", err)
		case err == nil && failing:
			e.config.Logger.InfoContext(ctx, "can "+chore.name+" again")
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
