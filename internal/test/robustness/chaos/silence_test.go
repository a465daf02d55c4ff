//go:build unix

package chaos

import (
	"context"
	"net/url"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// behindProxy returns the URL of a new database, and the proxy that it is reached through.
func behindProxy(t *testing.T) (string, *proxy) {
	t.Helper()
	database := Must(url.Parse(testenv.Postgres(t, nil)))(t)
	p := startProxy(t, database.Host)
	database.Host = p.Addr().String()
	return database.String(), p
}

func TestCommandsGiveUpOnASilentDatabase(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"serve": {"serve", "--listen", "127.0.0.1:0"}, "doctor": {"doctor"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database, p := behindProxy(t)
			defer p.stall()()
			program, began := Must(binary())(t), time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), *patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, append(args, "--data", t.TempDir(), "--database-url", database)...)
			cmd.Env = []string{"HOME=" + t.TempDir()}
			output, err := cmd.CombinedOutput()
			require.EqualError(t, err, "exit status 1", "%s", output)
			require.Contains(t, string(output), "PostgreSQL has not answered for 5s")
			took(t, name+" gave up", began, 7*time.Second)
		})
	}
}

func TestATransactionEndsWhenItsDatabaseGoesSilentAndNotWhenItIsSlow(t *testing.T) {
	t.Parallel()
	database, p := behindProxy(t)
	db := Must(store.Open(t.Context(), store.Config{PostgresURL: database, ManualJobs: true}))(t)
	defer func() { require.NoError(t, db.Close()) }()
	const gauge store.SharedInt = "test"
	add := func(midway func(ctx context.Context, tx *store.Tx) error) error {
		return db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			row, err := gauge.Lock(ctx, tx)
			if err != nil {
				return err
			}
			row.Reading++
			return midway(ctx, tx)
		})
	}

	require.NoError(t, add(func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, "SELECT pg_sleep(7)")
		return err
	}))

	var mend func()
	began := time.Now()
	err := add(func(context.Context, *store.Tx) error {
		mend = p.stall()
		return nil
	})
	mend()
	require.True(t, store.Unreachable(err), err)
	took(t, "the transaction ended", began, 7*time.Second)

	await(t, "the database", func() bool { return add(func(context.Context, *store.Tx) error { return nil }) == nil })
	require.EqualValues(t, 2, Must(gauge.Read(t.Context(), db.Read))(t))
}
