package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/lib/pq"
)

// handOver has lib/pq run statements on a connection that pgx has opened. lib/pq cannot bind a sign-in
// to its TLS channel, insist on a way of signing in, or read a URL with several hosts.
// With no timeout, a reply may take any time.
func handOver(ctx context.Context, conn *pgconn.PgConn, timeout time.Duration) (driver.Conn, error) {
	line, err := takeLine(ctx, conn, timeout)
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	// None of this is sent. Given no password, lib/pq would look for one in a file.
	connector, err := pq.NewConnectorConfig(pq.Config{SSLMode: pq.SSLModeDisable, Password: "unused"})
	if err != nil {
		return nil, errors.Join(err, line.Close())
	}
	connector.Dialer(line)
	return connector.Connect(ctx)
}

func takeLine(ctx context.Context, conn *pgconn.PgConn, timeout time.Duration) (*openLine, error) {
	if err := conn.SyncConn(ctx); err != nil {
		return nil, err
	}
	opened, err := conn.Hijack()
	if err != nil {
		return nil, err
	}
	messages := []pgproto3.BackendMessage{&pgproto3.AuthenticationOk{}}
	for name, value := range opened.ParameterStatuses {
		messages = append(messages, &pgproto3.ParameterStatus{Name: name, Value: value})
	}
	line := &openLine{Conn: opened.Conn, opened: opened, replyTimeout: timeout}
	for _, message := range append(messages, &pgproto3.ReadyForQuery{TxStatus: opened.TxStatus}) {
		if line.greeting, err = message.Encode(line.greeting); err != nil {
			return nil, errors.Join(err, line.Close())
		}
	}
	return line, nil
}

// openLine is a connection that has signed in already, and lib/pq's dialer for it. It drops
// lib/pq's opening message, and answers that with the greeting that the server gave to pgx.
type openLine struct {
	net.Conn
	opened       *pgconn.HijackedConn
	replyTimeout time.Duration
	// greeting is the part that has not been read yet.
	greeting []byte
	dialed   bool
}

// Write begins the wait for a reply.
func (l *openLine) Write(p []byte) (int, error) {
	if len(l.greeting) > 0 {
		return len(p), nil
	}
	if l.replyTimeout > 0 {
		_ = l.SetDeadline(time.Now().Add(l.replyTimeout)) // On a closed connection the write fails too.
	}
	return l.Conn.Write(p)
}

func (l *openLine) Read(p []byte) (int, error) {
	if len(l.greeting) == 0 {
		return l.Conn.Read(p)
	}
	n := copy(p, l.greeting)
	l.greeting = l.greeting[n:]
	return n, nil
}

var errCancelSent = errors.New("the request to cancel needs no connection of the driver's")

// DialContext returns the line the first time. lib/pq dials again only to cancel a statement,
// which is left to pgx, since it has the key and the settings of TLS.
func (l *openLine) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	if !l.dialed {
		l.dialed = true
		return l, nil
	}
	conn, err := pgconn.Construct(l.opened)
	if err == nil {
		err = conn.CancelRequest(ctx)
	}
	return nil, errors.Join(errCancelSent, err)
}

func (l *openLine) Dial(network, address string) (net.Conn, error) {
	return l.DialContext(context.Background(), network, address)
}

func (l *openLine) DialTimeout(network, address string, _ time.Duration) (net.Conn, error) {
	return l.Dial(network, address)
}
