package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	pingInterval = 15 * time.Second
	// silenceLimit gives up on a connection that has answered no ping for this long.
	silenceLimit = 3 * pingInterval

	closeUnauthorized = 4401
	closeForbidden    = 4403
)

// socket is one connection that speaks graphql-transport-ws. One goroutine reads from it.
type socket struct {
	api     transport
	conn    *websocket.Conn
	writing sync.Mutex
	cancel  context.CancelFunc
	closed  chan struct{}
}

type message[Payload any] struct {
	ID      string  `json:"id,omitempty"`
	Type    string  `json:"type"`
	Payload Payload `json:"payload,omitzero"`
}

// dial returns a connection that the server has acknowledged. It closes when ctx ends.
func (t transport) dial(ctx context.Context) (*socket, error) {
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}, HandshakeTimeout: silenceLimit}
	if base, ok := cmp.Or(t.http.Transport, http.DefaultTransport).(*http.Transport); ok {
		dialer.Proxy, dialer.NetDialContext = base.Proxy, base.DialContext
		if dialer.TLSClientConfig = base.TLSClientConfig.Clone(); dialer.TLSClientConfig != nil {
			dialer.TLSClientConfig.NextProtos = nil // An upgrade needs HTTP/1.1.
		}
	}
	address := t.base.JoinPath("graphql")
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	conn, response, err := dialer.DialContext(ctx, address.String(), nil)
	if response != nil {
		defer func() { _ = response.Body.Close() }()
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		body, _ := io.ReadAll(response.Body) // The dialer has already buffered it.
		return nil, t.refusal(response.StatusCode, body)
	}
	if err != nil {
		return nil, t.unreachable(ctx, err)
	}

	ctx, cancel := context.WithCancel(ctx)
	s := &socket{api: t, conn: conn, cancel: cancel, closed: make(chan struct{})}
	go s.keepAlive(ctx)
	if err := s.signIn(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) signIn() error {
	if err := s.send("", "connection_init", map[string]string{"authorization": "Bearer " + s.api.token}); err != nil {
		return err
	}
	for {
		if received, err := s.receive(); err != nil || received.Type == "connection_ack" {
			return err
		}
	}
}

// keepAlive pings until ctx ends, and then closes the connection, which ends any read.
func (s *socket) keepAlive(ctx context.Context) {
	defer close(s.closed)
	defer func() { _ = s.conn.Close() }()
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = s.send("", "ping", nil) // The reader notices a broken connection.
		case <-ctx.Done():
			goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
			_ = s.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
			return
		}
	}
}

func (s *socket) close() {
	s.cancel()
	<-s.closed
}

func (s *socket) send(id, kind string, payload any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(pingInterval)) // It cannot fail.
	if err := s.conn.WriteJSON(message[any]{ID: id, Type: kind, Payload: payload}); err != nil {
		return s.lost(err)
	}
	return nil
}

// receive returns the next message, having answered it if it is a ping.
func (s *socket) receive() (message[json.RawMessage], error) {
	var received message[json.RawMessage]
	if err := s.conn.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return received, s.lost(err)
	}
	if err := s.conn.ReadJSON(&received); err != nil {
		return received, s.lost(err)
	}
	if received.Type == "ping" {
		return received, s.send("", "pong", nil)
	}
	return received, nil
}

// nextEvent returns the next event of any subscription, and that subscription's ID.
func nextEvent[Event any](s *socket) (none Event, id string, err error) {
	for {
		received, err := s.receive()
		if err != nil {
			return none, "", err
		}
		switch received.Type {
		case "next":
			var reply struct {
				Data   struct{ Event Event }
				Errors graphErrors
			}
			err := s.api.decode(received.Payload, &reply)
			return reply.Data.Event, received.ID, cmp.Or(err, reply.Errors.first())
		case "error":
			var errs graphErrors
			err := s.api.decode(received.Payload, &errs)
			return none, "", cmp.Or(err, errs.first(), s.lost(errFeedEnded))
		case "complete":
			return none, "", s.lost(errFeedEnded)
		}
	}
}

var errFeedEnded = errors.New("the server ended a feed")

// lost explains a broken connection. Only a refused token makes another try pointless.
func (s *socket) lost(cause error) error {
	if websocket.IsCloseError(cause, closeUnauthorized, closeForbidden) {
		return &Error{Code: CodeUnauthenticated, Message: "the server refused the token: it is unknown, expired or revoked"}
	}
	return &UnreachableError{URL: s.api.base.String(), Cause: cause}
}
