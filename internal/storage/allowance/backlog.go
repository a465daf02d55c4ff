package allowance

import (
	"context"
	"sync"
)

// The backlog is the changes that start work, and that are under way or wait for the database. It holds
// several full batches, so on any machine a longer one would add delay and get no more done.
const (
	maxBacklog = 256
	// tokenBacklog is how much of it may belong to one token and its runs.
	tokenBacklog = maxBacklog * tokenEighths / 8
)

type backlog struct {
	mu      sync.Mutex
	all     int
	byToken map[string]int
}

type startsWorkKey struct{}

// Admit reports whether the backlog has room for the caller in ctx to start more work. The changes made
// in the returned context count toward it, but only while they need the database: a request that waits
// for a model, or for its own run's turn, takes no room.
func (a *Allowance) Admit(ctx context.Context) (_ context.Context, admitted bool) {
	token := a.config.Identify(ctx).Token
	a.backlog.mu.Lock()
	defer a.backlog.mu.Unlock()
	return context.WithValue(ctx, startsWorkKey{}, true), a.backlog.all < maxBacklog && a.backlog.byToken[token] < tokenBacklog
}

// Backlog is how many changes of admitted requests are under way.
func (a *Allowance) Backlog() int {
	a.backlog.mu.Lock()
	defer a.backlog.mu.Unlock()
	return a.backlog.all
}

func (b *backlog) add(token string, changes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.all += changes
	if b.byToken[token] += changes; b.byToken[token] == 0 {
		delete(b.byToken, token)
	}
}
