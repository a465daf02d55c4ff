package move

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/lib/pq"

	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/internal/storage/store"
)

const (
	sqliteTables   = "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name"
	postgresTables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename"

	makeAnother = "make a new database for the move, and start no server on it until then"
)

// openSource refuses a database that is damaged, is another release's, or holds what the copy would leave out.
func openSource(ctx context.Context, config store.Config) (*sql.DB, error) {
	return open(ctx, config, func(db *sql.DB) error {
		if err := store.RefuseOlderSQLite(ctx, db); err != nil {
			return err
		}
		names, err := dataTables(ctx, db, sqliteTables)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(names, unknownTable); i >= 0 {
			return fmt.Errorf("%s has a table that is not Andon's, %q, which would be left behind; drop it first", config.SQLitePath, names[i])
		}
		return nil
	})
}

// openTarget makes the tables. It looks first, so that it never migrates a database that is in use.
func openTarget(ctx context.Context, config store.Config) (*sql.DB, error) {
	return open(ctx, config, func(db *sql.DB) error {
		if err := refuseUnlessEmpty(ctx, db); err != nil {
			return err
		}
		migrated, err := store.Open(ctx, config)
		if err != nil {
			return err
		}
		return migrated.Close()
	})
}

func open(ctx context.Context, config store.Config, prepare func(*sql.DB) error) (*sql.DB, error) {
	if _, err := store.Check(ctx, config); err != nil {
		return nil, err
	}
	db, err := store.Direct(config)
	if err != nil {
		return nil, err
	}
	if err := prepare(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// takeOver keeps everyone else from the target's tables until the transaction ends, and then
// makes sure that nobody got there first. It lifts the time-outs that suit short transactions.
func takeOver(ctx context.Context, to *sql.Tx, tables []table) error {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.quoted()
	}
	_, err := to.ExecContext(ctx, "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK "+strings.Join(names, ", "))
	if err != nil {
		return fmt.Errorf("lock the tables: %w", err)
	}
	return refuseUnlessEmpty(ctx, to)
}

func refuseUnlessEmpty(ctx context.Context, target entsql.ExecQuerier) error {
	names, err := dataTables(ctx, target, postgresTables)
	if err != nil {
		return err
	}
	for _, name := range names {
		if unknownTable(name) {
			return fmt.Errorf("the PostgreSQL database is not empty: it has the table %q; %s", name, makeAnother)
		}
		switch found, err := texts(ctx, target, "SELECT 'a row' FROM "+pq.QuoteIdentifier(name)+" LIMIT 1"); {
		case err != nil:
			return err
		case len(found) > 0:
			return fmt.Errorf("the PostgreSQL database is not empty: a server or an earlier move has written to it; %s", makeAnother)
		}
	}
	return nil
}

// dataTables leaves out the tables that SQLite, the migrations and the queue of jobs keep for themselves,
// and SQLite's indexes of words. PostgreSQL builds its own from the rows.
func dataTables(ctx context.Context, db entsql.ExecQuerier, query string) ([]string, error) {
	names, err := texts(ctx, db, query)
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "goose_db_version" || strings.HasPrefix(name, "river_") || strings.HasPrefix(name, "sqlite_") || strings.HasPrefix(name, search.IndexPrefix)
	}), err
}

func texts(ctx context.Context, db entsql.ExecQuerier, query string) (all []string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	if err := entsql.ScanSlice(rows, &all); err != nil {
		return nil, err
	}
	return all, rows.Err()
}
