package store

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

// This needs no pooler, so it also runs where PgBouncer is too old to pool Andon's transactions.
func TestAReplicaThatCannotListenStartsItsOwnJobsWithoutPolling(t *testing.T) {
	t.Parallel()
	config := Config{PostgresURL: testenv.Postgres(t, nil), Logger: slog.New(slog.DiscardHandler)}
	s, err := Open(t.Context(), config)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	w, err := watchPostgres(config.PostgresURL, primaryOnly)
	require.NoError(t, err)
	defer w.stop()
	unused, err := newListenerPool(t.Context(), w)
	require.NoError(t, err)
	defer unused.Close()
	s.jobs, err = newJobsWithoutListening(riverdatabasesql.NewWithPgxListener(s.backend.writer, unused), postgresJobPoll, config)
	require.NoError(t, err)

	runChainOfJobs(t, s)
	require.Zero(t, unused.Stat().NewConnsCount())
}

func TestAServerOnSQLiteStartsItsOwnJobsWithoutPolling(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), Config{SQLitePath: filepath.Join(t.TempDir(), "andon.db")})
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	runChainOfJobs(t, s)
}

// runChainOfJobs has each job add the next. At one poll a second, they would take twice the time that they have.
func runChainOfJobs(t *testing.T, s *Store) {
	t.Helper()
	const chain = 120
	ctx, finish := context.WithTimeout(t.Context(), chain*time.Second/2)
	defer finish()
	add := func(ctx context.Context, subject string) error {
		if len(subject) == chain {
			finish()
			return nil
		}
		return s.Update(ctx, func(_ context.Context, tx *Tx) error {
			tx.Enqueue(Job{Name: "add", Subject: subject + "."})
			return nil
		})
	}
	s.Handle("add", add)
	require.NoError(t, add(ctx, ""))
	s.RunJobs(ctx)
	require.ErrorIs(t, ctx.Err(), context.Canceled)
}
