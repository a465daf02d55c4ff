package lab

import (
	"context"
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // Registers the "sqlite" driver.
)

// Store is a kind of database.
type Store string

// The stores.
const (
	PostgreSQL Store = "PostgreSQL"
	SQLite     Store = "SQLite"
)

// Database is one database, which syncs each commit.
type Database struct {
	Store Store
	// URL is set on PostgreSQL. Dir is the folder of SQLite's file.
	URL, Dir string
}

// NewDatabase makes an empty database.
func (l *Lab) NewDatabase(ctx context.Context, store Store) (*Database, error) {
	name := "bench_" + strings.ToLower(rand.Text())
	d := &Database{Store: store, Dir: filepath.Join(l.Dir, name)}
	l.databases = append(l.databases, d)
	if store == PostgreSQL {
		if _, err := l.cluster.admin.ExecContext(ctx, "CREATE DATABASE "+name); err != nil {
			return nil, err
		}
		l.Defer(func() error {
			_, err := l.cluster.admin.ExecContext(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)")
			return err
		})
		d.URL = l.cluster.url(name)
	}
	return d, os.Mkdir(d.Dir, 0o700)
}

// Open returns a pool for some writers. On SQLite they share one connection, which is
// faster than letting them poll for its lock.
func (d *Database) Open(writers int) (*sql.DB, error) {
	driver, source := "pgx", d.URL
	if d.Store == SQLite {
		driver, writers = "sqlite", 1
		source = filepath.Join(d.Dir, "andon.db") +
			"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate"
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(writers)
	db.SetMaxIdleConns(writers)
	return db, nil
}

// Size returns the bytes that tables and indexes take. It leaves out the log of writes, which is used again.
func (d *Database) Size(ctx context.Context) (bytes int64, err error) {
	query := "SELECT pg_database_size(current_database())"
	if d.Store == SQLite {
		query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	}
	db, err := d.Open(1)
	if err != nil {
		return 0, err
	}
	defer func() { _ = db.Close() }() // It has only read.
	err = db.QueryRowContext(ctx, query).Scan(&bytes)
	return bytes, err
}

// Analyze gives PostgreSQL's planner statistics now, which autovacuum would do at some point
// in the first minute. SQLite is left as its user keeps it.
func (l *Lab) Analyze(ctx context.Context) error {
	for _, d := range l.databases {
		if d.Store != PostgreSQL {
			continue
		}
		db, err := d.Open(1)
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "ANALYZE")
		_ = db.Close() // The statement's error is the one that matters.
		if err != nil {
			return err
		}
	}
	return nil
}
