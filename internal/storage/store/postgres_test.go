package store_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func raiseCounter(ctx context.Context, tx *store.Tx) error {
	row, err := count.Lock(ctx, tx)
	if err == nil {
		row.Reading++
	}
	return err
}

func TestAChangeSeesWhatWasCommittedBeforeItsLockWhateverTheServersIsolation(t *testing.T) {
	t.Parallel()
	s := open(t, store.Config{PostgresURL: testenv.Postgres(t, nil) + "&default_transaction_isolation=serializable"})
	tries := 0
	require.NoError(t, s.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		tries++
		require.NoError(t, tx.LockName(ctx, "first"))
		require.NoError(t, s.Update(ctx, raiseCounter))
		return raiseCounter(ctx, tx)
	}))
	require.EqualValues(t, 2, Must(count.Read(t.Context(), s.Read))(t))
	require.Equal(t, 1, tries)
}

func TestAStatementThatAMigrationOutdatesFailsOnlyOnce(t *testing.T) {
	t.Parallel()
	s := open(t, store.Config{PostgresURL: testenv.Postgres(t, nil)})
	read := func() error {
		_, err := count.Read(t.Context(), s.Read)
		return err
	}
	require.NoError(t, read())
	execute(t, s, "ALTER TABLE gauges ALTER COLUMN reading TYPE integer")
	require.ErrorContains(t, read(), "cached plan")
	require.NoError(t, read())
}
