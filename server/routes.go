package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/andon/andon/graph"
	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/web"
)

const (
	readyTimeout = 2 * time.Second
	// The gate checks the credential of these under the run's lock, so signing in need not.
	attemptRoute     = "POST /api/v1/agent/attempts"
	claimPermitRoute = "POST /api/v1/agent/permits/{id}/claim"
	// Only these take a run credential which has been replaced.
	receiptRoute      = "POST /api/v1/agent/permits/{id}/receipt"
	receiptByKeyRoute = "POST /api/v1/agent/attempts/receipt"
)

// router is what [http.ServeMux] offers for adding routes. Tests list the routes through it.
type router interface {
	Handle(pattern string, handler http.Handler)
	HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request))
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	s.route(mux)
	return s.checkOrigin(s.capBody(mux))
}

func (s *Server) route(mux router) {
	// Only these are open.
	mux.HandleFunc("GET /healthz", s.healthy)
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /.well-known/jwks.json", s.keySet)
	mux.HandleFunc("GET /api/v1/openapi.json", s.describe)

	mux.Handle("/graphql", s.graphql)
	mux.HandleFunc("GET /metrics", s.serveMetrics)
	s.routeMCP(mux)
	s.routeDashboard(mux)
	s.routeOpenID(mux)

	mux.Handle("POST /api/v1/agent/runs", endpoint(s, access.Claim, s.startRun))
	mux.Handle("POST /api/v1/agent/runs/{id}/attach", endpoint(s, access.Claim, s.attach))
	mux.Handle("POST /api/v1/agent/runs/{id}/wait", endpointForAny(s, []access.Ability{access.Claim, access.Act}, s.wait))
	mux.Handle(attemptRoute, s.metrics.TimeGate("attempt", endpoint(s, access.Act, s.attempt)))
	mux.Handle("POST /api/v1/agent/steps", endpoint(s, access.Act, s.step))
	mux.Handle(claimPermitRoute, s.metrics.TimeGate("claim", endpoint(s, access.Act, s.claimPermit)))
	mux.Handle(receiptRoute, s.metrics.TimeGate("receipt", endpoint(s, access.Act, s.receipt)))
	mux.Handle(receiptByKeyRoute, endpoint(s, access.Act, s.receiptByKey))
	mux.Handle("POST /api/v1/agent/runs/{id}/log", endpoint(s, access.Act, s.appendLog))
	mux.Handle("POST /api/v1/agent/runs/{id}/complete", endpoint(s, access.Act, s.complete))
	mux.Handle("POST /api/v1/agent/runs/{id}/fail", endpoint(s, access.Act, s.fail))
	mux.Handle("POST /api/v1/agent/policy-checks", endpoint(s, access.Claim, s.checkPolicy))
	mux.Handle("POST /api/v1/agent/policy-drafts", endpoint(s, access.Claim, draftPolicy))

	mux.Handle("GET /api/v1/service/permits", endpoint(s, access.Confirm, s.owed))
	mux.Handle("POST /api/v1/service/permits/{id}/receipt", endpoint(s, access.Confirm, s.confirm))

	mux.Handle("GET /api/v1/owner/runs/{id}", endpoint(s, access.Operate, reading(s, s.showRun)))
	mux.Handle("POST /api/v1/owner/runs/{id}/retry", endpoint(s, access.Operate, s.retry))
	mux.Handle("POST /api/v1/owner/runs/{id}/clarify", endpoint(s, access.Operate, s.clarify))
	mux.Handle("POST /api/v1/owner/runs/{id}/approve", endpoint(s, access.Operate, s.approve))
	mux.Handle("POST /api/v1/owner/runs/{id}/decline", endpoint(s, access.Operate, s.decline))
	mux.Handle("POST /api/v1/owner/runs/{id}/reconcile", endpoint(s, access.Operate, s.reconcile))
	mux.Handle("POST /api/v1/owner/runs/{id}/revoke", endpoint(s, access.Operate, s.revoke))

	mux.Handle("GET /api/v1/owner/runs/{id}/evidence", evidenceEndpoint(s, runEvidence))
	mux.Handle("GET /api/v1/owner/orders/{id}/evidence", evidenceEndpoint(s, orderEvidence, "after"))
	mux.Handle("GET /api/v1/owner/evidence", evidenceEndpoint(s, periodEvidence, "since", "until", "after"))

	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, fault.New(fault.NotFound, "there is no route %s %.200q; the API is at /graphql and under /api/v1", r.Method, r.URL.Path))
	})
}

func (s *Server) newGraphQL() *transport.Handler {
	limits := s.settings.Limits
	return transport.New(transport.Config{
		Executor: s.tracer.Operations(graph.NewExecutor(s.engine, graph.Limits{
			QueryDepth: limits.QueryDepth, JSONDepth: limits.JSONDepth, QueryTokens: limits.QueryTokens, QueryCost: limits.QueryCost,
			BodyBytes: limits.BodyBytes, PageSize: limits.PageSize, MaxPageSize: limits.MaxPageSize,
		}, s.allowance)),
		Allowance:        s.allowance,
		Authenticate:     s.authenticate,
		Watch:            s.engine.Tokens.Watch,
		MaxBodyBytes:     int64(limits.BodyBytes),
		MaxJSONDepth:     limits.JSONDepth,
		MaxSubscriptions: limits.SubscriptionsPerConnection,
		Logger:           s.logger,
	})
}

// capBody refuses a body that says it is too large before anything reads it. The GraphQL
// transport does that itself, in its own format. A body that hides its length, and that no route
// would read, is measured here.
func (s *Server) capBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > int64(s.settings.Limits.BodyBytes) && r.URL.Path != "/graphql" {
			s.refuse(w, r, s.errBodyTooLarge())
			return
		}
		if r.ContentLength < 0 && !takesBody(r) {
			if read, _ := io.CopyN(io.Discard, r.Body, int64(s.settings.Limits.BodyBytes)+1); read > int64(s.settings.Limits.BodyBytes) {
				s.refuse(w, r, s.errBodyTooLarge())
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func takesBody(r *http.Request) bool {
	path := r.URL.Path
	return r.Method == http.MethodPost && (path == "/graphql" || path == "/mcp" || strings.HasPrefix(path, "/api/"))
}

type health struct {
	Status string `json:"status"`
}

func (*Server) healthy(w http.ResponseWriter, _ *http.Request) {
	respond(w, http.StatusOK, jsonType, health{"ok"})
}

// ready does not ask Redis: without it a replica is slower to learn of changes, and no less correct.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	switch held, err := s.engine.Restore.Check(), s.engine.Store.Ping(ctx); {
	case errors.Is(err, store.ErrNoRoom):
		s.refuse(w, r, fault.New(fault.Unavailable, "%v", err))
	case errors.Is(err, store.ErrReadOnly):
		s.refuse(w, r, fault.New(fault.Unavailable, "%v", store.ErrReadOnly))
	case err != nil:
		s.refuse(w, r, fault.New(fault.Unavailable, "the database is not answering"))
	case held != nil:
		s.refuse(w, r, held)
	default:
		respond(w, http.StatusOK, jsonType, health{"ready"})
	}
}

func (s *Server) keySet(w http.ResponseWriter, r *http.Request) {
	keys, err := evidence.KeySet(r.Context(), s.engine.Store)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	respond(w, http.StatusOK, jsonType, keys)
}

// routeDashboard serves the dashboard's static files, which are open, and its way of signing in.
func (s *Server) routeDashboard(mux router) {
	for _, screens := range []string{"/{$}", "/inbox/", "/factories", "/factories/", "/tokens", "/people", "/explorer"} {
		mux.HandleFunc("GET "+screens, web.ServePage)
	}
	mux.Handle("GET /assets/", web.Assets())

	mux.Handle("POST /session", s.cookieEndpoint(s.signIn))
	mux.Handle("DELETE /session", s.cookieEndpoint(s.signOut))
	mux.HandleFunc("POST /session/links", s.newLink)
}
