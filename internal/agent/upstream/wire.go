package upstream

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// wire watches the messages that pass. The SDK's errors do not say whether a request left,
// and its results have their numbers rounded.
type wire struct {
	mcp.Connection
	transport mcp.Transport
	// shared is set where all messages are written to one stream.
	shared bool

	mu      sync.Mutex
	pending map[jsonrpc.ID]*exchange
}

// exchange is what the wire saw of one call.
type exchange struct {
	// id is valid from the moment that any of the request may have left.
	id       jsonrpc.ID
	response *jsonrpc.Response
}

type (
	exchangeKey struct{}
	noNoticeKey struct{}
)

// withoutNotice keeps the server from being told that a request with this context has been given up.
func withoutNotice(ctx context.Context) context.Context {
	return context.WithValue(ctx, noNoticeKey{}, true)
}

// observe reports on the request that call sends with its context.
func (w *wire) observe(ctx context.Context, call func(context.Context)) exchange {
	seen := new(exchange)
	call(context.WithValue(ctx, exchangeKey{}, seen))
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pending, seen.id)
	return *seen
}

// Connect implements [mcp.Transport].
func (w *wire) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	w.pending = map[jsonrpc.ID]*exchange{}
	w.Connection, err = w.transport.Connect(ctx)
	return w, err
}

// Write returns when ctx ends, even if the server has stopped reading. On a shared stream the
// message is then still written whole, since half of one would spoil those that follow.
func (w *wire) Write(ctx context.Context, message jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	request, isRequest := message.(*jsonrpc.Request)
	if isRequest && !request.IsCall() && ctx.Value(noNoticeKey{}) != nil {
		return nil
	}
	if seen, observed := ctx.Value(exchangeKey{}).(*exchange); observed && isRequest && request.IsCall() {
		w.mu.Lock()
		seen.id, w.pending[request.ID] = request.ID, seen
		w.mu.Unlock()
	}
	if !w.shared {
		return w.Connection.Write(ctx, message)
	}
	written := make(chan error, 1)
	go func() { written <- w.Connection.Write(context.WithoutCancel(ctx), message) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Read keeps the first response to each observed request.
func (w *wire) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := w.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		if seen := w.pending[response.ID]; seen != nil && seen.response == nil {
			seen.response = response
		}
	}
	return message, err
}
