package store

import (
	"context"
	"database/sql"
	"fmt"
)

// Direct connects to a database as it is, without creating or migrating it. SQLite can then only be read.
// It is for work on whole tables; any other change belongs in [Store.Update].
func Direct(config Config) (*sql.DB, error) {
	driver, err := connectAsIs(config)
	if err != nil {
		return nil, err
	}
	return driver.DB(), nil
}

// RefuseOlderSQLite fails unless every migration of this release has been applied.
func RefuseOlderSQLite(ctx context.Context, db *sql.DB) error {
	stored, known, err := schemaVersions(ctx, db, "sqlite")
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if stored < known {
		return errOlderSchema(stored, known)
	}
	return nil
}
