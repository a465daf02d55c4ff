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
	Relay Relay

	mu      sync.Mutex
	waiting map[string]*listeners
	// draining ends every Await, present and future.
	draining atomic.Bool
}

// listeners are those who wait for one bell.
type listeners struct {
	channels map[chan struct{}]struct{}
	// lookout is full while one of them polls for all.
	lookout chan struct{}
}

// Ring implements store.Ringer. It never blocks.
func (b *Bells) Ring(bell string) {
	b.wake(bell)
	if b.Relay != nil && bell != outboxBell {
		b.Relay.Send(bell)
	}
}

func (b *Bells) wake(bell string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting[bell] == nil {
		return
	}
	for rang := range b.waiting[bell].channels {
		select {
		case rang <- struct{}{}:
		default:
		}
	}
}

// Listen returns a channel that receives after each ring, until stop is called.
// Rings that come before the last one was received are merged with it.
func (b *Bells) Listen(bell string) (rang <-chan struct{}, stop func()) {
	rang, _, stop = b.listen(bell)
	return rang, stop
}

func (b *Bells) listen(bell string) (rang <-chan struct{}, lookout chan struct{}, stop func()) {
	channel := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = map[string]*listeners{}
	}
	all := b.waiting[bell]
	if all == nil {
		all = &listeners{channels: map[chan struct{}]struct{}{}, lookout: make(chan struct{}, 1)}
		b.waiting[bell] = all
	}
	all.channels[channel] = struct{}{}
	return channel, all.lookout, sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(all.channels, channel)
		if len(all.channels) == 0 {
			delete(b.waiting, bell)
		}
	})
}

// Await calls try now and after each ring, until it is done or fails, or wait has passed.
// Running out of time is not an error.
//
// In case a ring is lost, one waiter for each bell also tries once a second. When it leaves,
// the next takes over and tries at once. So those who wait for one bell must wait for one thing.
func (b *Bells) Await(ctx context.Context, bell string, wait time.Duration, try func() (done bool, err error)) error {
	rang, lookout, stop := b.listen(bell)
	defer stop()
	deadline, vacancy, interval := time.Now().Add(wait), lookout, wait
	takeOver := func() { vacancy, interval = nil, pollEvery }
	defer func() {
		if vacancy == nil {
			<-lookout
		}
	}()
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
		case vacancy <- struct{}{}: // It has only just tried.
			takeOver()
		default:
		}
		select {
		case <-rang:
		case vacancy <- struct{}{}:
			takeOver()
		case <-time.After(min(left, interval)):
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
