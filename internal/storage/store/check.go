package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/andon/andon/ent/migrations"
)

// Check looks at a database without changing it. It describes a sound one, or says how to mend what is wrong.
func Check(ctx context.Context, config Config) (string, error) {
	if config.PostgresURL != "" {
		return checkPostgres(ctx, config)
	}
	return checkSQLite(ctx, config.SQLitePath)
}

func checkPostgres(ctx context.Context, config Config) (_ string, err error) {
	if err := config.checkConnections(); err != nil {
		return "", err
	}
	w, err := watchPostgres(config.PostgresURL, primaryOnly)
	if err != nil {
		return "", err
	}
	defer w.stop()
	pooling, err := findPooling(ctx, w)
	if err != nil {
		return "", err
	}
	db := sql.OpenDB(postgresConnector{watchdog: w})
	defer func() { err = errors.Join(err, db.Close()) }()
	var writable bool
	switch err := db.QueryRowContext(ctx, "SELECT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)").Scan(&writable); {
	case err != nil:
		return "", withRemedy(err)
	case !writable:
		return "", errors.New("this user cannot create tables here; connect as the database's owner")
	}
	if err := checkPostgresRoom(ctx, db); err != nil {
		return "", fmt.Errorf("%w; make room on PostgreSQL's machine", err)
	}
	sound := "PostgreSQL answers"
	if pooling != unpooled {
		sound += fmt.Sprintf(" %s (a replica opens up to %d connections)", pooling, cmp.Or(config.PostgresConnections, pooling.defaultConnections()))
	}
	return checkSchema(ctx, db, sound, "postgres")
}

func checkSQLite(ctx context.Context, path string) (_ string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "there is no " + path + " yet; the first start will make it", nil
	}
	// This comes first, since SQLite needs room even to read.
	if err := checkSQLiteRoom(path); errors.Is(err, ErrNoRoom) {
		return "", fmt.Errorf("%w; make room beside %s", err, path)
	} else if err != nil {
		return "", fmt.Errorf("nothing can be written beside %s: %w; check the folder's owner and permissions", path, err)
	}
	db, err := sql.Open("sqlite", sqliteDSN(path, "_pragma=query_only(1)"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return "", fmt.Errorf("%s cannot be read: %w; check the folder's owner and permissions, or restore it from a backup", path, err)
	}
	if verdict != "ok" {
		return "", fmt.Errorf("%s is damaged: %s; restore it from a backup", path, verdict)
	}
	return checkSchema(ctx, db, path+" is sound", "sqlite")
}

func checkSchema(ctx context.Context, db *sql.DB, sound, folder string) (string, error) {
	switch stored, known, err := schemaVersions(ctx, db, folder); {
	case err != nil:
		return "", fmt.Errorf("the schema's version cannot be read: %w; check that this is Andon's database", err)
	case stored == 0:
		return sound + ", and is empty; the first start will set it up", nil
	case stored > known:
		return "", errNewerSchema(stored, known)
	case stored < known:
		return fmt.Sprintf("%s; the next start will migrate it from schema version %d to %d", sound, stored, known), nil
	default:
		return fmt.Sprintf("%s, at schema version %d", sound, stored), nil
	}
}

// schemaVersions returns the database's version, which is 0 if it was never migrated, and this build's.
func schemaVersions(ctx context.Context, db *sql.DB, folder string) (stored, known int64, err error) {
	files, err := fs.ReadDir(migrations.Files, folder)
	if err != nil {
		return 0, 0, err
	}
	isSetUp := "SELECT count(*) > 0 FROM sqlite_schema"
	if folder == "postgres" {
		isSetUp = "SELECT to_regclass('goose_db_version') IS NOT NULL"
	}
	var migrated bool
	if err = db.QueryRowContext(ctx, isSetUp).Scan(&migrated); migrated {
		err = db.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&stored)
	}
	return stored, int64(len(files)), err
}

// ExplainUnreadable is for a failure of [Inspect]. If the cause is that the schema is not this build's,
// it says so, and what to do. Otherwise it returns the failure.
func ExplainUnreadable(ctx context.Context, config Config, failure error) error {
	errEmpty := errors.New("no server has set it up yet; check --data and --database-url, or run `andon serve` on it first")
	if Unreachable(failure) {
		return failure
	}
	driver, err := connectAsIs(config)
	if errors.Is(err, fs.ErrNotExist) {
		return errEmpty
	} else if err != nil {
		return failure
	}
	defer driver.Close() //nolint:errcheck // It has only read.
	folder := "sqlite"
	if config.PostgresURL != "" {
		folder = "postgres"
	}
	switch stored, known, err := schemaVersions(ctx, driver.DB(), folder); {
	case err != nil, stored == known:
		return failure
	case stored == 0:
		return errEmpty
	case stored > known:
		return errNewerSchema(stored, known)
	default:
		return errOlderSchema(stored, known)
	}
}
