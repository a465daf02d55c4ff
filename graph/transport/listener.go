package transport

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// ReadTimeout is how long a request or a message may take to arrive. It leaves time to wait for room.
	ReadTimeout = 45 * time.Second
	// writeStepBytes is how much a client must read within each writeTimeout.
	writeStepBytes = 256 << 10
)

// NewServer returns a server that waits only so long for a request. Serve it on [CutOffStalled].
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: ReadTimeout, IdleTimeout: idleTimeout}
}

// CutOffStalled returns a listener whose connections fail a write that the client does not keep
// reading. [http.Server.WriteTimeout] would end long polls and streams too.
func CutOffStalled(listener net.Listener) net.Listener { return pacedListener{listener} }

type pacedListener struct{ net.Listener }

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{Conn: conn}, nil
}

type pacedConn struct {
	net.Conn
	// hasDeadline is set while the connection's user has a deadline of its own for writes.
	hasDeadline atomic.Bool
}

func (c *pacedConn) SetDeadline(deadline time.Time) error {
	c.hasDeadline.Store(!deadline.IsZero())
	return c.Conn.SetDeadline(deadline)
}

func (c *pacedConn) SetWriteDeadline(deadline time.Time) error {
	c.hasDeadline.Store(!deadline.IsZero())
	return c.Conn.SetWriteDeadline(deadline)
}

func (c *pacedConn) Write(p []byte) (written int, err error) {
	if c.hasDeadline.Load() {
		return c.Conn.Write(p)
	}
	for step := range slices.Chunk(p, writeStepBytes) {
		_ = c.Conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // On a closed connection the write fails too.
		n, err := c.Conn.Write(step)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// CloseWrite is how net/http lets a client read its refusal before an unread body resets the connection.
func (c *pacedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}
