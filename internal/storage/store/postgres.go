package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"entgo.io/ent/dialect"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// postgresStatements is how many each connection keeps planned, in the database's memory.
const postgresStatements = 96

var planningSettings = []string{
	// A plan that was made for a small table would read all of it once it has grown.
	// The cost that this puts on other plans would set the compiler off.
	"enable_seqscan = off", "jit = off",
	// Keep a statement's first plan. PostgreSQL would plan it five times more, and one with a LIMIT for ever.
	// Such a plan expects a third of a table to be overdue, and would start processes to share out no rows.
	"plan_cache_mode = force_generic_plan", "max_parallel_workers_per_gather = 0",
}

var lockingSettings = []string{
	// Under a stricter default, a statement would not see what was committed while it waited for a lock.
	"default_transaction_isolation = 'read committed'",
	// End a transaction whose replica is frozen or cut off, and which would otherwise keep its locks for as long.
	"idle_in_transaction_session_timeout = '10s'",
	// End that replica's transactions that were queued for a lock. Each would otherwise
	// get it in turn, and idle with it. A live replica's transaction is simply run again.
	"lock_timeout = '5s'",
}

func openPostgres(ctx context.Context, config Config) (_ *backend, err error) {
	if err := config.checkConnections(); err != nil {
		return nil, err
	}
	watchdog, err := watchPostgres(config.PostgresURL, primaryOnly)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			watchdog.stop()
			err = fmt.Errorf("open PostgreSQL: %w", err)
		}
	}()
	pooling, err := findPooling(ctx, watchdog)
	if err != nil {
		return nil, err
	}
	if err := migratePostgres(ctx, watchdog, config.Logger); err != nil {
		return nil, err
	}
	listener, err := newListenerPool(ctx, watchdog)
	if err != nil {
		return nil, err
	}

	pool := func(size int, settings []string) *sql.DB {
		pool := newPool(postgresConnector{
			watchdog: watchdog, replyTimeout: replyTimeout, keep: postgresStatements, settings: settings, ownSessions: pooling == sessionPooling,
		}, size)
		if pooling == sessionPooling {
			pool.SetConnMaxIdleTime(pooledIdleTime)
		}
		return pool
	}
	sizes := shareConnections(cmp.Or(config.PostgresConnections, pooling.defaultConnections()))
	b := &backend{
		dialect:  dialect.Postgres,
		writer:   pool(sizes.writers, slices.Concat(planningSettings, lockingSettings)),
		reader:   pool(sizes.readers, planningSettings),
		snapshot: &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true},
	}
	for lane := range b.lanes {
		b.lanes[lane] = pool(sizes.perLane, planningSettings)
	}
	b.newJobs = func() (*jobs, error) {
		driver := riverdatabasesql.NewWithPgxListener(b.writer, listener)
		if pooling == transactionPooling {
			return newJobsWithoutListening(driver, postgresJobPoll, config)
		}
		return newJobs(driver, postgresJobPoll, config)
	}
	b.room.check = func(ctx context.Context) error { return checkPostgresRoom(ctx, b.reader) }
	b.close = func() error {
		defer watchdog.stop()
		listener.Close()
		return b.closePools()
	}
	return b, nil
}

// newListenerPool is how River hears of new jobs; polling for them would add half a second to each rung.
// It connects when it is first used, to the host that the other connections have found.
func newListenerPool(ctx context.Context, w *watchdog) (*pgxpool.Pool, error) {
	config := w.hosts.pool.Copy()
	config.MinConns, config.MinIdleConns = 0, 0
	config.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		conn.Config = *w.hosts.config(int(w.hosts.favourite.Load()), w.dialer(&w.answering))
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		return nil
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// connectPostgres returns a plain pool with a watchdog of its own, which closing the pool stops.
func connectPostgres(url string) (*sql.DB, error) {
	w, err := watchPostgres(url, standbyWillDo)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(closingConnector{postgresConnector{watchdog: w}}), nil
}

type closingConnector struct{ postgresConnector }

func (c closingConnector) Close() error {
	c.watchdog.stop()
	return nil
}
