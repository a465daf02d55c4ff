//go:build unix

package chaos

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// writesPerFault is how many of the clients' writes are answered between two faults.
const writesPerFault = 100

func hostOf(t *testing.T, database string) string { return Must(url.Parse(database))(t).Host }

// One replica follows an address that moves, and the other has both servers in its URL.
func TestNothingAcknowledgedIsLostOrDoubledWhenAStandbyIsPromoted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	standby := c.postgres.Standby()
	address := c.addReplica().toPostgres
	c.addReplicaAt(hostOf(t, standby.URL), hostOf(t, c.postgres.URL))

	failOver := fault{"crash the primary, and promote its standby", func(c *cluster, _ *proxy) func() {
		c.postgres.Stop()
		c.postgres, standby = standby, c.postgres
		address.point(hostOf(t, c.postgres.URL)) // It leads to a standby for the whole outage.
		return func() {
			for _, r := range c.replicas {
				require.False(t, r.ready(t))
				require.Equal(t, "UNAVAILABLE", Code(r.api.StartRun(t.Context(), client.RunStartInput{Factory: "accounts", Policy: "money", Task: "Too early"})))
			}
			c.postgres.Promote()
			standby.Follow(c.postgres)
			back := time.Now()
			for _, r := range c.replicas {
				await(t, "readiness", func() bool { return r.ready(t) })
				await(t, "a write", func() bool {
					_, err := r.api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: definition})
					return err == nil
				})
			}
			took(t, "both replicas wrote to the new primary", back, 5*time.Second)
		}
	}}
	kinds := []fault{cutBatch, failOver}
	faults := *hosted * int64(len(kinds))
	c.endure(kinds, faults, faults*writesPerFault)
}

func TestNothingAcknowledgedIsLostOrDoubledThroughPgBouncer(t *testing.T) {
	t.Parallel()
	modes := []string{"session"}
	if testenv.PgBouncerTracksStatements(t) {
		modes = append(modes, "transaction")
	}
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			// By default it would not try a server again for 15 seconds.
			pooler := testenv.PgBouncer(t, c.postgres.URL, mode, "server_login_retry = 1")
			c.addReplicaThrough(hostOf(t, pooler.URL))
			c.addReplicaAt(hostOf(t, pooler.URL))

			kinds := []fault{cutBatch, crashPostgres, killReplica, {"kill PgBouncer", func(*cluster, *proxy) func() {
				pooler.Stop()
				return pooler.Start
			}}}
			faults := *hosted * int64(len(kinds))
			c.endure(kinds, faults, faults*writesPerFault)
		})
	}
}
