package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/andon/andon/internal/base/fault"
)

const drainTimeout = 15 * time.Second

// drain says that the server is not ready, stops listening after the operator's delay, and waits
// for the requests under way.
func (s *Server) drain(ctx context.Context, web *http.Server) {
	s.draining.Store(true)
	// Each answer now closes its connection, so that the next request can reach another replica.
	web.SetKeepAlivesEnabled(false)
	s.logger.InfoContext(ctx, "shutting down")
	time.Sleep(s.settings.ShutdownDelay)

	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	s.engine.Waiters.Drain()
	// These wait side by side, so that a subscriber that is slow to leave keeps no listener open.
	streamsEnded := make(chan error, 1)
	go func() { streamsEnded <- s.graphql.Shutdown(ctx) }()
	if err := errors.Join(web.Shutdown(ctx), <-streamsEnded); err != nil {
		s.logger.WarnContext(ctx, "cutting off requests that did not finish in time", "error", errors.Join(err, web.Close()))
	}
}

func (s *Server) unreadyWhileDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() && r.URL.Path == "/readyz" {
			s.refuse(w, r, fault.New(fault.Unavailable, "the server is shutting down"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
