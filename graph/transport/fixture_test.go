package transport_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.uber.org/goleak"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	maxBodyBytes     = 4096
	maxJSONDepth     = 8
	maxSubscriptions = 3
)

// fixture is a handler on a running server, with a client for it.
type fixture struct {
	t       *testing.T
	handler *transport.Handler
	url     string
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	client  *http.Client
	feeds   chan feed
	log     logBuffer
	// revoke ends every caller's token.
	revoke func()
}

// start serves on a loopback port.
func start(t *testing.T) *fixture {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return startOn(t, listener, new(net.Dialer).DialContext)
}

// startInMemory serves over unbuffered pipes, which work with synctest's clock.
func startInMemory(t *testing.T) *fixture {
	t.Helper()
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	return startOn(t, listener, listener.dial)
}

func startOn(t *testing.T, listener net.Listener, dial func(context.Context, string, string) (net.Conn, error)) *fixture {
	t.Helper()
	valid, revoke := context.WithCancel(context.WithoutCancel(t.Context()))
	f := &fixture{t: t, dial: dial, feeds: make(chan feed, 100), revoke: revoke}
	f.client = &http.Client{Transport: &http.Transport{DialContext: dial}}

	s := &schema{parsed: gqlparser.MustLoadSchema(&ast.Source{Input: sdl}), feeds: f.feeds}
	exec := executor.New(s)
	exec.Use(s)
	f.handler = transport.New(transport.Config{
		Executor:     exec,
		Authenticate: authenticate,
		Watch: func(ctx context.Context) (context.Context, context.CancelFunc) {
			ctx, cancel := context.WithCancelCause(ctx)
			stop := context.AfterFunc(valid, func() { cancel(fault.New(fault.Unauthenticated, "the token was revoked")) })
			return ctx, func() { stop(); cancel(nil) }
		},
		Allowance: allowance.New(allowance.Config{
			BodyBytes: maxBodyBytes, Identify: func(context.Context) allowance.Caller { return allowance.Caller{} },
		}),
		MaxBodyBytes:     maxBodyBytes,
		MaxJSONDepth:     maxJSONDepth,
		MaxSubscriptions: maxSubscriptions,
		Logger:           slog.New(slog.NewTextHandler(&f.log, nil)),
	})

	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: wrapping(f.handler)}}
	server.Start()
	f.url = server.URL
	t.Cleanup(func() {
		require.NoError(t, f.handler.Shutdown(context.WithoutCancel(t.Context())))
		f.client.CloseIdleConnections()
		server.Close()
	})
	return f
}

func authenticate(ctx context.Context, _ *http.Request, authorization string) (context.Context, error) {
	switch name := strings.TrimPrefix(authorization, "Bearer "); name {
	case "ada", "grace":
		return context.WithValue(ctx, callerKey{}, name), nil
	case "hasty":
		return nil, fault.New(fault.RateLimited, "too many tries")
	case "unlucky":
		return nil, fault.New(fault.Unavailable, "the store is down")
	case "broken":
		return nil, errors.New("secret cause")
	case "panics":
		panic("secret cause")
	default:
		return nil, fault.New(fault.Unauthenticated, "unknown token")
	}
}

// wrapping hides the ResponseWriter, as a logging middleware does.
func wrapping(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(wrapper{w}, r) })
}

type wrapper struct{ http.ResponseWriter }

func (w wrapper) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// request is a POST from a known caller, until a test changes it.
func (f *fixture) request(body string) *http.Request {
	r, err := http.NewRequestWithContext(f.t.Context(), http.MethodPost, f.url, strings.NewReader(body))
	require.NoError(f.t, err)
	r.Header.Set("Authorization", "Bearer ada")
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/graphql-response+json")
	return r
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) do(r *http.Request) answer {
	f.t.Helper()
	response, err := f.client.Do(r)
	require.NoError(f.t, err)
	defer func() { require.NoError(f.t, response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// query is the JSON of a request that has only a document.
func query(document string) string { return `{"query":` + strconv.Quote(document) + `}` }

// requireRefusal checks for a response with the code, no data and no internal cause.
func requireRefusal(t *testing.T, code fault.Code, body string) {
	t.Helper()
	var response map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(body), &response), body)
	require.NotContains(t, response, "data")
	requireCode(t, code, response["errors"])
}

func requireCode(t *testing.T, code fault.Code, encoded json.RawMessage) {
	t.Helper()
	var errs gqlerror.List
	require.NoError(t, json.Unmarshal(encoded, &errs))
	require.NotEmpty(t, errs)
	for _, e := range errs {
		require.Equal(t, string(code), e.Extensions["code"], e.Message)
		require.NotContains(t, e.Message, "secret")
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	l.conns <- server
	return client, nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
