package testenv_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/lib/pq"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func open(t *testing.T, url string) *sql.DB {
	t.Helper()
	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func count(t *testing.T, db *sql.DB, query string) (n int) {
	t.Helper()
	require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

var preparations atomic.Int32

// createNotes leaves its connection open, as a careless migration would.
func createNotes(url string) error {
	preparations.Add(1)
	conn, err := pq.Driver{}.Open(url)
	if err != nil {
		return err
	}
	_, err = conn.(driver.ExecerContext).ExecContext(context.Background(), "CREATE TABLE notes (body text)", nil)
	return err
}

func TestPostgresPreparesOnceAndGivesEachTestItsOwnCopy(t *testing.T) {
	t.Parallel()
	for range 4 {
		t.Run("copy", func(t *testing.T) {
			t.Parallel()
			db := open(t, testenv.Postgres(t, createNotes))
			_, err := db.ExecContext(t.Context(), "INSERT INTO notes VALUES ('mine')")
			require.NoError(t, err)
			require.Equal(t, 1, count(t, db, "SELECT count(*) FROM notes"))
			require.EqualValues(t, 1, preparations.Load())
		})
	}
}

func TestPostgresWithoutPrepareIsEmpty(t *testing.T) {
	t.Parallel()
	testenv.Postgres(t, createNotes)
	db := open(t, testenv.Postgres(t, nil))
	require.Zero(t, count(t, db, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
}

func TestPostgresDropsTheDatabaseEvenWhileItIsInUse(t *testing.T) {
	t.Parallel()
	testenv.Postgres(t, nil) // Skips the whole test where there is no server.
	var url string
	t.Run("user", func(user *testing.T) {
		url = testenv.Postgres(user, nil)
		db := open(t, url)
		require.NoError(user, db.PingContext(user.Context()))
	})
	require.ErrorContains(t, open(t, url).PingContext(t.Context()), "does not exist")
}

func TestRedisComesBackEmptyAtTheSameURL(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	options, err := redis.ParseURL(server.URL)
	require.NoError(t, err)
	connect := func() *redis.Client {
		client := redis.NewClient(&redis.Options{Addr: options.Addr, MaxRetries: -1, DialerRetries: 1})
		t.Cleanup(func() { require.NoError(t, client.Close()) })
		return client
	}
	require.NoError(t, connect().Set(t.Context(), "key", "value", 0).Err())

	server.Stop()
	require.Error(t, connect().Ping(t.Context()).Err())

	server.Start()
	require.ErrorIs(t, connect().Get(t.Context(), "key").Err(), redis.Nil)
}

func TestAMissingProgram(t *testing.T) {
	t.Parallel()
	withoutRedis := func(t *testing.T, env ...string) (string, error) {
		self, err := os.Executable()
		require.NoError(t, err)
		cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^TestRedis")
		cmd.Env = append(append(os.Environ(), "PATH="+t.TempDir()), env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	t.Run("skips the test and records how to install it", func(t *testing.T) {
		t.Parallel()
		log := filepath.Join(t.TempDir(), "skips")
		out, err := withoutRedis(t, "CI=", "TESTENV_SKIP_LOG="+log)
		require.NoError(t, err)
		require.Contains(t, out, "skipped because Redis is not installed")
		recorded, err := os.ReadFile(log)
		require.NoError(t, err)
		require.Contains(t, string(recorded), "apt-get install redis-server")
	})

	t.Run("fails the test under CI", func(t *testing.T) {
		t.Parallel()
		out, err := withoutRedis(t, "CI=true")
		require.Error(t, err)
		require.Contains(t, out, "Redis is not installed")
	})
}
