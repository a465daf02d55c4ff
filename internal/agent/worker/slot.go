package worker

import (
	"context"
	"sync"
)

// Activity is what the run in a slot is doing.
type Activity int

// The activities.
const (
	// Working counts against the concurrency. So does asking for work.
	Working Activity = iota
	// Waiting is paused for a person, with a program that stays alive.
	Waiting
	// Parked is paused with no program, and costs only a heartbeat.
	Parked
	activities
)

// slots counts what a worker's runs are doing.
type slots struct {
	Pace
	mu     sync.Mutex
	counts [activities]int
	// freed is signalled when fewer may be working.
	freed chan struct{}
}

// Slot is the place of one run in a worker.
type Slot struct {
	of       *slots
	activity Activity
	// end ends the context in which the run is served.
	end context.CancelFunc
}

// acquire waits until fewer than the concurrency are working. It reports false if ctx ends first.
func (s *slots) acquire(ctx context.Context) bool {
	for ctx.Err() == nil && !s.draining() {
		if s.tryAcquire() {
			return true
		}
		select {
		case <-s.freed:
		case <-s.Drain:
		case <-ctx.Done():
		}
	}
	return false
}

func (s *slots) tryAcquire() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts[Working] >= s.Concurrency {
		return false
	}
	s.counts[Working]++
	return true
}

func (s *slots) draining() bool {
	select {
	case <-s.Drain:
		return true
	default:
		return false
	}
}

// Set says what the slot's run is doing; say it again at each heartbeat. A run that is answered goes on
// at once, since its lease and its approval are running, even if more than the concurrency are then working.
// A worker that is draining waits for no person, and ends a paused run's context.
func (slot *Slot) Set(activity Activity) {
	s := slot.of
	if activity != Working && s.draining() {
		slot.end()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if activity == slot.activity || activity == Waiting && s.counts[Waiting] >= s.MaxWaiting {
		return
	}
	s.counts[activity]++
	s.leave(slot.activity)
	slot.activity = activity
}

func (slot *Slot) release() {
	slot.end()
	slot.of.mu.Lock()
	defer slot.of.mu.Unlock()
	slot.of.leave(slot.activity)
}

func (s *slots) leave(activity Activity) {
	s.counts[activity]--
	select {
	case s.freed <- struct{}{}:
	default:
	}
}
