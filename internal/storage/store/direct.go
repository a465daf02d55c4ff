package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/andon/andon/ent/migrations"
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
	known, err := fs.ReadDir(migrations.Files, "sqlite")
	if err != nil {
		return err
	}
	var stored int
	if err := db.QueryRowContext(ctx, "SELECT max(version_id) FROM goose_db_version").Scan(&stored); err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if stored < len(known) {
		return fmt.Errorf("the database has schema version %d and this build has %d; start and stop this release's server on it first", stored, len(known))
	}
	return nil
}
