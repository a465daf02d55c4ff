//go:build unix

package chaos

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	entpermit "github.com/andon/andon/ent/permit"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/invariant"
	"github.com/andon/andon/internal/logtest"
	"github.com/andon/andon/internal/procgroup"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/internal/testenv"
)

const ownerToken = "an-owner-token-of-at-least-32-characters"

type cluster struct {
	t        *testing.T
	binary   string
	postgres *testenv.PostgresServer
	redis    *testenv.RedisServer
	replicas []*replica
	// front spreads the clients' connections over the replicas.
	front *proxy
}

type replica struct {
	*procgroup.Group
	process         *os.Process
	address, folder string
	toPostgres      *proxy
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{t: t, binary: filepath.Join(t.TempDir(), "andon"), postgres: testenv.OwnPostgres(t), redis: testenv.Redis(t)}
	output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", c.binary, "../../../cmd/andon").CombinedOutput()
	require.NoError(t, err, "%s", output)
	var addresses []string
	for range 3 {
		r := &replica{address: "127.0.0.1:0", folder: t.TempDir(), toPostgres: startProxy(t, c.databaseURL().Host)}
		c.start(r)
		t.Cleanup(func() { r.Kill() })
		c.replicas, addresses = append(c.replicas, r), append(addresses, r.address)
	}
	c.front = startProxy(t, addresses...)
	return c
}

func (c *cluster) databaseURL() *url.URL {
	parsed, err := url.Parse(c.postgres.URL)
	require.NoError(c.t, err)
	return parsed
}

func (c *cluster) start(r *replica) {
	database, log := c.databaseURL(), &logtest.Log{}
	database.Host = r.toPostgres.Addr().String()
	cmd := exec.CommandContext(c.t.Context(), c.binary, "serve", "--listen", r.address, "--data", r.folder, "--database-url", database.String(), "--redis-url", c.redis.URL)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"ANDON_OWNER_TOKEN=" + ownerToken}, log, log
	var err error
	r.Group, err = procgroup.Start(cmd)
	require.NoError(c.t, err)
	r.process, r.address = cmd.Process, log.Await(c.t, `listening on http://(\S+)\n`)
	c.t.Cleanup(func() { require.NotContains(c.t, log.String(), "panic") })
}

func (c *cluster) anyReplica() *replica { return c.replicas[rand.N(len(c.replicas))] }

// compare holds the database to what the clients were told, and the subscribers to the database.
func (c *cluster) compare(l *load) {
	t, ctx := c.t, c.t.Context()
	var events []string
	require.NoError(t, store.Inspect(ctx, store.Config{PostgresURL: c.postgres.URL}, func(db *ent.Client) error {
		require.ElementsMatch(t, l.orders, db.WorkOrder.Query().IDsX(ctx), "the orders that were acknowledged, and those that are stored")
		require.Subset(t, db.Run.Query().Where(entrun.StatusEQ(domain.RunCompleted)).IDsX(ctx), l.completed, "acknowledged results")
		require.ElementsMatch(t, slices.Collect(maps.Values(l.bank.paid)), db.Permit.Query().Where(entpermit.OutcomeEQ(domain.ReceiptSucceeded)).IDsX(ctx),
			"the permits that the bank paid on, and those on record as having succeeded")
		require.Len(t, l.bank.paid, len(l.orders)*itemsPerOrder, "invoices that were paid")
		for _, entry := range db.FeedEntry.Query().Where(feedentry.TopicEQ(domain.TopicCards)).Order(feedentry.ByPosition()).AllX(ctx) {
			events = append(events, fmt.Sprint(entry.ObjectID, " ", entry.Change))
		}
		report, err := invariant.Check(ctx, db)
		require.Empty(t, report.Violations)
		return err
	}))
	for _, s := range l.subscribers {
		await(t, "a subscriber to catch up", func() bool { return len(s.heard()) >= len(events) })
		require.Equal(t, events, s.heard())
	}
}
