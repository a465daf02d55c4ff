package store

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	atlas "ariga.io/atlas/sql/migrate"
	"ariga.io/atlas/sql/sqltool"
	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	"github.com/stretchr/testify/require"

	entmigrate "github.com/andon/andon/ent/migrate"
	"github.com/andon/andon/internal/testenv"
)

var nextMigration = flag.String("write", "", "write what the schema needs as the next migration, under this name")

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func eachConfig(t *testing.T, test func(t *testing.T, config Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, Config{SQLitePath: filepath.Join(t.TempDir(), "a file?.db")})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Config{PostgresURL: testenv.Postgres(t, nil)})
	})
}

func open(t *testing.T, config Config) *Store {
	t.Helper()
	s, err := Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// missingSQL returns the migration that would bring the database up to ent's schema.
func missingSQL(t *testing.T, name string, db *sql.DB) string {
	t.Helper()
	scratch := t.TempDir()
	dir, err := sqltool.NewGooseDir(scratch)
	require.NoError(t, err)
	migrator, err := schema.NewMigrate(entsql.OpenDB(name, db), schema.WithDir(dir), schema.WithFormatter(sqltool.GooseFormatter),
		schema.WithErrNoPlan(true), schema.WithDropColumn(true), schema.WithDropIndex(true))
	require.NoError(t, err)
	tables, err := schema.CopyTables(entmigrate.Tables)
	require.NoError(t, err)
	err = migrator.NamedDiff(t.Context(), "next", tables...)
	if errors.Is(err, atlas.ErrNoPlan) {
		return ""
	}
	require.NoError(t, err)
	files, err := dir.Files()
	require.NoError(t, err)
	up, _, _ := strings.Cut(string(files[0].Bytes()), "\n-- +goose Down")
	return up
}

func TestMigrationsBuildTheDeclaredSchema(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config Config) {
		s := open(t, config)
		missing := missingSQL(t, s.backend.dialect, s.backend.writer)
		if *nextMigration == "" || missing == "" {
			require.Empty(t, missing, "add a migration: go test ./internal/store -run Migrations -write NAME")
			return
		}
		folder := filepath.Join("..", "..", "ent", "migrations", map[string]string{dialect.SQLite: "sqlite", dialect.Postgres: "postgres"}[s.backend.dialect])
		existing, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%05d_%s.sql", len(existing)+1, *nextMigration)), []byte(missing), 0o600))
	})
}

func TestADatabaseFromANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config Config) {
		_, err := open(t, config).backend.writer.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
		require.NoError(t, err)

		_, err = Open(t.Context(), config)
		require.ErrorContains(t, err, "the database has schema version 9999")
	})
}
