package server

import (
	"context"
	"net/http"

	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/allowance"
)

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	figures, err := s.scrape(r)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	figures.ServeHTTP(w, r)
}

func (s *Server) scrape(r *http.Request) (http.Handler, error) {
	ctx, err := s.authenticate(r.Context(), r, r.Header.Get("Authorization"))
	if err != nil {
		return nil, err
	}
	caller := access.From(ctx)
	if err := caller.Require(r.Pattern, access.Read); err != nil {
		return nil, err
	}
	return metered(ctx, s, allowance.Queries, func(ctx context.Context) (http.Handler, error) { return s.metrics.Scrape(ctx, caller.Factories) })
}
