package store_test

import (
	"context"
	"errors"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

// eventually looks at another process, which gives no signal, until done reports true.
func eventually(t *testing.T, done func() bool) {
	t.Helper()
	tick, giveUp := time.Tick(20*time.Millisecond), time.After(patience)
	for !done() {
		select {
		case <-tick:
		case <-giveUp:
			t.Fatal("gave up waiting")
		}
	}
}

// writesAgain waits for a write to land, and requires that each failure on the way is called an outage.
func writesAgain(t *testing.T, s *store.Store) {
	t.Helper()
	eventually(t, func() bool {
		err := s.Update(t.Context(), raiseCounter)
		require.True(t, err == nil || store.Unreachable(err), err)
		return err == nil
	})
}

func TestAPrimaryThatTurnsReadOnlyIsAnOutageUntilItTurnsBack(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	config := store.Config{PostgresURL: server.URL}
	s := open(t, config)
	require.NoError(t, s.Update(t.Context(), raiseCounter))

	server.Exec("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
	eventually(t, func() bool { return errors.Is(s.Ping(t.Context()), store.ErrReadOnly) })
	require.True(t, store.Unreachable(s.Update(t.Context(), raiseCounter)))
	_, err := store.Open(t.Context(), config)
	require.ErrorContains(t, err, "connect to the primary")
	_, err = store.Check(t.Context(), config)
	require.ErrorContains(t, err, "connect to the primary")
	require.NoError(t, store.Inspect(t.Context(), config, func(db *ent.Client) error {
		require.EqualValues(t, 1, Must(count.Read(t.Context(), db))(t), "what only looks may still do so")
		return nil
	}))

	server.Exec("ALTER SYSTEM RESET default_transaction_read_only", "SELECT pg_reload_conf()")
	writesAgain(t, s)
	eventually(t, func() bool { return s.Ping(t.Context()) == nil })
	require.EqualValues(t, 2, Must(count.Read(t.Context(), s.Read))(t))
}

func TestAConnectionThatRefusesAWriteIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	s := open(t, store.Config{PostgresURL: testenv.Postgres(t, nil)})
	execute(t, s, "SET default_transaction_read_only = on") // The watchdog's connection cannot see this.

	require.True(t, store.Unreachable(s.Update(t.Context(), raiseCounter)))
	require.NoError(t, s.Update(t.Context(), raiseCounter))
}

func TestAHostThatIsSilentIsPassedOver(t *testing.T) {
	t.Parallel()
	silent := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer func() { require.NoError(t, silent.Close()) }()
	database := Must(url.Parse(testenv.Postgres(t, nil)))(t)
	database.Host = silent.Addr().String() + "," + database.Host

	s := open(t, store.Config{PostgresURL: database.String() + "&connect_timeout=60"})
	require.NoError(t, s.View(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		_, err := count.Read(ctx, tx.Client)
		return err
	}))
	runsAJob(t, s)
}
