package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// CopySQLite writes one snapshot of a database to a new file. Writers go on meanwhile.
func CopySQLite(ctx context.Context, from, to string) (err error) {
	if _, err := os.Stat(from); err != nil { // Opening it would make an empty one.
		return err
	}
	if err := keepPrivate(to); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", sqliteDSN(from, "mode=rw"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", to); err != nil {
		return fmt.Errorf("copy %s: %w", from, err)
	}
	return nil
}

// AmendSQLite lets change write to a database as it is, without migrating it.
func AmendSQLite(path string, change func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", sqliteDSN(path, "mode=rw"))
	if err != nil {
		return err
	}
	return errors.Join(change(db), db.Close())
}
