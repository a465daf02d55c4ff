package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/lib/pq"
)

const (
	probeEvery = time.Second
	// silenceTimeout is how long PostgreSQL may leave a probe unanswered.
	silenceTimeout = 5 * time.Second
	// replyTimeout ends one connection that has gone silent while the others answer.
	replyTimeout = 30 * time.Second
)

var errSilent = fmt.Errorf("PostgreSQL has not answered for %s", silenceTimeout)

// watchdog ends every connection to a PostgreSQL that has gone silent, and refuses new ones until
// it answers again. The driver would wait for ever, whatever its context. A probe on a connection
// of its own tells silence from a slow statement, and costs the other statements nothing.
type watchdog struct {
	config pq.Config
	stop   func()

	mu sync.Mutex
	// probing and answering end when PostgreSQL is found silent, and with them their connections.
	// The first is renewed at once, and the second when a probe has had an answer.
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

// watchPostgres starts a watchdog. The caller must call its stop.
func watchPostgres(url string) (*watchdog, error) {
	config, err := pq.NewConfig(url)
	if err != nil {
		return nil, errPostgresURL
	}
	w := &watchdog{config: config, probing: newLifetime(), answering: newLifetime()}
	if _, err := pq.NewConnectorConfig(config); err != nil {
		return nil, errPostgresURL
	}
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

func (w *watchdog) run(ctx context.Context) {
	probes := sql.OpenDB(dialer{watchdog: w, within: &w.probing}.connector())
	defer probes.Close() //nolint:errcheck // It has only ever read.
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
		// A refusal is an answer too: the other connections will meet it without a wait.
		_ = probes.PingContext(context.WithoutCancel(ctx))
		if !silence.Stop() {
			w.renew(ctx, &w.probing)
		} else if answering.Err() != nil {
			w.renew(ctx, &w.answering)
		}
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

// dialer makes connections that the watchdog can end. With no timeout, a reply may take any time.
func (w *watchdog) dialer(timeout time.Duration) dialer {
	return dialer{watchdog: w, within: &w.answering, replyTimeout: timeout}
}

type dialer struct {
	watchdog     *watchdog
	within       *lifetime
	replyTimeout time.Duration
}

func (d dialer) connector() *pq.Connector {
	connector, _ := pq.NewConnectorConfig(d.watchdog.config) // watchPostgres has tried it.
	connector.Dialer(d)
	return connector
}

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	life := d.watchdog.current(d.within)
	if life.Err() != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: context.Cause(life)}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(life, cancel)()
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, life.explain(err)
	}
	return &watchedConn{Conn: conn, life: life, replyTimeout: d.replyTimeout, unwatch: context.AfterFunc(life, func() { _ = conn.Close() })}, nil
}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d dialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return d.DialContext(ctx, network, address)
}

// explain names the silence in place of the closing that it led to.
func (l lifetime) explain(err error) error {
	if err != nil && l.Err() != nil {
		return &net.OpError{Op: "wait", Err: context.Cause(l)}
	}
	return err
}

type watchedConn struct {
	net.Conn
	life         lifetime
	unwatch      func() bool
	replyTimeout time.Duration
	// deadline is the driver's own, which it sets while it connects.
	deadline time.Time
}

func (c *watchedConn) SetDeadline(deadline time.Time) error {
	if c.replyTimeout > 0 {
		c.deadline = deadline
	}
	return c.Conn.SetDeadline(deadline)
}

// Write begins the wait for a reply.
func (c *watchedConn) Write(p []byte) (int, error) {
	if c.replyTimeout > 0 {
		_ = c.Conn.SetDeadline(cmp.Or(c.deadline, time.Now().Add(c.replyTimeout))) // On a closed connection the write fails too.
	}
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

// connectPostgres returns a plain pool with a watchdog of its own, which closing the pool stops.
func connectPostgres(url string) (*sql.DB, error) {
	w, err := watchPostgres(url)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(closingConnector{w.dialer(0).connector(), w.stop}), nil
}

type closingConnector struct {
	*pq.Connector
	stop func()
}

func (c closingConnector) Close() error {
	c.stop()
	return nil
}
