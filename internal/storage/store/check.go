package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/lib/pq"

	"github.com/andon/andon/ent/migrations"
)

// Check looks at a database without changing it. It describes a sound one, or says how to mend what is wrong.
func Check(ctx context.Context, config Config) (string, error) {
	if config.PostgresURL != "" {
		return checkPostgres(ctx, config.PostgresURL)
	}
	return checkSQLite(ctx, config.SQLitePath)
}

func checkPostgres(ctx context.Context, url string) (_ string, err error) {
	db, err := connectPostgres(url)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var migrated, writable bool
	err = db.QueryRowContext(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL,
		NOT pg_is_in_recovery() AND coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&migrated, &writable)
	switch {
	case errors.Is(err, pq.ErrSSLNotSupported):
		return "", errors.New("PostgreSQL does not offer TLS; turn that on, or add sslmode=disable to the URL")
	case err != nil:
		return "", fmt.Errorf("%w; check that PostgreSQL is running, and the host, user, password and database in the URL", err)
	case !writable:
		return "", errors.New("this user cannot create tables here; connect to the primary, as the database's owner")
	}
	if err := checkPostgresRoom(ctx, db); err != nil {
		return "", fmt.Errorf("%w; make room on PostgreSQL's machine", err)
	}
	if !migrated {
		return "PostgreSQL answers, and is empty; the first start will set it up", nil
	}
	return checkSchema(ctx, db, "PostgreSQL answers", "postgres")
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
	known, err := fs.ReadDir(migrations.Files, folder)
	if err != nil {
		return "", err
	}
	var stored int
	switch err := db.QueryRowContext(ctx, "SELECT max(version_id) FROM goose_db_version").Scan(&stored); {
	case err != nil:
		return "", fmt.Errorf("the schema's version cannot be read: %w; check that this is Andon's database", err)
	case stored > len(known):
		return "", errNewerSchema(int64(stored), int64(len(known)))
	case stored < len(known):
		return fmt.Sprintf("%s; the next start will migrate it from schema version %d to %d", sound, stored, len(known)), nil
	}
	return fmt.Sprintf("%s, at schema version %d", sound, stored), nil
}
