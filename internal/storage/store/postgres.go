package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"entgo.io/ent/dialect"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// Reads have a pool of their own, so that writers waiting for a lock cannot starve them.
const (
	postgresWriters = 16
	postgresReaders = 6
	// postgresStatements is how many each connection keeps planned, in the database's memory.
	postgresStatements = 96
)

const (
	// keepToIndexes stops a plan that was made for a small table from reading all of it once it has grown.
	// The cost that this puts on other plans would set the compiler off.
	keepToIndexes = "SET enable_seqscan = off; SET jit = off;"
	// planOnce keeps a statement's first plan. PostgreSQL would plan it five times more, and one with a LIMIT for ever.
	// Such a plan expects a third of a table to be overdue, and would start processes to share out no rows.
	planOnce = "SET plan_cache_mode = force_generic_plan; SET max_parallel_workers_per_gather = 0;"
	// seeLatest overrides a stricter default, under which a transaction would not see what was committed while it waited for a lock.
	seeLatest = "SET default_transaction_isolation = 'read committed';"
	// limitIdling ends a transaction whose replica is frozen or cut off, and which would otherwise keep its locks for as long.
	limitIdling = "SET idle_in_transaction_session_timeout = '10s';"
	// limitWaiting ends that replica's transactions that were queued for a lock. Each would otherwise
	// get it in turn, and idle with it. A live replica's transaction is simply run again.
	limitWaiting = "SET lock_timeout = '5s';"
)

// errPostgresURL leaves out the parser's words, which may quote the password.
var errPostgresURL = errors.New("the database URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/NAME?sslmode=MODE")

func openPostgres(ctx context.Context, config Config) (*backend, error) {
	// River hears of new jobs through pgx; polling for them would add half a second to each rung.
	listening, err := pgxpool.ParseConfig(config.PostgresURL)
	if err != nil {
		return nil, errPostgresURL
	}
	if err := migratePostgres(ctx, config); err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	watchdog, err := watchPostgres(config.PostgresURL)
	if err != nil {
		return nil, err
	}
	listening.ConnConfig.DialFunc = watchdog.dialer(0).DialContext
	listener, err := pgxpool.NewWithConfig(ctx, listening)
	if err != nil {
		watchdog.stop()
		return nil, errPostgresURL
	}
	connector := watchdog.dialer(replyTimeout).connector()
	b := &backend{
		dialect:  dialect.Postgres,
		writer:   newPool(preparingConnector{connector, postgresStatements, keepToIndexes + planOnce + seeLatest + limitIdling + limitWaiting}, postgresWriters),
		snapshot: &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true},
	}
	b.openReaders(preparingConnector{connector, postgresStatements, keepToIndexes + planOnce}, postgresReaders)
	b.newJobs = func() (*jobs, error) { return newJobs(riverdatabasesql.NewWithPgxListener(b.writer, listener), config) }
	b.room.check = func(ctx context.Context) error { return checkPostgresRoom(ctx, b.reader) }
	b.close = func() error {
		defer watchdog.stop()
		listener.Close()
		return b.closePools()
	}
	return b, nil
}

// migratePostgres holds one lock over both our migrations and River's, so that replicas can start together.
// A migration may take any time, so it has connections of its own.
func migratePostgres(ctx context.Context, config Config) (err error) {
	watchdog, err := watchPostgres(config.PostgresURL)
	if err != nil {
		return err
	}
	defer watchdog.stop()
	db := sql.OpenDB(preparingConnector{watchdog.dialer(0).connector(), postgresStatements, seeLatest + limitIdling + limitWaiting})
	defer func() { err = errors.Join(err, db.Close()) }()

	const retrySeconds, tries = 1, 600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(retrySeconds, tries))
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if err := locker.SessionLock(ctx, conn); err != nil {
		return err
	}
	_, err = migrate(ctx, db, goose.DialectPostgres, "postgres", riverdatabasesql.New(db), config.Logger)
	return errors.Join(err, locker.SessionUnlock(ctx, conn))
}
