// Package servertest starts real servers, on real stores, for tests.
//
// A package that uses it needs:
//
//	func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }
package servertest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

// Backend is a way to deploy.
type Backend string

// The backends.
const (
	SQLite Backend = "sqlite"
	// Postgres comes with Redis.
	Postgres Backend = "postgres"
)

// Each runs test on every backend, in parallel with each other and with other tests.
func Each(t *testing.T, test func(t *testing.T, backend Backend)) {
	t.Helper()
	t.Parallel()
	for _, backend := range []Backend{SQLite, Postgres} {
		t.Run(string(backend), func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

// Deployment is fresh storage, on which servers can be started.
type Deployment struct {
	// Config is what each server starts from.
	Config server.Config
	// Redis is nil on SQLite.
	Redis *testenv.RedisServer
}

// Deploy makes a deployment that lasts until the test ends.
func Deploy(t testing.TB, backend Backend) *Deployment {
	t.Helper()
	d := &Deployment{Config: server.Config{DataDir: t.TempDir(), OwnerToken: rand.Text() + rand.Text()}}
	if backend == Postgres {
		d.Config.DatabaseURL, d.Redis = testenv.Postgres(t, migrate), testenv.Redis(t)
		d.Config.RedisURL = d.Redis.URL
	}
	return d
}

func migrate(url string) error {
	db, err := store.Open(context.Background(), store.Config{PostgresURL: url})
	if err != nil {
		return err
	}
	return db.Close()
}

// Server is a running replica.
type Server struct {
	*server.Server
	URL        string
	OwnerToken string
	// Stop shuts it down. The end of the test does so too.
	Stop func()
}

// Start starts a server on a fresh deployment.
func Start(t testing.TB, backend Backend) *Server {
	t.Helper()
	return Deploy(t, backend).Start(t)
}

// Start starts a replica on a free port.
func (d *Deployment) Start(t testing.TB) *Server {
	t.Helper()
	return d.StartAt(t, "http://127.0.0.1:0")
}

// StartAt starts a replica at a URL, such as that of one that has stopped. An error in its log fails the test.
func (d *Deployment) StartAt(t testing.TB, url string) *Server {
	t.Helper()
	config := d.Config
	if config.Logger == nil {
		config.Logger = slog.New(failOnError{slog.NewTextHandler(t.Output(), nil), t})
	}
	replica, err := server.Open(t.Context(), config)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error, 1)
	go func() { served <- replica.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-served)
		require.NoError(t, replica.Close())
	})
	t.Cleanup(stop)
	return &Server{Server: replica, URL: "http://" + listener.Addr().String(), OwnerToken: config.OwnerToken, Stop: stop}
}

type failOnError struct {
	slog.Handler
	t testing.TB
}

func (h failOnError) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError {
		h.t.Errorf("the server logged an error: %s", record.Message)
	}
	return h.Handler.Handle(ctx, record)
}
