package transport_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

const subprotocol = "graphql-transport-ws"

type client struct {
	t    *testing.T
	conn *websocket.Conn
}

type message struct {
	Type    string
	ID      string
	Payload json.RawMessage
}

// open makes a socket, and says nothing on it.
func (f *fixture) open(header http.Header, subprotocols ...string) *client {
	f.t.Helper()
	dialer := websocket.Dialer{NetDialContext: f.dial, Subprotocols: subprotocols}
	conn, response, err := dialer.DialContext(f.t.Context(), "ws"+strings.TrimPrefix(f.url, "http"), header)
	require.NoError(f.t, err)
	require.NoError(f.t, response.Body.Close())
	f.t.Cleanup(func() { _ = conn.Close() })
	return &client{f.t, conn}
}

// connect makes a socket for a known caller.
func (f *fixture) connect() *client {
	f.t.Helper()
	c := f.open(nil, subprotocol)
	c.init("Bearer ada")
	c.expect(`{"type":"connection_ack"}`)
	return c
}

// bareUpgrade asks for a WebSocket without the rest of the handshake.
func (f *fixture) bareUpgrade() *http.Request {
	r := f.get("")
	r.Header.Set("Connection", "Upgrade")
	r.Header.Set("Upgrade", "websocket")
	return r
}

func (c *client) send(text string) {
	c.t.Helper()
	require.NoError(c.t, c.conn.WriteMessage(websocket.TextMessage, []byte(text)))
}

func (c *client) init(authorization string) {
	c.t.Helper()
	c.send(fmt.Sprintf(`{"type":"connection_init","payload":{"authorization":%q}}`, authorization))
}

func (c *client) subscribe(id, document string) {
	c.t.Helper()
	c.send(fmt.Sprintf(`{"type":"subscribe","id":%q,"payload":%s}`, id, query(document)))
}

func (c *client) complete(id string) {
	c.t.Helper()
	c.send(fmt.Sprintf(`{"type":"complete","id":%q}`, id))
}

func (c *client) read() (m message) {
	c.t.Helper()
	require.NoError(c.t, c.conn.ReadJSON(&m))
	return m
}

func (c *client) expect(want string) {
	c.t.Helper()
	_, got, err := c.conn.ReadMessage()
	require.NoError(c.t, err)
	require.JSONEq(c.t, want, string(got))
}

func (c *client) expectNext(id, data string) {
	c.t.Helper()
	c.expect(fmt.Sprintf(`{"type":"next","id":%q,"payload":{"data":%s}}`, id, data))
}

func (c *client) expectComplete(id string) {
	c.t.Helper()
	c.expect(fmt.Sprintf(`{"type":"complete","id":%q}`, id))
}

func (c *client) expectError(id string, code fault.Code) {
	c.t.Helper()
	m := c.read()
	require.Equal(c.t, "error", m.Type)
	require.Equal(c.t, id, m.ID)
	requireCode(c.t, code, m.Payload)
}

// expectNothing checks that the next message is the answer to a ping.
func (c *client) expectNothing() {
	c.t.Helper()
	c.send(`{"type":"ping"}`)
	c.expect(`{"type":"pong"}`)
}

// expectClose checks that the next thing to arrive is a close frame, and returns its reason.
func (c *client) expectClose(code int) string {
	c.t.Helper()
	_, text, err := c.conn.ReadMessage()
	var closed *websocket.CloseError
	require.ErrorAs(c.t, err, &closed, "got the message %s", text)
	require.Equal(c.t, code, closed.Code, closed.Text)
	return closed.Text
}
