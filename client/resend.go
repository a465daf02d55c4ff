package client

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	defaultPatience = 2 * time.Minute
	firstDelay      = 100 * time.Millisecond
	maxDelay        = 5 * time.Second
)

// backoff spaces out tries, with jitter so that a restarted server is not rushed.
type backoff struct{ delay time.Duration }

func (b *backoff) wait(ctx context.Context) error {
	b.delay = min(max(2*b.delay, firstDelay), maxDelay)
	return sleep(ctx, b.delay/2+rand.N(b.delay/2))
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// resend makes a request that is safe to repeat, until it is answered or patience runs out.
// Patience counts from the first failure, since a request may rightly wait long for a person or a model.
func resend[T any](ctx context.Context, patience time.Duration, send func() (T, error)) (T, error) {
	var delays backoff
	reply, err := send()
	for giveUp := time.Now().Add(patience); Temporary(err) && time.Now().Before(giveUp); reply, err = send() {
		if ended := delays.wait(ctx); ended != nil {
			return reply, fmt.Errorf("%w (%w)", err, ended)
		}
	}
	return reply, err
}
