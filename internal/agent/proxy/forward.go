package proxy

import (
	"context"
	"io"
	"net"
	"sync"
)

// Forward joins each connection to a listener with a new one to address, until the listener is
// closed and ctx has ended.
func Forward(ctx context.Context, listener net.Listener, address string) {
	var open sync.WaitGroup
	defer open.Wait()
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		open.Go(func() {
			defer func() { _ = near.Close() }()
			if far, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
				join(ctx, end{near, near}, end{far, far})
				_ = far.Close()
			}
		})
	}
}

// end is one side of a tunnel.
type end struct {
	conn net.Conn
	from io.Reader
}

// join copies both ways, until both sides have finished or ctx has ended.
func join(ctx context.Context, a, b end) {
	closeBoth := func() { _, _ = a.conn.Close(), b.conn.Close() }
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(from, to end) {
		_, err := io.Copy(to.conn, from.from)
		// A side that has only finished writing may still wait for its answer.
		if half, ok := to.conn.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	var back sync.WaitGroup
	back.Go(func() { pass(b, a) })
	pass(a, b)
	back.Wait()
}
