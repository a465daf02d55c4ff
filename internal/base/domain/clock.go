package domain

import (
	"cmp"
	"context"
	"time"
)

// StopClock turns a deadline into the time left until it, so that a pause does not count.
// It changes nothing where there is no deadline.
func StopClock(dueAt *time.Time, left time.Duration, now time.Time) (*time.Time, time.Duration) {
	if dueAt == nil {
		return nil, left
	}
	// Zero would mean that the clock is running, so one that is due this instant is just overdue.
	return nil, cmp.Or(dueAt.Sub(now), -time.Microsecond)
}

// StartClock undoes [StopClock]. It changes nothing where the clock was not stopped.
func StartClock(dueAt *time.Time, left time.Duration, now time.Time) (*time.Time, time.Duration) {
	if left == 0 {
		return dueAt, 0
	}
	return new(now.Add(left)), 0
}

// Due reports whether a deadline is set and has come.
func Due(dueAt *time.Time, now time.Time) bool { return dueAt != nil && !dueAt.After(now) }

// Sleep returns nil once delay has passed, or the context's error if that ends first.
func Sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}
