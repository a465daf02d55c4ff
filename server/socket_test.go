package server_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	. "github.com/andon/andon/internal/test/servertest"
)

// socket is a WebSocket on which a token has been shown.
type socket struct {
	*websocket.Conn
	t *testing.T
}

func dial(t *testing.T, server *Server, token string) socket {
	t.Helper()
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}}
	conn, response, err := dialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(server.URL, "http")+"/graphql", nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(patience)))
	s := socket{conn, t}
	s.send(`{"type": "connection_init", "payload": {"authorization": "Bearer ` + token + `"}}`)
	return s
}

func (s socket) send(message string) {
	s.t.Helper()
	require.NoError(s.t, s.WriteMessage(websocket.TextMessage, []byte(message)))
}

func (s socket) subscribe(id string, operation call) {
	s.t.Helper()
	s.send(`{"type": "subscribe", "id": "` + id + `", "payload": ` + operation.body + `}`)
}

// next returns the next result, error or pong, or the reason for which the socket was closed.
func (s socket) next() answer {
	s.t.Helper()
	for {
		_, message, err := s.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			code, _, _ := strings.Cut(closed.Text, ":")
			return answer{code: code, body: closed.Text}
		}
		require.NoError(s.t, err)
		if kind := gjson.GetBytes(message, "type").Str; kind != "connection_ack" && kind != "complete" {
			return answer{code: gjson.GetBytes(message, "payload.0.extensions.code").Str, body: string(message)}
		}
	}
}

// refusal returns the first refusal of a subscription before it began, or an answer with no code.
func (s socket) refusal() answer {
	s.t.Helper()
	s.send(`{"type": "ping"}`)
	return s.next()
}
