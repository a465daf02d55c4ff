package allowance

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// The eighths of anything shared that one credential, and one token with all its credentials, may hold.
const (
	credentialEighths = 3
	tokenEighths      = 5
)

// shared is an amount that callers take parts of. A caller queues for its own share first, so
// however much it sends, no more than that share stands in the queue ahead of another.
type shared struct {
	all *semaphore.Weighted
	// These are the sizes of the shares: the token's own, each of its credentials', and all of those together.
	perHolder, perCredential, perToken int

	mu     sync.Mutex
	shares map[holder]*share
}

// holder is a credential or, with whole set, a token and all its credentials.
type holder struct {
	token, credential string
	whole             bool
}

type share struct {
	*semaphore.Weighted
	users int
}

func newShared(size int) *shared {
	eighths := func(count int64) int { return int((int64(size)*count + 7) / 8) }
	return &shared{
		all: semaphore.NewWeighted(int64(size)), shares: map[holder]*share{},
		perHolder: eighths(credentialEighths), perCredential: eighths(credentialEighths), perToken: eighths(tokenEighths),
	}
}

// part is what one operation holds of a [shared]. Nil holds nothing.
type part struct {
	of      *shared
	holders [2]holder
	amount  int64
	from    []*semaphore.Weighted
}

// try takes an amount if that needs no wait, and otherwise returns nil.
func (s *shared) try(caller Caller, amount int) *part {
	return s.acquire(caller, amount, (*semaphore.Weighted).TryAcquire)
}

// take waits for an amount, and counts the wait against what is left of its operation's patience.
func (s *shared) take(ctx context.Context, caller Caller, amount int, waited *time.Duration) (*part, error) {
	if p := s.try(caller, amount); p != nil {
		return p, nil
	}
	began := time.Now()
	waiting, cancel := context.WithTimeoutCause(ctx, patience-*waited, errBusy)
	defer cancel()
	p := s.acquire(caller, amount, func(from *semaphore.Weighted, amount int64) bool { return from.Acquire(waiting, amount) == nil })
	if *waited += time.Since(began); p == nil {
		return nil, context.Cause(waiting)
	}
	return p, nil
}

// acquire gives no more than a credential's whole share, since more would never come.
func (s *shared) acquire(caller Caller, amount int, acquire func(*semaphore.Weighted, int64) bool) *part {
	own := s.perCredential
	if caller.Credential == "" {
		own = s.perHolder
	}
	p := &part{
		of: s, amount: int64(min(amount, own)),
		holders: [2]holder{{token: caller.Token, credential: caller.Credential}, {token: caller.Token, whole: true}},
	}
	for _, from := range []*semaphore.Weighted{s.join(p.holders[0], own), s.join(p.holders[1], s.perToken), s.all} {
		if !acquire(from, p.amount) {
			p.release()
			return nil
		}
		p.from = append(p.from, from)
	}
	return p
}

func (s *shared) join(h holder, size int) *semaphore.Weighted {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shares[h] == nil {
		s.shares[h] = &share{Weighted: semaphore.NewWeighted(int64(size))}
	}
	s.shares[h].users++
	return s.shares[h].Weighted
}

func (s *shared) leave(h holder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shares[h].users--; s.shares[h].users == 0 {
		delete(s.shares, h)
	}
}

// shrink gives back all but an amount.
func (p *part) shrink(to int) {
	if p == nil {
		return
	}
	spare := max(0, p.amount-int64(to))
	p.amount -= spare
	for _, from := range p.from {
		from.Release(spare)
	}
}

// release gives back everything. Call it once.
func (p *part) release() {
	if p == nil {
		return
	}
	p.shrink(0)
	for _, h := range p.holders {
		p.of.leave(h)
	}
}
