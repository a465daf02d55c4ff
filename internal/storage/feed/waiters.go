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
	// outboxKey stays on its replica: the one that wrote a row sequences it.
	outboxKey    = "outbox"
	sequencedKey = "sequenced"

	// pollEvery is how long a lost wake-up can delay anything.
	pollEvery = time.Second
)

// Waiters are the goroutines that wait for something to change in the database, by a key that names it.
type Waiters struct {
	// Relay joins replicas. Without one, wake-ups stay within the process.
	Relay Relay

	mu      sync.Mutex
	waiting map[string]*listeners
	// draining ends every Await, present and future.
	draining atomic.Bool
}

// listeners are those who wait for one key.
type listeners struct {
	channels map[chan struct{}]struct{}
	// inLine are those of [Waiters.AwaitTurn], first come first.
	inLine []chan struct{}
	// polling is full while one of them polls for all.
	polling chan struct{}
}

// Wake tells those who wait for a key to look again. It never blocks.
func (w *Waiters) Wake(key string) {
	w.WakeHere(key)
	if w.Relay != nil && key != outboxKey {
		w.Relay.Send(key)
	}
}

// WakeHere is [Waiters.Wake] for this replica alone.
func (w *Waiters) WakeHere(key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := w.waiting[key]
	if all == nil {
		return
	}
	for woken := range all.channels {
		ring(woken)
	}
	for _, woken := range all.inLine {
		if ring(woken) && !w.draining.Load() {
			return
		}
	}
}

// ring reports whether the channel had no wake-up yet.
func ring(woken chan struct{}) bool {
	select {
	case woken <- struct{}{}:
		return true
	default:
		return false
	}
}

// Listen returns a channel that receives after each wake-up, until stop is called.
// Wake-ups that come before the last one was received are merged with it.
func (w *Waiters) Listen(key string) (woken <-chan struct{}, stop func()) {
	woken, _, stop = w.listen(key, false)
	return woken, stop
}

func (w *Waiters) listen(key string, inLine bool) (woken <-chan struct{}, polling chan struct{}, stop func()) {
	channel := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[string]*listeners{}
	}
	all := w.waiting[key]
	if all == nil {
		all = &listeners{channels: map[chan struct{}]struct{}{}, polling: make(chan struct{}, 1)}
		w.waiting[key] = all
	}
	if inLine {
		all.inLine = append(all.inLine, channel)
	} else {
		all.channels[channel] = struct{}{}
	}
	return channel, all.polling, sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(all.channels, channel)
		all.inLine = slices.DeleteFunc(all.inLine, func(other chan struct{}) bool { return other == channel })
		if len(all.channels)+len(all.inLine) == 0 {
			delete(w.waiting, key)
		}
	})
}

// Await calls try now and after each wake-up, until it is done or fails, or wait has passed.
// Running out of time is not an error.
//
// In case a wake-up is lost, one waiter for each key also tries once a second. When it leaves,
// the next takes over and tries at once. So those who wait for one key must wait for one thing.
func (w *Waiters) Await(ctx context.Context, key string, wait time.Duration, try func() (done bool, err error)) error {
	woken, polling, stop := w.listen(key, false)
	defer stop()
	return w.await(ctx, woken, polling, wait, try)
}

// AwaitTurn is [Waiters.Await] for something that only one can have. A wake-up goes to the first
// in line, who passes it on when it leaves, so its cost does not grow with the number who wait.
func (w *Waiters) AwaitTurn(ctx context.Context, key string, wait time.Duration, try func() (done bool, err error)) error {
	woken, polling, stop := w.listen(key, true)
	emptyHanded := false
	defer func() {
		if stop(); !emptyHanded || len(woken) > 0 {
			w.WakeHere(key)
		}
	}()
	return w.await(ctx, woken, polling, wait, func() (done bool, err error) {
		done, err = try()
		emptyHanded = !done && err == nil
		return done, err
	})
}

func (w *Waiters) await(ctx context.Context, woken <-chan struct{}, polling chan struct{}, wait time.Duration, try func() (done bool, err error)) error {
	deadline, turnToPoll, interval := time.Now().Add(wait), polling, wait
	takeOver := func() { turnToPoll, interval = nil, pollEvery }
	defer func() {
		if turnToPoll == nil {
			<-polling
		}
	}()
	for {
		done, err := try()
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx) // An interrupted query does not say why.
		}
		left := time.Until(deadline)
		if done || err != nil || left <= 0 || w.draining.Load() {
			return err
		}
		select {
		case turnToPoll <- struct{}{}: // It has only just tried.
			takeOver()
		default:
		}
		select {
		case <-woken:
		case turnToPoll <- struct{}{}:
			takeOver()
		case <-time.After(min(left, interval)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Drain makes every [Waiters.Await] run out of time, so that a server can stop without waiting for long polls.
func (w *Waiters) Drain() {
	w.draining.Store(true)
	w.mu.Lock()
	keys := slices.Collect(maps.Keys(w.waiting))
	w.mu.Unlock()
	for _, key := range keys {
		w.WakeHere(key)
	}
}

// Relay carries wake-ups between replicas. Losing it costs latency and nothing else.
type Relay interface {
	// Send never blocks, and may lose the wake-up.
	Send(key string)
	// Run passes other replicas' wake-ups to receive until ctx ends, reconnecting as needed.
	Run(ctx context.Context, receive func(key string)) error
	Close() error
}

// RunRelay exchanges wake-ups with other replicas until ctx ends.
func (w *Waiters) RunRelay(ctx context.Context) error { return w.Relay.Run(ctx, w.WakeHere) }
