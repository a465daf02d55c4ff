package transport

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// initTimeout is how long a client has to send connection_init. Pings do not extend it.
	initTimeout = 10 * time.Second
	// silenceTimeout is how long a client may neither write nor answer a ping.
	silenceTimeout = 3 * keepAliveInterval
	// closeTimeout is how long a client has to answer a close frame.
	closeTimeout = 2 * time.Second
	// maxInitBytes caps a message from a client that has not yet said who it is.
	maxInitBytes = 64 << 10
	// readBufferBytes is small, since each socket keeps its own and most only ever read pongs.
	readBufferBytes = 256
)

// socket is one graphql-transport-ws connection. It costs one goroutine, which
// reads, and one more for each operation in progress.
type socket struct {
	*stream
	handler *Handler
	conn    *websocket.Conn
	// request is dropped once the caller is known.
	request *http.Request

	writeMu    sync.Mutex
	operations operationSet
}

// serveSocket returns an error only if it has written nothing.
func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) error {
	ctx, stream, err := h.streams.add(context.WithoutCancel(r.Context()))
	if err != nil {
		return err
	}
	conn, err := h.upgrader.Upgrade(hijacker{w}, r, nil)
	if err != nil {
		h.streams.remove(stream)
		return nil //nolint:nilerr // The upgrader has answered.
	}
	// Returning frees the request's buffers and its deep stack.
	s := &socket{stream: stream, handler: h, conn: conn, request: r}
	go func() {
		defer h.streams.remove(stream)
		s.serve(ctx)
	}()
	return nil
}

// serve returns when the connection is closed and its operations have ended. Whoever
// finds a reason to close calls end, and the close frame is made from that reason.
func (s *socket) serve(ctx context.Context) {
	peerDone, closed := make(chan struct{}), make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(closed)
		s.close(ctx, peerDone)
	})
	stopPings := s.keepAlive(func() error {
		return s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
	})
	defer stopPings()

	s.end(s.runProtocol(ctx))
	s.discardInput()
	close(peerDone)
	<-closed
	s.operations.running.Wait()
}

// close says why the connection ends, and gives the peer a moment to read it.
func (s *socket) close(ctx context.Context, peerDone <-chan struct{}) {
	deadline := time.Now().Add(closeTimeout)
	if s.conn.WriteControl(websocket.CloseMessage, s.closeFrame(ctx), deadline) == nil {
		select {
		case <-peerDone:
		case <-time.After(time.Until(deadline)):
		}
	}
	_ = s.conn.Close() // Nothing is left to lose. This also frees blocked reads and writes.
}

// discardInput reads up to the peer's close frame. Hanging up with input unread would
// reset the connection, and the peer might never see our close code.
func (s *socket) discardInput() {
	for {
		if _, _, err := s.conn.NextReader(); err != nil {
			return
		}
	}
}

// read waits for a message of at most limit bytes. The limit is applied here because
// gorilla's own closes the connection without saying what the limit is.
func (s *socket) read(limit int64, readAll func(io.Reader) ([]byte, error)) (message, error) {
	kind, reader, err := s.conn.NextReader()
	if err != nil {
		return message{}, readFailure(err)
	}
	data, err := readAll(io.LimitReader(reader, limit+1))
	switch {
	case err != nil:
		return message{}, readFailure(err)
	case int64(len(data)) > limit:
		return message{}, closeWith(websocket.CloseMessageTooBig, "LIMIT_EXCEEDED: a message is over the limit of %d bytes", limit)
	case kind != websocket.TextMessage:
		return message{}, closeWith(closeBadRequest, "send messages as text, not binary")
	}
	var m message
	err = onNewStack(func() (err error) {
		m, err = parseMessage(data)
		return err
	})
	return m, err
}

var errReadTimeout = errors.New("no message arrived in time")

func readFailure(err error) error {
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return errReadTimeout
	}
	return errConnectionLost
}

// expectWithin gives the client this long to send something.
func (s *socket) expectWithin(timeout time.Duration) {
	_ = s.conn.SetReadDeadline(time.Now().Add(timeout)) // On a closed connection the read fails too.
}

func (s *socket) send(ctx context.Context, m message) { s.write(ctx, m.opening(), m.Payload) }

// frameBuffers lends buffers, so that an event to many sockets makes no garbage for each.
var frameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// write sends a message unless ctx has ended. A failed write ends the connection, so no
// message can follow one that was lost.
func (s *socket) write(ctx context.Context, opening, payload []byte) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if ctx.Err() != nil {
		return
	}
	frame := frameBuffers.Get().(*[]byte)
	defer frameBuffers.Put(frame)
	*frame = appendMessage((*frame)[:0], opening, payload)
	if s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || s.conn.WriteMessage(websocket.TextMessage, *frame) != nil {
		s.end(errConnectionLost)
	}
}

// hijacker lets gorilla, which predates [http.ResponseController], reach the connection
// through a middleware's wrapper.
type hijacker struct{ http.ResponseWriter }

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(h.ResponseWriter).Hijack()
}
