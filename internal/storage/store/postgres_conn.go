package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lib/pq"
)

// postgresConnector makes the connections of one pool.
type postgresConnector struct {
	watchdog *watchdog
	// replyTimeout bounds the wait for each reply, unless it is zero.
	replyTimeout time.Duration
	// keep is how many statements a connection keeps prepared. With none, it leaves nothing on a pooler's sessions.
	keep int
	// settings each have the form "name = value".
	settings []string
	// ownSessions is set once a pooler is known to keep each client on one connection to the server.
	ownSessions bool
}

func (postgresConnector) Driver() driver.Driver { return pq.Driver{} }

func (c postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	session, err := c.watchdog.connect(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := handOver(ctx, session.PgConn, c.replyTimeout)
	if err != nil {
		return nil, connectError{err}
	}
	var setUp string
	conn := &postgresConn{shared: session.pooled && !c.ownSessions, tx: opened.(driver.Tx)}
	for _, setting := range c.settings {
		if conn.shared {
			conn.setLocal += "SET LOCAL " + setting + "; "
		} else {
			setUp += "SET " + setting + "; "
		}
	}
	if conn.preparingConn, err = newPreparingConn(ctx, opened, c.keep, setUp); err != nil {
		return nil, err
	}
	return conn, nil
}

// postgresConn is a connection that may be on a different session of the server in each transaction.
type postgresConn struct {
	*preparingConn
	// tx ends the current transaction: a connection of lib/pq is its own transaction.
	tx driver.Tx
	// shared is set behind a pooler of transactions. Nothing set for a session would last there,
	// so each transaction begins with setLocal, and a statement on its own gets a transaction.
	shared   bool
	setLocal string
	inTx     bool
	// readOnly is set once the server has refused a write. A new connection may reach the new primary.
	readOnly bool
}

type openingKey struct{}

// withOpening has a PostgreSQL transaction's first statement sent with its BEGIN, which saves a round trip.
func withOpening(ctx context.Context, statement string) context.Context {
	return context.WithValue(ctx, openingKey{}, statement)
}

// BeginTx never says READ WRITE, as lib/pq would, since that overrides an operator who has made the database read-only.
func (c *postgresConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	level := sql.IsolationLevel(options.Isolation)
	if level == sql.LevelDefault {
		level = sql.LevelReadCommitted
	}
	begin := "BEGIN ISOLATION LEVEL " + strings.ToUpper(level.String())
	if options.ReadOnly {
		begin += " READ ONLY"
	}
	opening, _ := ctx.Value(openingKey{}).(string)
	// database/sql rolls back for an ended context by itself.
	if _, err := c.preparingConn.ExecContext(context.WithoutCancel(ctx), begin+"; "+c.setLocal+opening, nil); err != nil {
		_ = c.tx.Rollback() // If that fails too, the driver marks the connection as broken.
		return nil, err
	}
	c.inTx = true
	return c, nil
}

func (c *postgresConn) Commit() error {
	c.inTx = false
	return c.note(c.tx.Commit())
}

func (c *postgresConn) Rollback() error {
	c.inTx = false
	return c.tx.Rollback()
}

// ExecContext sends a statement that has no arguments as it is. It may be one that no transaction can hold, such as a REINDEX.
func (c *postgresConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !c.shared || c.inTx || len(args) == 0 {
		result, err := c.preparingConn.ExecContext(ctx, query, args)
		return result, c.note(err)
	}
	if _, err := c.BeginTx(ctx, driver.TxOptions{}); err != nil {
		return nil, err
	}
	result, err := c.ExecContext(ctx, query, args)
	return result, c.end(err)
}

func (c *postgresConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !c.shared || c.inTx {
		rows, err := c.preparingConn.QueryContext(ctx, query, args)
		return rows, c.note(err)
	}
	if _, err := c.BeginTx(ctx, driver.TxOptions{}); err != nil {
		return nil, err
	}
	rows, err := c.QueryContext(ctx, query, args)
	if err != nil {
		return nil, c.end(err)
	}
	return &committingRows{driverRows: rows.(driverRows), conn: c}, nil
}

// end commits the transaction of a single statement, unless that has failed.
func (c *postgresConn) end(failure error) error {
	if failure != nil {
		_ = c.Rollback() // If that fails too, the driver marks the connection as broken.
		return failure
	}
	if err := c.Commit(); err != nil {
		// It may have landed, so database/sql must not take it for a bad connection and run it again.
		return fmt.Errorf("commit: %w", withoutRetry(err))
	}
	return nil
}

func withoutRetry(err error) error {
	if errors.Is(err, driver.ErrBadConn) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (c *postgresConn) note(err error) error {
	c.readOnly = c.readOnly || hasCode(err, readOnlyTransaction)
	return err
}

func (c *postgresConn) IsValid() bool { return !c.readOnly && c.preparingConn.IsValid() }

// committingRows end their transaction after the last row, so that whoever reads them all learns if the commit failed.
type committingRows struct {
	driverRows
	// conn is nil once the transaction has ended.
	conn *postgresConn
}

func (r *committingRows) Next(values []driver.Value) error {
	err := r.driverRows.Next(values)
	if errors.Is(err, io.EOF) {
		if err := r.Close(); err != nil {
			return err
		}
	}
	return err
}

func (r *committingRows) Close() error {
	conn := r.conn
	if conn == nil {
		return nil
	}
	r.conn = nil
	return conn.end(r.driverRows.Close())
}
