package store_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func eachConfig(t *testing.T, test func(t *testing.T, config store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{SQLitePath: filepath.Join(t.TempDir(), "a file?.db")})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{PostgresURL: testenv.Postgres(t, nil)})
	})
}

func open(t *testing.T, config store.Config) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// write commits a change that reads nothing.
func write(t *testing.T, s *store.Store, change func(tx *store.Tx)) {
	t.Helper()
	require.NoError(t, s.Update(t.Context(), func(_ context.Context, tx *store.Tx) error {
		change(tx)
		return nil
	}))
}

func execute(t *testing.T, s *store.Store, statement string) {
	t.Helper()
	require.NoError(t, s.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}))
}
