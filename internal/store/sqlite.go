package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"entgo.io/ent/dialect"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
)

const (
	sqliteReaders = 4
	// sqliteStatements is how many each connection keeps compiled.
	sqliteStatements = 256
)

// sqliteDSN fixes how times are written, without which they compare wrongly.
func sqliteDSN(path, options string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_time_format=sqlite&_timezone=UTC&" + options
}

func sqlitePool(path, options string, size int) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(sqliteDSN(path, options))
	if err != nil {
		return nil, err
	}
	return newPool(preparingConnector{Connector: connector, keep: sqliteStatements}, size), nil
}

func openSQLite(ctx context.Context, config Config) (*backend, error) {
	if err := migrateSQLite(ctx, config); err != nil {
		return nil, fmt.Errorf("open %s: %w", config.SQLitePath, err)
	}
	// A transaction that reads and then writes fails unless it takes the write lock at once.
	writer, err := sqlitePool(config.SQLitePath, "_pragma=foreign_keys(1)&_txlock=immediate", 1)
	if err != nil {
		return nil, err
	}
	reader, err := sqlitePool(config.SQLitePath, "_pragma=query_only(1)", sqliteReaders)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return &backend{
		dialect: dialect.SQLite,
		writer:  writer,
		reader:  reader,
		river:   riversqlite.New(writer),
		close:   func() error { return errors.Join(reader.Close(), writer.Close()) },
	}, nil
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
