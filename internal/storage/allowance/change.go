package allowance

import (
	"context"
	"time"
)

// changesPerRun is how many transactions one run's credential may have open or waiting for a
// connection. They all need the run's lock, so more would only stand in the way of other runs.
const changesPerRun = 2

type allowanceKey struct{}

// With returns a context for requests whose changes take turns.
func With(ctx context.Context, a *Allowance) context.Context {
	return context.WithValue(ctx, allowanceKey{}, a)
}

// Change waits until the caller in ctx may begin a transaction. Unless it fails, done must be called.
func Change(ctx context.Context) (done func(), err error) {
	var turn *part
	if a, ok := ctx.Value(allowanceKey{}).(*Allowance); ok {
		if caller := a.config.Identify(ctx); caller.Credential != "" {
			turn, err = a.changes.take(ctx, caller, 1, new(time.Duration))
		}
	}
	return turn.release, err
}
