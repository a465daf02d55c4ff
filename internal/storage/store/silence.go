package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	probeEvery = time.Second
	// silenceTimeout is how long PostgreSQL may leave a probe unanswered.
	silenceTimeout = 5 * time.Second
	// replyTimeout ends one connection that has gone silent while the others answer.
	replyTimeout = 30 * time.Second
)

var errSilent = fmt.Errorf("PostgreSQL has not answered for %s", silenceTimeout)

// watchdog ends every connection to a PostgreSQL that has gone silent or read-only, and refuses new ones until
// a primary answers again. The driver would wait for ever, whatever its context, and a pool would keep its
// connections to a standby. A probe on a connection of its own tells silence from a slow statement, and costs
// the other statements nothing.
type watchdog struct {
	hosts *postgresHosts
	stop  func()
	// probed is the probes' connection, if they have one.
	probed *pgconn.PgConn

	mu sync.Mutex
	// probing and answering end when PostgreSQL is found silent, and with them their connections.
	// The first is renewed at once, and the second when a probe has had an answer.
	// The second also ends for as long as PostgreSQL is read-only.
	probing, answering lifetime
}

type lifetime struct {
	context.Context //nolint:containedctx // It stands for a span of time, not for a request.
	end             context.CancelCauseFunc
}

func newLifetime() lifetime {
	ctx, end := context.WithCancelCause(context.Background())
	return lifetime{ctx, end}
}

// Which servers a watchdog accepts.
const (
	primaryOnly   = false
	standbyWillDo = true
)

// watchPostgres starts a watchdog. The caller must call its stop.
func watchPostgres(url string, acceptStandby bool) (*watchdog, error) {
	parsed, err := parsePostgresURL(url)
	if err != nil {
		return nil, err
	}
	w := &watchdog{hosts: &postgresHosts{postgresURL: parsed, standbyWillDo: acceptStandby}, probing: newLifetime(), answering: newLifetime()}
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	running.Go(func() { w.run(ctx) })
	w.stop = func() {
		cancel()
		w.current(&w.probing).end(net.ErrClosed)
		running.Wait()
	}
	return w, nil
}

// connect opens a connection that the watchdog can end.
func (w *watchdog) connect(ctx context.Context) (session, error) {
	return w.hosts.connect(ctx, w.dialer(&w.answering))
}

func (w *watchdog) run(ctx context.Context) {
	defer w.dropProbed()
	for {
		select {
		case <-time.After(probeEvery):
		case <-ctx.Done():
			return
		}
		probing, answering := w.current(&w.probing), w.current(&w.answering)
		silence := time.AfterFunc(silenceTimeout, func() {
			answering.end(errSilent)
			probing.end(errSilent)
		})
		err := w.probe(context.WithoutCancel(ctx))
		if err != nil {
			w.dropProbed() // The next probe looks for the primary afresh.
		}
		switch {
		case !silence.Stop():
			w.renew(ctx, &w.probing)
		case errors.Is(err, ErrReadOnly):
			answering.end(ErrReadOnly)
		case answering.Err() != nil:
			// A refusal is an answer too: the other connections will meet it without a wait.
			w.renew(ctx, &w.answering)
		}
	}
}

func (w *watchdog) probe(ctx context.Context) error {
	if w.probed == nil {
		opened, err := w.hosts.connect(ctx, w.dialer(&w.probing))
		w.probed = opened.PgConn
		return err
	}
	state, err := askState(ctx, w.probed)
	if state.readOnly && !w.hosts.standbyWillDo {
		return ErrReadOnly
	}
	return err
}

func (w *watchdog) dropProbed() {
	if w.probed != nil {
		hangUp(w.probed)
		w.probed = nil
	}
}

func (w *watchdog) current(which *lifetime) lifetime {
	w.mu.Lock()
	defer w.mu.Unlock()
	return *which
}

func (w *watchdog) renew(running context.Context, which *lifetime) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if running.Err() == nil {
		*which = newLifetime()
	}
}

// dialer makes connections that end with one lifetime of the watchdog's.
type dialer struct {
	life      lifetime
	keepAlive net.KeepAliveConfig
}

func (w *watchdog) dialer(within *lifetime) dialer {
	return dialer{w.current(within), w.hosts.keepAlive}
}

func (d dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if d.life.Err() != nil {
		return nil, d.life.explain(net.ErrClosed)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.life, cancel)()
	system := net.Dialer{KeepAlive: -1, KeepAliveConfig: d.keepAlive} // The second overrides the first, if it is enabled.
	conn, err := system.DialContext(ctx, network, address)
	if err != nil {
		return nil, d.life.explain(err)
	}
	return &watchedConn{Conn: conn, life: d.life, unwatch: context.AfterFunc(d.life, func() { _ = conn.Close() })}, nil
}

// explain names why the lifetime ended, in place of the closing that this led to.
func (l lifetime) explain(err error) error {
	if err != nil && l.Err() != nil {
		return &net.OpError{Op: "wait", Err: context.Cause(l)}
	}
	return err
}

type watchedConn struct {
	net.Conn
	life    lifetime
	unwatch func() bool
}

func (c *watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.life.explain(err)
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	return n, c.life.explain(err)
}

func (c *watchedConn) Close() error {
	if !c.unwatch() {
		return nil // The watchdog has closed it.
	}
	return c.Conn.Close()
}
