package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	migrationLockRetry    = 250 * time.Millisecond
	migrationLockPatience = 10 * time.Minute
)

// migratePostgres holds one lock over both our migrations and River's, so that replicas can start together.
// A migration may take any time, so it has connections of its own.
func migratePostgres(ctx context.Context, w *watchdog, logger *slog.Logger) (err error) {
	db := sql.OpenDB(postgresConnector{watchdog: w, settings: lockingSettings})
	defer func() { err = errors.Join(err, db.Close()) }()
	locked, err := awaitMigrationLock(ctx, db, logger)
	if err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}
	_, err = migrate(ctx, db, goose.DialectPostgres, "postgres", riverdatabasesql.New(db), logger)
	return errors.Join(err, locked.Rollback())
}

// awaitMigrationLock returns a transaction that holds the lock. A session's lock would outlive us behind a pooler.
func awaitMigrationLock(ctx context.Context, db *sql.DB, logger *slog.Logger) (*sql.Tx, error) {
	var reported int
	for giveUp := time.After(migrationLockPatience); ; {
		locked, holder, err := tryMigrationLock(ctx, db)
		if locked != nil || err != nil {
			return locked, err
		}
		remedy := fmt.Sprintf("if no other replica is migrating, run SELECT pg_terminate_backend(%d) in the database", holder)
		if holder != 0 && holder != reported {
			reported = holder
			logger.WarnContext(ctx, "waiting for the migration lock; "+remedy)
		}
		select {
		case <-time.After(migrationLockRetry):
		case <-giveUp:
			return nil, fmt.Errorf("it has been held for %s; %s", migrationLockPatience, remedy)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

const (
	// The holder idles for as long as the migrations take. Only PostgreSQL 17 and later have the second limit.
	liftTimeLimits = `SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')`
	tryLock        = `SELECT pg_try_advisory_xact_lock(%[1]d), (SELECT coalesce(max(pid), 0) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = %[1]d
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`
)

// tryMigrationLock returns either the transaction that has taken the lock, or the process that has it if one still does.
func tryMigrationLock(ctx context.Context, db *sql.DB) (_ *sql.Tx, holder int, err error) {
	tx, err := db.BeginTx(withOpening(ctx, liftTimeLimits), nil)
	if err != nil {
		return nil, 0, err
	}
	var taken bool
	if err = tx.QueryRowContext(ctx, fmt.Sprintf(tryLock, lock.DefaultLockID)).Scan(&taken, &holder); err == nil && taken {
		return tx, 0, nil
	}
	return nil, holder, errors.Join(err, tx.Rollback())
}
