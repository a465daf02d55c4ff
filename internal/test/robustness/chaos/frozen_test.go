//go:build unix

package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAFrozenReplicasDecisionIsTakenUpThoughItHoldsLocks(t *testing.T) {
	t.Parallel()
	d := startDeciding(t)
	ctx := t.Context()

	// The test holds rows until the first replica's transactions have piled up on them, freezes
	// it, and lets go. Those transactions then get their locks, and nobody is there to commit.
	db := Must(sql.Open("postgres", d.postgres.URL))(t)
	defer func() { require.NoError(t, db.Close()) }()
	rows := Must(db.BeginTx(ctx, nil))(t)
	defer func() { _ = rows.Rollback() }()
	hold := func(which string) { Must(rows.ExecContext(ctx, "SELECT FROM "+which+" FOR UPDATE"))(t) }
	awaitBackends := func(count int, condition string) {
		await(t, fmt.Sprint(count, " connections with ", condition), func() bool {
			var found int
			require.NoError(t, db.QueryRowContext(ctx, "SELECT count(*) FROM pg_stat_activity WHERE "+condition).Scan(&found))
			return found >= count
		})
	}
	const waiting, queuedChanges = "wait_event_type = 'Lock'", 4

	hold("runs") // Its renewal of the job's lease.
	awaitBackends(1, waiting)

	hold("work_orders") // Changes that will get the order's lock one after another.
	changing, giveUp := context.WithCancel(ctx)
	var changes sync.WaitGroup
	defer changes.Wait()
	defer giveUp()
	for i := range queuedChanges {
		changes.Go(func() {
			_, _ = d.first.api.SetWorkOrderBudget(changing, client.WorkOrderBudgetSetInput{WorkOrderID: d.decision.WorkOrder.ID, Budget: &client.BudgetInput{Runs: new(100 + i)}})
		})
	}
	hold("gauges") // Both replicas' signs of life, the want of which looks like an outage.
	awaitBackends(1+queuedChanges+2, waiting)

	thaw, frozen := d.freeze(d.first), time.Now()
	require.NoError(t, rows.Rollback())
	awaitBackends(2, "state = 'idle in transaction' AND xact_start < now() - interval '1 second'")
	d.awaitTakeover(frozen)

	d.late.Release()
	thaw()
	await(t, "the thawed replica to serve", func() bool { return d.first.ready(t) })
	d.first.Terminate(*patience) // It has then done all that it will with its answer.
	require.NoError(t, d.first.Wait())
	d.requireDecidedOnce()
}
