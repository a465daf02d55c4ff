package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/andon/andon/ent/migrations"
)

// migrate applies our migrations and then River's, and reports whether any of ours ran.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, folder string, driver riverDriver, logger *slog.Logger) (bool, error) {
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return false, err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return false, err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return false, fmt.Errorf("read the schema's version: %w", err)
	}
	if stored > known {
		return false, errNewerSchema(stored, known)
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return false, fmt.Errorf("migrate: %w", err)
	}
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: warningsOnly(logger, func() bool { return false })})
	if err != nil {
		return false, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return false, fmt.Errorf("migrate the job tables: %w", err)
	}
	return len(applied) > 0, nil
}

func errNewerSchema(stored, known int64) error {
	return fmt.Errorf("the database has schema version %d and this build knows only %d; run a newer release", stored, known)
}

func errOlderSchema(stored, known int64) error {
	return fmt.Errorf("the database has schema version %d and this build has %d; start and stop this release's server on it first", stored, known)
}
