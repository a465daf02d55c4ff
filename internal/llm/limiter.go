package llm

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

const (
	// maxWait is the longest Retry-After that a caller waits for.
	maxWait = 2 * time.Minute
	// maxPause keeps one absurd header from closing a provider until the server restarts.
	maxPause = time.Hour
)

// Acquire waits for one of the provider's slots, and for the end of any Retry-After that it
// has sent. Call it before [Catalog.Call], and release afterwards.
//
// It fails with a retryable [*Failure] if that end is more than two minutes away, and
// otherwise only with the context's error. An unknown provider is left for Call to report.
func (c *Catalog) Acquire(ctx context.Context, model string) (release func(), err error) {
	if e, _, err := lookup(c.endpoints, model); err == nil {
		return e.limiter.acquire(ctx)
	}
	return func() {}, nil
}

// limiter paces the calls of this process to one provider.
type limiter struct {
	provider string
	slots    chan struct{}

	mu          sync.Mutex
	pausedUntil time.Time
}

func newLimiter(provider string, slots int) *limiter {
	return &limiter{provider: provider, slots: make(chan struct{}, slots)}
}

func (l *limiter) acquire(ctx context.Context) (release func(), err error) {
	if err := l.awaitPauseEnd(ctx); err != nil {
		return nil, err
	}
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release = sync.OnceFunc(func() { <-l.slots })
	// The call that freed this slot may have been told to wait.
	if err := l.awaitPauseEnd(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (l *limiter) awaitPauseEnd(ctx context.Context) error {
	for ctx.Err() == nil {
		l.mu.Lock()
		left := time.Until(l.pausedUntil)
		l.mu.Unlock()
		switch {
		case left <= 0:
			return nil
		case left > maxWait:
			return failf(Retryable, "the provider %q has asked for no calls in the next %s", l.provider, document.FormatDuration(left.Round(time.Second)))
		}
		if err := domain.Sleep(ctx, left); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// pauseAsAsked holds calls back for as long as the header of an error asks. It never shortens a pause.
func (l *limiter) pauseAsAsked(header http.Header) {
	until := time.Now().Add(retryAfter(header))
	l.mu.Lock()
	defer l.mu.Unlock()
	if until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms*float64(time.Millisecond), float64(maxPause)))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds*float64(time.Second), float64(maxPause)))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(time.Until(date), maxPause)
	}
	return 0
}
