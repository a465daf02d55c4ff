package feed

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// outboxBell stays on its replica: the one that wrote a row sequences it.
	outboxBell    = "outbox"
	sequencedBell = "sequenced"

	// pollEvery is how long a lost ring can delay anything.
	pollEvery = time.Second
)

// Bells wake goroutines that wait for something to change in the database.
// The zero value works within one process; a [Relay] joins replicas.
type Bells struct {
	mu      sync.Mutex
	waiting map[string]map[chan struct{}]struct{}
	relay   *Relay
	// draining ends every Await, present and future.
	draining atomic.Bool
}

// Ring implements store.Ringer. It never blocks.
func (b *Bells) Ring(bell string) {
	b.wake(bell)
	if b.relay != nil && bell != outboxBell {
		b.relay.send(bell)
	}
}

func (b *Bells) wake(bell string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for rang := range b.waiting[bell] {
		select {
		case rang <- struct{}{}:
		default:
		}
	}
}

// Listen returns a channel that receives after each ring, until stop is called.
// Rings that come before the last one was received are merged with it.
func (b *Bells) Listen(bell string) (rang <-chan struct{}, stop func()) {
	channel := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = map[string]map[chan struct{}]struct{}{}
	}
	if b.waiting[bell] == nil {
		b.waiting[bell] = map[chan struct{}]struct{}{}
	}
	b.waiting[bell][channel] = struct{}{}
	return channel, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.waiting[bell], channel)
		if len(b.waiting[bell]) == 0 {
			delete(b.waiting, bell)
		}
	}
}

// Await calls try now, after each ring and once a second, until it is done or fails, or wait
// has passed. Running out of time is not an error.
func (b *Bells) Await(ctx context.Context, bell string, wait time.Duration, try func() (done bool, err error)) error {
	rang, stop := b.Listen(bell)
	defer stop()
	deadline := time.Now().Add(wait)
	for {
		done, err := try()
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx) // An interrupted query does not say why.
		}
		left := time.Until(deadline)
		if done || err != nil || left <= 0 || b.draining.Load() {
			return err
		}
		select {
		case <-rang:
		case <-time.After(min(left, pollEvery)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Drain makes every [Bells.Await] run out of time, so that a server can stop without waiting for long polls.
func (b *Bells) Drain() {
	b.draining.Store(true)
	b.mu.Lock()
	bells := slices.Collect(maps.Keys(b.waiting))
	b.mu.Unlock()
	for _, bell := range bells {
		b.wake(bell)
	}
}
