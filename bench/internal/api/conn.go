// Package api is a lean client of Andon's public API. The load shares its cores with the
// server, so it keeps one connection for each goroutine and decodes only what it needs.
package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

// patience outlasts the server's longest poll.
const patience = 90 * time.Second

// Conn is one HTTP connection, for one goroutine at a time. It dials on first use.
type Conn struct {
	address string
	socket  net.Conn
	reader  *bufio.Reader
	request []byte
	reply   bytes.Buffer
	used    time.Time
}

// Conns returns n connections to a server at HOST:PORT.
func Conns(address string, n int) []*Conn {
	conns := make([]*Conn, n)
	for i := range conns {
		conns[i] = &Conn{address: address}
	}
	return conns
}

// Close hangs up. A later request dials again.
func (c *Conn) Close() {
	if c.socket != nil {
		_ = c.socket.Close() // Nothing is buffered.
		c.socket = nil
	}
}

// Send makes a request, and returns a body that is valid until the next. Any status but 2xx is an error.
func (c *Conn) Send(ctx context.Context, method, path, token string, body []byte) ([]byte, error) {
	if time.Since(c.used) > 20*time.Second {
		c.Close() // The server may be about to close an idle connection.
	}
	if c.socket == nil {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", c.address)
		if err != nil {
			return nil, err
		}
		c.socket, c.reader = socket, bufio.NewReader(socket)
	}
	c.used = time.Now()
	if err := c.socket.SetDeadline(c.used.Add(patience)); err != nil {
		return nil, err
	}
	c.request = fmt.Appendf(c.request[:0],
		"%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, path, c.address, token, len(body), body)
	if _, err := c.socket.Write(c.request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	c.reply.Reset()
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s %s: %s: %.500s", method, path, response.Status, c.reply.Bytes())
	}
	return c.reply.Bytes(), nil
}

// Post sends JSON, and decodes the reply.
func Post[Reply any](ctx context.Context, c *Conn, path, token string, body []byte) (reply Reply, err error) {
	received, err := c.Send(ctx, http.MethodPost, path, token, body)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(received, &reply)
	return reply, err
}

// Ask runs a GraphQL operation whose one root field has the alias "it", and returns that field.
// The variables are a JSON object.
func Ask[Field any](ctx context.Context, c *Conn, token, query, variables string) (Field, error) {
	type result struct {
		Data   struct{ It Field }
		Errors json.RawMessage
	}
	reply, err := Post[result](ctx, c, "/graphql", token, fmt.Appendf(nil, `{"query":%q,"variables":%s}`, query, variables))
	if err == nil && reply.Errors != nil {
		err = fmt.Errorf("%.60s: %.500s", query, reply.Errors)
	}
	return reply.Data.It, err
}
