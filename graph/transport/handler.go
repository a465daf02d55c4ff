// Package transport serves a GraphQL executor over POST, GET, server-sent events
// (graphql-sse, distinct connections) and WebSocket (graphql-transport-ws).
//
// It stands in for gqlgen's transports, which have no body cap, write deadline or
// subscription cap, and which stray from the protocols' statuses and close codes. It
// knows no schema, and leaves origins and CORS to the middleware in front of it.
//
// A stream says "complete" only when its operation has ended. When the connection ends
// first, as at shutdown or revocation, it says nothing, so that the client reconnects.
package transport

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/gorilla/websocket"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
)

// Config is what a [Handler] needs. Every field is required.
type Config struct {
	// Executor runs operations. An error with which it refuses one before execution
	// keeps its extensions.code, and does not pass through its error presenter. A
	// response with errors and no data ends a subscription as failed.
	Executor graphql.GraphExecutor
	// Authenticate turns an Authorization value into a context, derived from ctx, that
	// carries the caller. The value is the header's, or on a WebSocket the
	// "authorization" of connection_init, falling back to the upgrade's header. An error
	// that is not a [fault.Error] is logged and hidden.
	Authenticate func(ctx context.Context, r *http.Request, authorization string) (context.Context, error)
	// Watch returns a context, derived from the caller's, that ends with a [fault.Error]
	// as its cause when the caller's token is revoked or expires. The WebSockets and
	// event streams that showed the same authorization and cookies share one call.
	Watch func(ctx context.Context) (context.Context, context.CancelFunc)
	// Allowance has the room for large requests, and the turns to parse them.
	Allowance *allowance.Allowance
	// MaxBodyBytes caps a request's body, its query string and a WebSocket message.
	MaxBodyBytes int64
	// MaxJSONDepth caps the nesting of the JSON in a request.
	MaxJSONDepth int
	// MaxSubscriptions caps the subscriptions on one WebSocket and, counted apart, the
	// queries and mutations in progress on it.
	MaxSubscriptions int
	// Logger receives the internal causes that callers do not see.
	Logger *slog.Logger
}

// Handler serves GraphQL at whichever path it is mounted. A middleware that wraps the
// ResponseWriter must give it an Unwrap method, as [http.ResponseController] describes.
type Handler struct {
	config   Config
	upgrader websocket.Upgrader
	streams  streams
	watches  watches
}

// New returns a handler that is ready to serve.
func New(config Config) *Handler {
	h := &Handler{config: config}
	h.upgrader = websocket.Upgrader{
		HandshakeTimeout: writeTimeout,
		Subprotocols:     []string{subprotocol},
		ReadBufferSize:   readBufferBytes,
		WriteBufferPool:  &sync.Pool{}, // An idle socket holds no write buffer.
		CheckOrigin:      func(*http.Request) bool { return true },
		Error: func(w http.ResponseWriter, r *http.Request, status int, reason error) {
			if status < http.StatusInternalServerError {
				reason = withStatus(status, "the WebSocket handshake is not valid: %v", reason)
			}
			h.refuse(w, r, reason)
		},
	}
	return h
}

// ServeHTTP picks the transport that the request asks for.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	serve := h.serveRequest
	if websocket.IsWebSocketUpgrade(r) {
		serve = h.serveSocket
	}
	if err := serve(w, r); err != nil {
		h.refuse(w, r, err)
	}
}

// Shutdown ends every event stream, closes every WebSocket with 1001, refuses new ones,
// and waits until they are gone or ctx ends. Call it before [http.Server.Shutdown], which
// would wait for the streams, and before closing the channels behind subscriptions, which
// would tell clients that their feeds are complete.
func (h *Handler) Shutdown(ctx context.Context) error {
	select {
	case <-h.streams.endAll():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *Handler) authenticate(ctx context.Context, r *http.Request, authorization string) (_ context.Context, err error) {
	defer recoverInto(&err)
	return h.config.Authenticate(ctx, r, authorization)
}

func (h *Handler) tooLarge(what string) error {
	return fault.New(fault.LimitExceeded, "%s is over the limit of %d bytes; send less at once", what, h.config.MaxBodyBytes)
}
