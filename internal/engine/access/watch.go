package access

import (
	"context"
	"sync"
	"time"

	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// Together these are how long a revocation can take to end a stream when its wake-up was lost.
const (
	recheckEvery = 4 * time.Second
	recountEvery = time.Second
)

// firstCheckAfter spares a request that is answered at once a second look at its token. A
// revocation after the watch began wakes it; this check is for one that came just before.
const firstCheckAfter = 50 * time.Millisecond

// Watch returns a context that ends when the caller's token or session does, or its person is changed,
// with that refusal as its cause. Use it for anything that outlasts the check at a request's start.
func (t *Tokens) Watch(ctx context.Context) (context.Context, context.CancelFunc) {
	caller := From(ctx)
	if caller.RunID != "" || (caller.sessionHash == "" && domain.KindOfID(caller.TokenID) != domain.TokenID) {
		return context.WithCancel(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	woken, stop := t.waiters.Listen(caller.TokenID)
	go func() {
		defer stop()
		select {
		case <-time.After(firstCheckAfter):
		case <-woken:
		case <-ctx.Done():
			return
		}
		cancel(t.awaitEnd(ctx, caller, woken))
	}()
	return ctx, func() { cancel(nil) }
}

// awaitEnd reads the caller's token again only if some token has been revoked since it last
// did, so that many idle watches cost one query between them. No count shows that a session has
// ended or a person has been changed, so those are read each time.
func (t *Tokens) awaitEnd(ctx context.Context, caller Caller, woken <-chan struct{}) error {
	const never = -1
	readEachTime := caller.sessionHash != "" || caller.UserID != ""
	for checkedAt := never; ; {
		revoked, err := t.countRevoked(ctx)
		if err != nil || revoked != checkedAt || readEachTime {
			if checkedAt = revoked; err != nil {
				checkedAt = never
			}
			if err = t.check(ctx, caller); fault.As(err) != nil {
				return err
			}
		}
		wait := recheckEvery
		if caller.expiresAt != nil {
			wait = min(wait, caller.expiresAt.Sub(t.db.Now()))
		}
		if err != nil || wait < recheckEvery {
			checkedAt = never
		} else if !readEachTime {
			// Watches that share a count also share a moment, so an idle process is woken once for all of them.
			wait = time.Until(time.Now().Add(recheckEvery).Truncate(recheckEvery))
		}
		select {
		case <-woken:
			checkedAt = never
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// revocations is a recent count of the revoked tokens that are nobody's, which only ever grows.
// People's are left out, since each sign-in adds one.
type revocations struct {
	mu      sync.Mutex
	count   int
	counted time.Time
}

func (t *Tokens) countRevoked(ctx context.Context) (int, error) {
	r := &t.revocations
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := time.Now(); now.Sub(r.counted) >= recountEvery {
		count, err := t.db.Read.Token.Query().Where(token.UserID(""), token.RevokedAtNotNil()).Count(ctx)
		if err != nil {
			return 0, err
		}
		r.count, r.counted = count, now
	}
	return r.count, nil
}
