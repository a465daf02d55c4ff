package move_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/engine/move"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

// stoppedSource returns the path of a database with an order in it.
func stoppedSource(t *testing.T) string {
	t.Helper()
	w := NewWorld(t, SQLite, shop)
	w.Place("fix w/code")
	Must(w.FeedCursor(t.Context()))(t) // Every entry now has its position.
	w.Server.Stop()
	return sqliteOf(w)
}

func copyOf(t *testing.T, path string) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Dir(path))))
	return filepath.Join(folder, filepath.Base(path))
}

func execute(t *testing.T, driver, address, script string) {
	t.Helper()
	db := Must(sql.Open(driver, address))(t)
	_, err := db.ExecContext(t.Context(), script)
	require.NoError(t, errors.Join(err, db.Close()))
}

// emptyTables returns the URL of a database that has Andon's tables, and no rows.
func emptyTables(t *testing.T) string {
	t.Helper()
	return Deploy(t, Postgres).Config.DatabaseURL
}

func TestAnUnsoundSourceIsRefusedAndLeavesTheTargetEmpty(t *testing.T) {
	t.Parallel()
	sound, target := stoppedSource(t), emptyTables(t)
	for damage, refusal := range map[string]string{
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)": "run a newer release",
		"DELETE FROM goose_db_version WHERE version_id > 0":                         "start and stop this release's server on it first",
		"CREATE TABLE extras (id text)":                                             `a table that is not Andon's, "extras"`,
		"ALTER TABLE cards ADD COLUMN extra text":                                   `a column that is not Andon's, "extra"`,
		"ALTER TABLE cards DROP COLUMN guidance":                                    "columns; restore a backup",
		"DROP TRIGGER events_no_update; UPDATE events SET jws = jws || 'A'":         "every chain verifies",
		"DELETE FROM feed_entries WHERE position = 1":                               "the feed has no gap",
	} {
		source := copyOf(t, sound)
		execute(t, "sqlite", source, damage)
		_, err := move.ToPostgres(t.Context(), source, target)
		require.ErrorContains(t, err, refusal, damage)
	}
	require.Equal(t, 1, Must(move.ToPostgres(t.Context(), sound, target))(t).Orders)
}

func TestATargetThatIsNotEmptyOrChangesARowIsRefused(t *testing.T) {
	t.Parallel()
	source := stoppedSource(t)
	for preparation, refusal := range map[string]string{
		"INSERT INTO gauges VALUES ('pulse', 1)":                                    "a server or an earlier move has written to it",
		"CREATE TABLE invoices (id text)":                                           `it has the table "invoices"`,
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)": "run a newer release",
		`CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.title = upper(NEW.title); RETURN NEW; END';
		 CREATE TRIGGER shout BEFORE INSERT ON cards FOR EACH ROW EXECUTE FUNCTION shout()`: "copy cards: PostgreSQL was sent 1 rows, and holds 1 that are not the same",
	} {
		target := emptyTables(t)
		execute(t, "postgres", target, preparation)
		_, err := move.ToPostgres(t.Context(), source, target)
		require.ErrorContains(t, err, refusal, preparation)
	}
}

func TestOfMovesThatRaceForOneTargetOneWins(t *testing.T) {
	t.Parallel()
	sources, target := []string{stoppedSource(t), stoppedSource(t)}, emptyTables(t)
	var moves errgroup.Group
	reports := make([]move.Report, len(sources))
	for i, source := range sources {
		moves.Go(func() (err error) {
			reports[i], err = move.ToPostgres(t.Context(), source, target)
			return err
		})
	}
	require.ErrorContains(t, moves.Wait(), "not empty")
	require.Equal(t, 1, reports[0].Orders+reports[1].Orders)
}

func TestAFolderThatIsInUseOrHasNoDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	serving := server.Config{DataDir: filepath.Dir(stoppedSource(t))}
	defer Must(serving.LockDataDir())(t)()
	target := testenv.Postgres(t, nil)

	_, err := server.Config{DataDir: serving.DataDir, DatabaseURL: target}.Move(t.Context())
	require.ErrorContains(t, err, "stop it first")
	_, err = server.Config{DataDir: t.TempDir(), DatabaseURL: target}.Move(t.Context())
	require.ErrorContains(t, err, "there is no database to move")
}
