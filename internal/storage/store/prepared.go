package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/lib/pq"
)

// maxPreparedArguments keeps long lists, whose length seldom comes again, from pushing out the statements that do.
const maxPreparedArguments = 400

// preparingConnector makes connections that parse and plan each statement once. Neither driver
// does so itself, and database/sql only for statements that are named in advance.
type preparingConnector struct {
	driver.Connector
	// keep is how many statements a connection keeps.
	keep int
	// setUp, if set, runs on each new connection.
	setUp string
}

// newPool keeps every connection that it opens, and with it the statements.
func newPool(connector driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

// driverConn is what both drivers' connections offer.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type driverStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return newPreparingConn(ctx, opened, c.keep, c.setUp)
}

// newPreparingConn closes the connection if it cannot be set up.
func newPreparingConn(ctx context.Context, opened driver.Conn, keep int, setUp string) (_ *preparingConn, err error) {
	conn := &preparingConn{driverConn: opened.(driverConn)}
	if keep > 0 {
		// Closing a statement fails only on a broken connection, which its next use reports.
		conn.statements, err = simplelru.NewLRU(keep, func(_ string, old driverStatement) { _ = old.Close() })
	}
	if err == nil && setUp != "" {
		_, err = conn.ExecContext(ctx, setUp, nil)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("set up a connection: %w", err), opened.Close())
	}
	return conn, nil
}

// preparingConn is used by one goroutine at a time, which reads a query's rows before it sends the next.
type preparingConn struct {
	driverConn
	// statements is nil if none are kept.
	statements *simplelru.LRU[string, driverStatement]
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !c.worthPreparing(args) {
		return c.driverConn.ExecContext(ctx, query, args)
	}
	statement, err := c.prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	c.forgetIfOutdated(query, err)
	return result, err
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return metered(ctx, func(ctx context.Context) (driver.Rows, error) { return c.query(ctx, query, args) })
}

func (c *preparingConn) query(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !c.worthPreparing(args) {
		return c.driverConn.QueryContext(ctx, query, args)
	}
	statement, err := c.prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	c.forgetIfOutdated(query, err)
	return rows, err
}

// worthPreparing leaves out what has no arguments: that may be a script, such as a migration.
func (c *preparingConn) worthPreparing(args []driver.NamedValue) bool {
	return c.statements != nil && len(args) > 0 && len(args) <= maxPreparedArguments
}

func (c *preparingConn) prepared(ctx context.Context, query string) (driverStatement, error) {
	if statement, ok := c.statements.Get(query); ok {
		return statement, nil
	}
	made, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	statement := made.(driverStatement)
	c.statements.Add(query, statement)
	return statement, nil
}

// forgetIfOutdated drops a statement that a migration has made useless, so that it fails only once.
func (c *preparingConn) forgetIfOutdated(query string, err error) {
	const resultChanged, statementGone = "0A000", "26000"
	if pqErr, ok := errors.AsType[*pq.Error](err); ok && (pqErr.Code == resultChanged || pqErr.Code == statementGone) {
		c.statements.Remove(query)
	}
}

func (c *preparingConn) CheckNamedValue(value *driver.NamedValue) error {
	if checker, ok := c.driverConn.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(value)
	}
	return driver.ErrSkip
}

// BeginTx keeps the driver from watching the context: database/sql rolls back for an ended one by itself.
func (c *preparingConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	return c.driverConn.BeginTx(context.WithoutCancel(ctx), options)
}

// Close frees the statements first where they live in this process: SQLite stays open until they are gone.
func (c *preparingConn) Close() error {
	if _, remote := c.driverConn.(driver.Tx); !remote {
		c.statements.Purge()
	}
	return c.driverConn.Close()
}
