package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/storage/store"
)

const erasedWord, keptWord = "zebrafinch", "kingfisher"

// churn adds rows whose neighbours keep growing and shrinking, which has SQLite rearrange their pages. Some are longer than a page.
func churn(ctx context.Context, s *store.Store, from, count int) error {
	dice := rand.New(rand.NewPCG(1, uint64(from)))
	return s.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		for i := from; i < from+count; i++ {
			text := []string{erasedWord, keptWord}[i%2] + strings.Repeat("x", dice.IntN(300))
			if i%100 < 2 {
				text = strings.Repeat(text, 100)
			}
			if _, err := tx.ExecContext(ctx, "INSERT INTO texts VALUES (?, ?, '')", i, text); err != nil {
				return err
			}
			for range 3 {
				if _, err := tx.ExecContext(ctx, "UPDATE texts SET padding = ? WHERE id = ?", strings.Repeat("y", dice.IntN(600)), i-dice.IntN(40)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// churned returns a store in which every other one of many rows has just had its text overwritten.
func churned(t *testing.T) (s *store.Store, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "andon.db")
	s = open(t, store.Config{SQLitePath: path})
	execute(t, s, "CREATE TABLE texts (id integer PRIMARY KEY, text text, padding text)")
	execute(t, s, "CREATE INDEX by_text ON texts (text)")
	require.NoError(t, churn(t.Context(), s, 0, 3000))
	execute(t, s, "UPDATE texts SET text = '' WHERE id % 2 = 0")
	return s, path
}

// copiesIn counts the erased word in the database and its log.
func copiesIn(t *testing.T, path string) (copies int) {
	t.Helper()
	for _, name := range []string{path, path + "-wal"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		copies += bytes.Count(content, []byte(erasedWord))
	}
	return copies
}

func scalar(t *testing.T, s *store.Store, query string) (value string) {
	t.Helper()
	rows, err := s.Read.QueryContext(t.Context(), query)
	require.NoError(t, err)
	for rows.Next() {
		require.NoError(t, rows.Scan(&value))
	}
	require.NoError(t, rows.Err())
	return value
}

func TestAScrubRemovesWhatSecureDeleteLeavesAndChangesNoRow(t *testing.T) {
	t.Parallel()
	s, path := churned(t)
	require.NoError(t, store.AmendSQLite(path, func(db *sql.DB) error {
		_, err := db.ExecContext(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	}))
	require.NotZero(t, copiesIn(t, path), "SQLite no longer leaves copies, and pages need no wiping")
	const everything = "SELECT group_concat(id || text || padding) FROM texts WHERE id < 2900"
	before := scalar(t, s, everything)

	var both errgroup.Group
	both.Go(func() error { return s.Scrub(t.Context()) })
	both.Go(func() (err error) {
		for i := 3001; i < 3200 && err == nil; i += 2 {
			err = churn(t.Context(), s, i, 1)
		}
		return err
	})
	require.NoError(t, both.Wait())

	require.Zero(t, copiesIn(t, path))
	require.Equal(t, "ok", scalar(t, s, "PRAGMA integrity_check"))
	require.Equal(t, before, scalar(t, s, everything))
	require.Equal(t, "3100", scalar(t, s, "SELECT count(*) FROM texts"))
}

// A word is what marks a page of an index if the word before it starts the same way.
func TestAScrubRemovesTheWordsThatMarkThePagesOfAFullTextIndex(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "andon.db")
	s := open(t, store.Config{SQLitePath: path})
	numbers := "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) "
	erased := "2 * i, printf('w%d" + erasedWord + "1 w%d" + erasedWord + "2 w%d" + erasedWord + "3', i, i, i) FROM n"
	execute(t, s, numbers+"INSERT INTO words_of_cards (rowid, words) SELECT "+erased+" UNION ALL SELECT 2 * i + 1, printf('w%dzz', i) FROM n ORDER BY 1")
	execute(t, s, "INSERT INTO words_of_cards (words_of_cards) VALUES ('optimize')")
	execute(t, s, numbers+"INSERT INTO words_of_cards (words_of_cards, rowid, words) SELECT 'delete', "+erased)
	execute(t, s, "INSERT INTO words_of_cards (rowid, words) VALUES (2, 'erased')")
	require.NotEqual(t, "0", scalar(t, s, "SELECT count(*) FROM words_of_cards_idx WHERE instr(term, CAST('"+erasedWord+"' AS blob))"))

	require.NoError(t, s.Scrub(t.Context()))
	require.Zero(t, copiesIn(t, path))
	require.Equal(t, "1", scalar(t, s, "SELECT count(*) FROM words_of_cards WHERE words MATCH 'w1234zz'"))
}

func TestAScrubThatIsOwedIsDoneOnceAfterARestart(t *testing.T) {
	t.Parallel()
	s, path := churned(t)
	require.NoError(t, s.ScrubSome(t.Context()))
	require.NotZero(t, copiesIn(t, path), "none is owed yet")

	require.NoError(t, s.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error { return tx.OweScrub(ctx) }))
	require.NoError(t, open(t, store.Config{SQLitePath: path}).ScrubSome(t.Context()))
	require.Zero(t, copiesIn(t, path))
	require.Equal(t, "0", scalar(t, s, "SELECT sum(reading) FROM gauges WHERE id LIKE 'scrub%'"))
}

func TestAScrubRemovesWhatAnEarlierReleaseFreed(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "andon.db")
	earlier, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = earlier.ExecContext(t.Context(), fmt.Sprintf("CREATE TABLE texts (text text); INSERT INTO texts VALUES ('%s'); DELETE FROM texts", strings.Repeat(erasedWord, 100_000)))
	require.NoError(t, err)
	require.NoError(t, earlier.Close())
	s := open(t, store.Config{SQLitePath: path})
	execute(t, s, "INSERT INTO texts VALUES ('"+keptWord+"')")
	require.NotZero(t, copiesIn(t, path))

	require.NoError(t, s.Scrub(t.Context()))
	require.Zero(t, copiesIn(t, path))
	require.Equal(t, keptWord, scalar(t, s, "SELECT text FROM texts"))
	require.Equal(t, "1", scalar(t, s, "PRAGMA user_version"), "it is rebuilt only once")
}

// Its pointer maps are pages that begin with the same bytes as b-tree pages do.
func TestAScrubDamagesNoDatabaseThatItsOwnerHasSetToShrink(t *testing.T) {
	t.Parallel()
	s, path := churned(t)
	require.NoError(t, store.AmendSQLite(path, func(db *sql.DB) error {
		_, err := db.ExecContext(t.Context(), "PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
		return err
	}))
	require.NoError(t, churn(t.Context(), s, 3000, 3000))
	execute(t, s, "DELETE FROM texts WHERE id % 2 = 0 OR id < 2500")

	require.NoError(t, s.Scrub(t.Context()))
	require.Equal(t, "ok", scalar(t, s, "PRAGMA integrity_check"))
	require.Equal(t, "1750", scalar(t, s, "SELECT count(*) FROM texts"))
	require.Zero(t, copiesIn(t, path))
}

func TestAScrubWaitsForAReaderOfTheLogAndLetsWritersGoOn(t *testing.T) {
	t.Parallel()
	s, path := churned(t)
	scrubbed := make(chan error, 1)
	require.NoError(t, s.View(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.Gauge.Query().Count(ctx)
		go func() { scrubbed <- s.Scrub(t.Context()) }()
		for i := 3001; i < 3100 && err == nil; i += 2 {
			err = churn(ctx, s, i, 1)
		}
		require.Empty(t, scrubbed)
		return err
	}))
	require.NoError(t, <-scrubbed)
	require.Zero(t, copiesIn(t, path))
}
