package transport

import (
	"context"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/fault"
)

const (
	// writeTimeout is how long a peer may leave one message unread. Past it the
	// connection is closed: an event is never dropped to let a subscriber catch up.
	writeTimeout = 10 * time.Second
	// keepAliveInterval is well under the minute after which proxies drop idle connections.
	keepAliveInterval = 15 * time.Second
)

var (
	errShuttingDown   = &fault.Error{Code: fault.Unavailable, Message: "the server is shutting down; connect again"}
	errConnectionLost = &fault.Error{Code: fault.Unavailable, Message: "the connection went quiet or fell behind; connect again"}
)

// streams tracks the long-lived connections, so that a shutdown can end them.
type streams struct {
	mu   sync.Mutex
	open map[*stream]struct{}
	// drained is made when the shutdown begins, and closed when nothing is open.
	drained chan struct{}
}

// stream is one long-lived connection.
type stream struct {
	// end cancels its context. The first cause is the reason why it ended.
	end context.CancelCauseFunc
}

// add admits a connection, unless a shutdown has begun. The caller must remove it.
func (s *streams) add(ctx context.Context) (context.Context, *stream, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drained != nil {
		return nil, nil, errShuttingDown
	}
	if s.open == nil {
		s.open = map[*stream]struct{}{}
	}
	ctx, end := context.WithCancelCause(ctx)
	added := &stream{end: end}
	s.open[added] = struct{}{}
	return ctx, added, nil
}

func (s *streams) remove(removed *stream) {
	removed.end(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, removed)
	s.closeIfDrained()
}

// endAll begins the shutdown, and returns a channel that is closed when it is over.
func (s *streams) endAll() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drained == nil {
		s.drained = make(chan struct{})
		for open := range s.open {
			open.end(errShuttingDown)
		}
		s.closeIfDrained()
	}
	return s.drained
}

func (s *streams) closeIfDrained() {
	if s.drained != nil && len(s.open) == 0 {
		close(s.drained)
	}
}

// keepAlive calls ping at each interval, and ends the stream if that fails. It costs no
// goroutine in between. Once stop has returned, ping is not running and will not run.
func (s *stream) keepAlive(ping func() error) (stop func()) {
	var (
		mu    sync.Mutex
		timer *time.Timer // Nil once stopped.
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(keepAliveInterval, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer == nil {
			return
		}
		if ping() != nil {
			s.end(errConnectionLost)
			return
		}
		timer.Reset(keepAliveInterval)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}
