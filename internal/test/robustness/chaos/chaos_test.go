//go:build unix

package chaos

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	entpermit "github.com/andon/andon/ent/permit"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
)

var (
	faults     = flag.Int64("faults", int64(len(kinds)), "how many faults to cause")
	operations = flag.Int64("operations", 600, "how many of the clients' writes must be answered, spread evenly between the faults")
	workers    = flag.Int("workers", 8, "how many workers pay invoices; the more there are, the larger the batches")
	hosted     = flag.Int64("hosted", 1, "how many times the rounds with a standby and with PgBouncer go through their faults")
	longest    = flag.Duration("outage", time.Second, "the longest that a fault lasts")
)

// fault breaks something, and returns what mends it. The proxy in front spreads the clients over the replicas.
type fault struct {
	name  string
	cause func(c *cluster, front *proxy) (mend func())
}

var killReplica = fault{"kill a replica", func(c *cluster, _ *proxy) func() {
	r := c.anyReplica()
	r.Kill()
	return func() { c.start(r) }
}}

var crashPostgres = fault{"crash PostgreSQL", func(c *cluster, _ *proxy) func() {
	c.postgres.Stop()
	return c.postgres.Start
}}

var kinds = []fault{
	cutBatch,
	declareRestore,
	killReplica,
	{"freeze a replica", func(c *cluster, _ *proxy) func() { return c.freeze(c.anyReplica()) }},
	crashPostgres,
	{"kill Redis", func(c *cluster, _ *proxy) func() {
		c.redis.Stop()
		return c.redis.Start
	}},
	{"cut the clients' connections", func(_ *cluster, front *proxy) func() { return front.cut() }},
	{"cut a replica from PostgreSQL", func(c *cluster, _ *proxy) func() { return c.anyReplica().toPostgres.cut() }},
	{"stall a replica's line to PostgreSQL", func(c *cluster, _ *proxy) func() { return c.anyReplica().toPostgres.stall() }},
	{"shut a replica down", func(c *cluster, _ *proxy) func() {
		r := c.anyReplica()
		r.Terminate(*patience)
		require.NoError(c.t, r.Wait())
		return func() { c.start(r) }
	}},
}

func TestNothingAcknowledgedIsLostOrDoubledWhateverBreaks(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for range 3 {
		c.addReplica()
	}
	c.endure(kinds, *faults, *operations)
}

// endure causes faults of the given kinds in turn, under a load of so many writes, and then compares what is stored with what was told.
func (c *cluster) endure(kinds []fault, faults, operations int64) {
	t := c.t
	front := startProxy(t, c.addresses()...)
	l := startLoad(t, front.url())
	for i := range faults {
		goal := max(l.writes.Load()+1, (i+1)*operations/faults)
		await(t, "answers after a fault", func() bool { return l.writes.Load() >= goal })

		kind := kinds[int(i)%len(kinds)]
		t.Logf("%d: %s, after %d operations", i+1, kind.name, l.writes.Load())
		mend := kind.cause(c, front)
		<-time.After(*longest/2 + rand.N(*longest/2)) // Nothing is waited for: this is the outage itself.
		mend()
	}
	l.checkErrands(faults)
	l.finish()
	c.compare(l)
	c.checkBatches()
	t.Logf("%d faults; %d operations (writes that were answered), %d reads, and %d requests that had to be sent again",
		faults, l.writes.Load(), l.reads.Load(), l.resent.Load())
	t.Logf("%d orders, %d payments, and %d events to each of %d subscribers",
		len(l.orders), len(l.bank.paid), len(l.subscribers[0].received()), len(l.subscribers))
	t.Logf("errands that were run to their end: %v", countEach(l.errandsRun))
	require.Zero(t, l.unexplained.Load(), "answers with the code INTERNAL")
}

// compare holds the database to what the clients were told, and the subscribers to the database.
func (c *cluster) compare(l *load) {
	t, ctx := c.t, c.t.Context()
	await(t, "the feed to number its last events", func() bool {
		_, err := l.api.FeedCursor(ctx)
		return err == nil
	})
	var entries []*ent.FeedEntry
	c.inspect(func(db *ent.Client) {
		require.ElementsMatch(t, l.orders, db.WorkOrder.Query().Where(workorder.Factory("accounts")).IDsX(ctx), "the orders that were acknowledged, and those that are stored")
		require.Subset(t, db.Run.Query().Where(entrun.StatusEQ(domain.RunCompleted)).IDsX(ctx), l.completed, "acknowledged results")
		succeeded := db.Permit.Query().Where(entpermit.Factory("accounts"), entpermit.OutcomeEQ(domain.ReceiptSucceeded)).IDsX(ctx)
		require.Equal(t, slices.Sorted(maps.Values(l.bank.paid)), slices.Sorted(slices.Values(succeeded)),
			"the permits that the bank paid on, and those on record as having succeeded")
		require.Len(t, l.bank.paid, len(l.orders)*itemsPerOrder*invoicesPerItem, "invoices that were paid")
		entries = db.FeedEntry.Query().Where(feedentry.TopicEQ(domain.TopicCards)).Order(feedentry.ByPosition()).AllX(ctx)
	})
	for _, s := range l.subscribers {
		await(t, "a subscriber to catch up", func() bool { return len(s.received()) >= len(s.owed(entries)) })
		require.Equal(t, s.owed(entries), s.received())
		require.LessOrEqual(t, s.timesExpired(), c.restores, "only a restore may end a cursor")
	}
}

func countEach(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}
