// Package server puts the engine on the network: configuration, sign-in, origins, REST and GraphQL.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/metrics"
	"github.com/andon/andon/internal/engine/openid"
	"github.com/andon/andon/internal/engine/tracing"
	"github.com/andon/andon/internal/storage/allowance"
)

// Server is one replica.
type Server struct {
	engine     *engine.Engine
	settings   Settings
	logger     *slog.Logger
	allowance  *allowance.Allowance
	graphql    *transport.Handler
	metrics    *metrics.Metrics
	tracer     *tracing.Tracer
	failures   *throttle
	requests   *throttle
	firstToken string
	// provider is nil unless people sign in by OpenID Connect.
	provider *openid.Provider
	// givenTokenID is the owner token that this start was given, if any.
	givenTokenID string
	// draining is set once the server has been told to stop.
	draining atomic.Bool
	// overloadWarning keeps refusals from flooding the log.
	overloadWarning rate.Sometimes
}

// Open prepares the data folder and migrates the database.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{settings: config.Settings.withDefaults(), logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler))}
	engineConfig, err := config.engine(s.settings, s.logger)
	if err != nil {
		return nil, err
	}
	if s.settings.OIDC != nil {
		if s.provider, err = openid.New(*s.settings.OIDC, config.getenv, s.logger); err != nil {
			return nil, err
		}
	}
	if s.tracer, err = tracing.Open(ctx, config.getenv, s.logger); err != nil {
		return nil, err
	}
	engineConfig.Tracer = s.tracer
	if s.engine, err = engine.Open(ctx, engineConfig); err != nil {
		s.tracer.Close()
		return nil, err
	}
	if s.firstToken, err = s.engine.Tokens.EnsureOwner(access.AsSystem(ctx), config.OwnerToken); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if given, err := s.engine.Tokens.Authenticate(ctx, strings.TrimSpace(config.OwnerToken)); err == nil {
		s.givenTokenID = given.TokenID
	}
	s.failures, s.requests = newThrottle(s.settings.Limits.FailedSignInsPerMinute), newThrottle(s.settings.Limits.RequestsPerMinute)
	s.allowance, s.overloadWarning.Interval = newAllowance(s.settings.Limits), time.Minute
	s.graphql, s.metrics = s.newGraphQL(), metrics.New(s.engine.Store, s.engine.Hub)
	return s, nil
}

// FirstOwnerToken returns the token that this start made, or "" if it made none. It cannot be read again.
func (s *Server) FirstOwnerToken() string { return s.firstToken }

// Engine returns the services behind the server.
func (s *Server) Engine() *engine.Engine { return s.engine }

// Serve answers requests and does background work until ctx ends, and then lets the requests
// under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	s.engine.Notify.LinkTo(cmp.Or(s.settings.PublicURL, urlOf(listener)))
	web := transport.NewServer(s.unreadyWhileDraining(s.tracer.Requests(s.routes(), "/healthz", "/readyz", "/metrics")))
	web.BaseContext = func(net.Listener) context.Context { return allowance.With(context.Background(), s.allowance) }
	web.ErrorLog = slog.NewLogLogger(s.logger.Handler(), slog.LevelWarn)
	// The engine outlives the last request, so that what that request changed reaches the feeds.
	engineCtx, stopEngine := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.engine.Run(engineCtx) })
	group.Go(func() error {
		if err := web.Serve(transport.CutOffStalled(listener)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		defer stopEngine()
		s.drain(context.WithoutCancel(ctx), web)
		return nil
	})
	return group.Wait()
}

// urlOf names a listener on every interface by its loopback address, which a browser can open.
func urlOf(listener net.Listener) string {
	address := listener.Addr()
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: tcp.Port}
	}
	return "http://" + address.String()
}

// Close sends the last traces, and ends the connections to the database and to Redis. Call it after Serve has returned.
func (s *Server) Close() error {
	s.tracer.Close()
	return s.engine.Close()
}
