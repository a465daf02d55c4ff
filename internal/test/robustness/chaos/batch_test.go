//go:build unix

package chaos

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/lib/pq"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// A request stores one attempt at most. So a transaction that stores several is a batch, and no replica's word is needed for that.

var cutBatch = fault{"cut a batch between its COMMIT and the answer", func(c *cluster, front *proxy) func() {
	db := c.connect()
	defer func() { require.NoError(c.t, db.Close()) }()
	victim := c.replicas[slices.IndexFunc(c.replicas, func(r *replica) bool { return r.toPostgres != nil })]
	trap := &ambush{ctx: c.t.Context(), db: db}
	victim.toPostgres.ambush.Store(trap)
	defer victim.toPostgres.ambush.Store(nil)
	front.point(victim.address) // The more clients a replica has, the sooner it makes a batch.
	front.cut()()

	await(c.t, "a batch to be cut", func() bool {
		front.bunch(c.t.Context(), int32(*workers))
		return trap.sprung.Load()
	})
	cut := *trap.caught.Load()
	require.Empty(c.t, Must(trap.unstored(cut))(c.t), "the batch whose answer was lost has committed")
	c.t.Logf("a batch of %d attempts committed, and its replica was never told", len(cut))
	c.batchesCut++
	return func() {
		front.point(c.addresses()...)
		front.cut()()
	}
}}

// ambush waits on a line to PostgreSQL for the commit of one batch, and loses its answer.
type ambush struct {
	ctx context.Context
	db  *sql.DB
	// caught has the new attempts of the batch whose COMMIT was let through. sprung is set once PostgreSQL has answered that.
	caught atomic.Pointer[[]string]
	sprung atomic.Bool
}

func (a *ambush) unstored(attemptIDs []string) (missing []string, err error) {
	const query = "SELECT array(SELECT unnest($1::text[]) EXCEPT SELECT id FROM attempts WHERE id = ANY($1))"
	err = a.db.QueryRowContext(a.ctx, query, pq.Array(attemptIDs)).Scan(pq.Array(&missing))
	return missing, err
}

// tap follows the transactions of one connection for its proxy's ambush.
type tap struct {
	ambush   *atomic.Pointer[ambush]
	attempts map[string]bool
	caughtBy atomic.Pointer[ambush]
}

var (
	attemptID = regexp.MustCompile(`attempt_[0-9a-f]{32}`)
	errCut    = errors.New("the line is cut")
)

// sent sees what the replica sends, before PostgreSQL does.
func (t *tap) sent(message []byte) error {
	a := t.ambush.Load()
	if a == nil || bytes.Contains(message, []byte("BEGIN")) {
		clear(t.attempts)
		return nil
	}
	for _, id := range attemptID.FindAll(message, -1) {
		t.attempts[string(id)] = true
	}
	if len(t.attempts) > 1 && bytes.HasSuffix(message, []byte("COMMIT\x00")) {
		if fresh, err := a.unstored(slices.Collect(maps.Keys(t.attempts))); err == nil && len(fresh) > 1 && a.caught.CompareAndSwap(nil, &fresh) {
			t.caughtBy.Store(a)
		}
	}
	return nil
}

// answered sees what PostgreSQL sends, before the replica does.
func (t *tap) answered([]byte) error {
	if a := t.caughtBy.Load(); a != nil {
		a.sprung.Store(true)
		return errCut
	}
	return nil
}

func (c *cluster) connect() *sql.DB {
	return Must(store.Direct(store.Config{PostgresURL: c.postgres.URL}))(c.t)
}

// checkBatches requires that batches formed, and that one met the worst fault. Each row names the transaction that wrote it.
func (c *cluster) checkBatches() {
	const query = `SELECT count(*), coalesce(max(size), 0)
		FROM (SELECT count(DISTINCT run_id) AS size FROM attempts WHERE factory = 'accounts' GROUP BY xmin::text) AS commits WHERE size > 1`
	db := c.connect()
	defer func() { require.NoError(c.t, db.Close()) }()
	var batches, largest int
	require.NoError(c.t, db.QueryRowContext(c.t.Context(), query).Scan(&batches, &largest))
	c.t.Logf("%d commits held several runs' attempts, and the largest %d; the outcome of %d was unknown", batches, largest, c.batchesCut)
	require.Positive(c.t, batches, "batches of several")
	require.Positive(c.t, c.batchesCut, "batches whose commit had an unknown outcome")
}
