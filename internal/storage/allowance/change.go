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
	a, ok := ctx.Value(allowanceKey{}).(*Allowance)
	if !ok {
		return func() {}, nil
	}
	var turn *part
	caller := a.config.Identify(ctx)
	if caller.Credential != "" {
		turn, err = a.changes.take(ctx, caller, 1, new(time.Duration))
	}
	if err != nil || ctx.Value(startsWorkKey{}) == nil {
		return turn.release, err
	}
	a.backlog.add(caller.Token, 1)
	return func() {
		a.backlog.add(caller.Token, -1)
		turn.release()
	}, nil
}
