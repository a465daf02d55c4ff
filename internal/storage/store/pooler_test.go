package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/pressly/goose/v3/lock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/gauge"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const (
	heldLocks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
	// leftOnSession gives "0 0 on" for a session that nobody has changed.
	leftOnSession = "SELECT concat_ws(' ', count(*) FILTER (WHERE name NOT LIKE 'PGBOUNCER%'), current_setting('lock_timeout'), current_setting('enable_seqscan')) FROM pg_prepared_statements"
)

// poolModes are those in which Andon works through this machine's PgBouncer.
func poolModes(t *testing.T) []string {
	t.Helper()
	if testenv.PgBouncerTracksStatements(t) {
		return []string{"session", "transaction"}
	}
	return []string{"session"}
}

func setting(ctx context.Context, t *testing.T, db *ent.Client, name string) (value string) {
	t.Helper()
	rows := Must(db.QueryContext(ctx, "SELECT current_setting($1)", name))(t)
	defer func() { require.NoError(t, rows.Close()) }()
	require.True(t, rows.Next())
	require.NoError(t, rows.Scan(&value))
	return value
}

func TestTwoReplicasShareThePoolThatPgBouncerHasByDefault(t *testing.T) {
	t.Parallel()
	for _, mode := range poolModes(t) {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			direct := testenv.Postgres(t, nil)
			config := store.Config{PostgresURL: testenv.PgBouncer(t, direct, mode).URL}
			replicas := []*store.Store{open(t, config), open(t, config)}

			// A list this long is not kept prepared, so its parts must reach one session.
			manyNames := slices.Repeat([]string{"none"}, 500)
			require.Equal(t, map[string]int{"<nil> <nil>": 100}, Race(100, func(i int) string {
				s := replicas[i%2]
				_, err := s.Read.Gauge.Query().Where(gauge.IDIn(manyNames...)).All(t.Context())
				return fmt.Sprint(err, " ", s.Update(t.Context(), raiseCounter))
			}))
			s := replicas[0]
			require.EqualValues(t, 100, Must(count.Read(t.Context(), s.Read))(t))
			require.Contains(t, Must(store.Check(t.Context(), config))(t), "through a pooler of "+mode+"s")

			require.Equal(t, "off", setting(t.Context(), t, s.Read, "enable_seqscan"))
			require.NoError(t, s.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
				require.Equal(t, "5s", setting(ctx, t, tx.Client, "lock_timeout"))
				return nil
			}))
			runsAJob(t, s)
			cancelsAStatement(t, s, direct)
			require.Equal(t, "0 0 on", Must(ask(t, config.PostgresURL, leftOnSession))(t))
			require.Equal(t, "0", Must(ask(t, direct, heldLocks))(t))
		})
	}
}

func TestAPoolerThatCannotWorkIsRefusedWithNothingLeftOnIt(t *testing.T) {
	t.Parallel()
	var untracked []string
	if testenv.PgBouncerTracksStatements(t) {
		untracked = []string{"max_prepared_statements = 0"}
	}
	const tooOld = "run PgBouncer 1.21 or later with max_prepared_statements = 200"
	for name, c := range map[string]struct{ mode, setting, remedy string }{
		"transactions":         {"transaction", "default_pool_size = 1", tooOld},
		"transactions in turn": {"transaction", "server_round_robin = 1\nmin_pool_size = 3", tooOld},
		"too few sessions":     {"session", "default_pool_size = 1", "a pooler in between may have no connection to spare"},
		"statements":           {"statement", "default_pool_size = 1", "its pool_mode must be session or transaction"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			direct := testenv.Postgres(t, nil)
			config := store.Config{PostgresURL: testenv.PgBouncer(t, direct, c.mode, append([]string{c.setting}, untracked...)...).URL}
			_, err := store.Open(t.Context(), config)
			require.ErrorContains(t, err, c.remedy)
			_, err = store.Check(t.Context(), config)
			require.ErrorContains(t, err, c.remedy)

			require.Equal(t, "0", Must(ask(t, direct, heldLocks))(t))
			if c.mode == "transaction" {
				require.Equal(t, "0 0 on", Must(ask(t, config.PostgresURL, leftOnSession))(t))
			}
		})
	}
}

func TestAReplicaOpensNoMoreConnectionsThanItIsAllowed(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t, nil)
	_, err := store.Open(t.Context(), store.Config{PostgresURL: database, PostgresConnections: 5})
	require.ErrorContains(t, err, "needs at least 6 connections")

	s := open(t, store.Config{PostgresURL: database + "&application_name=limited", PostgresConnections: 6})
	require.Equal(t, map[string]int{"<nil> <nil>": 40}, Race(40, func(int) string {
		_, err := count.Read(t.Context(), s.Read)
		return fmt.Sprint(err, " ", s.Update(t.Context(), raiseCounter))
	}))
	// The lanes and the listener have not been used. The migration's connections may take a moment to go.
	eventually(t, func() bool {
		opened := Must(ask(t, database, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'limited'"))(t)
		return Must(strconv.Atoi(opened))(t) <= 3
	})
}

func TestAStartThatWaitsForTheMigrationLockSaysWhoHasIt(t *testing.T) {
	t.Parallel()
	config := store.Config{PostgresURL: testenv.Postgres(t, nil)}
	other := Must(store.Direct(config))(t)
	var holder string
	require.NoError(t, other.QueryRowContext(t.Context(), "SELECT pg_backend_pid() FROM pg_advisory_lock($1)", lock.DefaultLockID).Scan(&holder))

	log := &testenv.Log{}
	config.Logger = slog.New(slog.NewTextHandler(log, nil))
	var starting sync.WaitGroup
	defer starting.Wait()
	defer func() { require.NoError(t, other.Close()) }()
	starting.Go(func() {
		if s, err := store.Open(t.Context(), config); assert.NoError(t, err) {
			assert.NoError(t, s.Close())
		}
	})
	require.Equal(t, holder, log.Await(t, `waiting for the migration lock; .*pg_terminate_backend\((\d+)\)`))
}
