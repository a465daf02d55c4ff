package store_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	atlas "ariga.io/atlas/sql/migrate"
	atlasschema "ariga.io/atlas/sql/schema"
	"ariga.io/atlas/sql/sqltool"
	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	"github.com/stretchr/testify/require"

	entmigrate "github.com/andon/andon/ent/migrate"
	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/internal/storage/store"
)

var nextMigration = flag.String("write", "", "write what the schema needs as the next migration, under this name")

// keepIndexesOfWords leaves alone PostgreSQL's indexes on expressions, which ent cannot declare.
func keepIndexesOfWords(next schema.Differ) schema.Differ {
	dropsOne := func(change atlasschema.Change) bool {
		drop, ok := change.(*atlasschema.DropIndex)
		return ok && strings.HasPrefix(drop.I.Name, search.IndexPrefix)
	}
	return schema.DiffFunc(func(current, desired *atlasschema.Schema) ([]atlasschema.Change, error) {
		changes, err := next.Diff(current, desired)
		return slices.DeleteFunc(changes, func(change atlasschema.Change) bool {
			table, ok := change.(*atlasschema.ModifyTable)
			if ok {
				table.Changes = slices.DeleteFunc(table.Changes, dropsOne)
			}
			return ok && len(table.Changes) == 0
		}), err
	})
}

// missingSQL returns the migration that would bring the database up to ent's schema.
func missingSQL(t *testing.T, name string, db *sql.DB) string {
	t.Helper()
	scratch := t.TempDir()
	dir, err := sqltool.NewGooseDir(scratch)
	require.NoError(t, err)
	migrator, err := schema.NewMigrate(entsql.OpenDB(name, db), schema.WithDir(dir), schema.WithFormatter(sqltool.GooseFormatter),
		schema.WithErrNoPlan(true), schema.WithDropColumn(true), schema.WithDropIndex(true), schema.WithDiffHook(keepIndexesOfWords))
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
	eachConfig(t, func(t *testing.T, config store.Config) {
		open(t, config)
		db, err := store.Direct(config)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		name, folder := dialect.SQLite, "../../../ent/migrations/sqlite"
		if config.PostgresURL != "" {
			name, folder = dialect.Postgres, "../../../ent/migrations/postgres"
		}
		missing := missingSQL(t, name, db)
		if *nextMigration == "" || missing == "" {
			require.Empty(t, missing, "add a migration: go test ./internal/storage/store -run Migrations -write NAME")
			return
		}
		existing, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%05d_%s.sql", len(existing)+1, *nextMigration)), []byte(missing), 0o600))
	})
}

func TestADatabaseFromANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) {
		execute(t, open(t, config), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")

		_, err := store.Open(t.Context(), config)
		require.ErrorContains(t, err, "the database has schema version 9999")
	})
}

func TestTheBinaryDoesNotLinkAtlas(t *testing.T) {
	t.Parallel()
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../cmd/andon").Output()
	require.NoError(t, err)
	require.Contains(t, string(linked), "github.com/pressly/goose/")
	require.NotContains(t, string(linked), "ariga.io/atlas", "only the test that writes migrations may import ent/migrate")
}
