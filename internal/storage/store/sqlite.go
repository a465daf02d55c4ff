package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"entgo.io/ent/dialect"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
)

const (
	sqliteReaders = 4
	// sqliteStatements is how many each connection keeps compiled.
	sqliteStatements = 256
	// sqliteWait is how long a connection waits for another's lock.
	sqliteWait = 10 * time.Second
)

// sqliteDSN fixes how times are written, without which they compare wrongly. scrub.go says what secure_delete is for.
func sqliteDSN(path, options string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		fmt.Sprintf("?_pragma=busy_timeout(%d)", sqliteWait.Milliseconds()) +
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(1)" +
		"&_time_format=sqlite&_timezone=UTC&" + options
}

func sqliteConnector(path, options string) (preparingConnector, error) {
	connector, err := sqlite.NewConnector(sqliteDSN(path, options))
	return preparingConnector{Connector: connector, keep: sqliteStatements}, err
}

func openSQLite(ctx context.Context, config Config) (*backend, error) {
	if err := keepPrivate(config.SQLitePath); err != nil {
		return nil, err
	}
	if err := migrateSQLite(ctx, config); err != nil {
		return nil, fmt.Errorf("open %s: %w", config.SQLitePath, err)
	}
	// A transaction that reads and then writes fails unless it takes the write lock at once.
	writing, err := sqliteConnector(config.SQLitePath, "_pragma=foreign_keys(1)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	reading, err := sqliteConnector(config.SQLitePath, "_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	b := &backend{dialect: dialect.SQLite, writer: newPool(writing, 1)}
	b.openReaders(reading, sqliteReaders)
	b.newJobs = func() (*jobs, error) {
		return newJobsWithoutListening(riversqlite.New(b.writer), sqliteJobPoll, config)
	}
	b.close = b.closePools
	b.room.check = func(context.Context) error { return checkSQLiteRoom(config.SQLitePath) }
	return b, nil
}

// migrateSQLite uses a handle without foreign keys: with them, a migration that rebuilds a
// table cascades into its children, and they cannot be turned off inside a transaction.
func migrateSQLite(ctx context.Context, config Config) (err error) {
	db, err := sql.Open("sqlite", sqliteDSN(config.SQLitePath, "_pragma=foreign_keys(0)&_txlock=immediate"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)

	if err := markIfNew(ctx, db); err != nil {
		return err
	}
	changed, err := migrate(ctx, db, goose.DialectSQLite3, "sqlite", riversqlite.New(db), config.Logger)
	if err != nil || !changed {
		return err
	}
	var broken int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken); err != nil {
		return fmt.Errorf("check foreign keys: %w", err)
	}
	if broken > 0 {
		return fmt.Errorf("migrating left %d rows without their owners; restore the data folder from a backup", broken)
	}
	return nil
}
