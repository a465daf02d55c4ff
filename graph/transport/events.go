package transport

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// serveEvents answers with a stream of server-sent events. If the operation was refused,
// that is the stream's one event: an EventSource cannot read the body of a failed request.
func (h *Handler) serveEvents(caller context.Context, w http.ResponseWriter, r *http.Request, op operation, refused error) error {
	ctx, stream, err := h.streams.add(caller)
	if err != nil {
		return err
	}
	defer h.streams.remove(stream)
	unwatch, err := h.watch(ctx, credentialOf(r, r.Header.Get("Authorization")), stream)
	if err != nil {
		return err
	}
	defer unwatch()
	events := &eventWriter{w: w, controller: http.NewResponseController(w)}
	if err := events.setDeadline(); err != nil {
		return fmt.Errorf("an event stream needs write deadlines: %w", err)
	}

	// Starting first means that a client which has the headers misses no later event.
	var results *results
	failure := refused
	if failure == nil {
		results, failure = op.start(ctx)
	}
	w.Header().Set("X-Accel-Buffering", "no") // Or nginx holds events back.
	writeHeader(w, mediaEventStream, http.StatusOK)
	if events.ping() != nil {
		stream.end(errConnectionLost)
	}
	// The server's own last write, which ends the response, needs a deadline too.
	defer func() { _ = events.setDeadline() }()
	defer stream.keepAlive(events.ping)()

	send := func(event string, data []byte) {
		if events.write("event: %s\ndata: %s\n\n", event, data) != nil {
			stream.end(errConnectionLost)
		}
	}
	if failure == nil {
		failure = results.forward(ctx, func(response []byte) { send("next", response) })
	}
	if failure != nil && ctx.Err() == nil {
		send("next", errorsBody(h.present(ctx, failure)))
	}
	if ctx.Err() == nil {
		send("complete", nil)
	}
	return nil
}

// eventWriter lets events and keep-alives share a response, each under a deadline.
type eventWriter struct {
	mu         sync.Mutex
	w          http.ResponseWriter
	controller *http.ResponseController
}

// ping writes a comment, which clients ignore.
func (e *eventWriter) ping() error { return e.write(":\n\n") }

func (e *eventWriter) write(format string, args ...any) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.setDeadline(); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(e.w, format, args...); err != nil {
		return err
	}
	if err := e.controller.Flush(); err != nil {
		return err
	}
	// HTTP/2 resets a stream whose deadline passes, even while it is idle.
	return e.controller.SetWriteDeadline(time.Time{})
}

func (e *eventWriter) setDeadline() error {
	return e.controller.SetWriteDeadline(time.Now().Add(writeTimeout))
}
