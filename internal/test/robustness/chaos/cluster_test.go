//go:build unix

package chaos

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/procgroup"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const ownerToken = "an-owner-token-of-at-least-32-characters"

type cluster struct {
	t        *testing.T
	postgres *testenv.PostgresServer
	redis    *testenv.RedisServer
	// flags are given to every replica.
	flags    []string
	replicas []*replica
	// These count two kinds of fault.
	batchesCut, restores int
}

type replica struct {
	*procgroup.Group
	// api has an owner's token, and reaches this replica alone.
	api             *client.Client
	process         *os.Process
	address, folder string
	// database is the host part of its URL. It is toPostgres's address, if it has that.
	database   string
	toPostgres *proxy
}

// newCluster starts PostgreSQL and Redis, and no replica.
func newCluster(t *testing.T, flags ...string) *cluster {
	t.Helper()
	return &cluster{t: t, postgres: testenv.OwnPostgres(t), redis: testenv.Redis(t), flags: flags}
}

func (c *cluster) addReplica() *replica { return c.addReplicaThrough(c.databaseURL().Host) }

// addReplicaThrough adds a replica whose line to the given host can be broken.
func (c *cluster) addReplicaThrough(host string) *replica {
	line := startProxy(c.t, host)
	r := c.addReplicaAt(line.Addr().String())
	r.toPostgres = line
	return r
}

// addReplicaAt adds a replica that looks for the database at the given hosts.
func (c *cluster) addReplicaAt(hosts ...string) *replica {
	r := &replica{address: "127.0.0.1:0", folder: c.t.TempDir(), database: strings.Join(hosts, ",")}
	c.start(r)
	r.api = Must(client.New("http://"+r.address, ownerToken))(c.t)
	c.replicas = append(c.replicas, r)
	return r
}

func (c *cluster) addresses() (all []string) {
	for _, r := range c.replicas {
		all = append(all, r.address)
	}
	return all
}

func (c *cluster) databaseURL() *url.URL { return Must(url.Parse(c.postgres.URL))(c.t) }

func (c *cluster) start(r *replica) {
	database, output, log := c.databaseURL(), &testenv.Log{}, &testenv.Log{}
	database.Host = r.database
	cmd := exec.CommandContext(c.t.Context(), Must(binary())(c.t), "serve", "--log-format", "json",
		"--listen", r.address, "--data", r.folder, "--database-url", database.String(), "--redis-url", c.redis.URL)
	cmd.Args = append(cmd.Args, c.flags...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"ANDON_OWNER_TOKEN=" + ownerToken}, output, log
	group := Must(procgroup.Start(cmd))(c.t)
	c.t.Cleanup(func() {
		group.Kill()
		c.checkLog(log.String())
	})
	r.Group, r.process, r.address = group, cmd.Process, output.Await(c.t, `listening on http://(\S+)\n`)
}

// checkLog holds a replica to a structured log with no secret, whatever has broken around it.
func (c *cluster) checkLog(log string) {
	password, _ := c.databaseURL().User.Password()
	for line := range strings.Lines(log) {
		require.True(c.t, json.Valid([]byte(line)), "this line of a log is not JSON: %s", line)
		for _, unwanted := range []string{"panic", ownerToken, password} {
			require.NotContains(c.t, line, unwanted)
		}
	}
}

// freeze returns once every thread has stopped. On a busy machine some run on for a while after the signal.
func (c *cluster) freeze(r *replica) (thaw func()) {
	require.NoError(c.t, r.process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	_, err := syscall.Wait4(r.process.Pid, &status, syscall.WUNTRACED, nil)
	require.NoError(c.t, err)
	require.True(c.t, status.Stopped(), "the replica ended instead")
	return func() { require.NoError(c.t, r.process.Signal(syscall.SIGCONT)) }
}

func (c *cluster) anyReplica() *replica { return c.replicas[rand.N(len(c.replicas))] }

// inspect reads one snapshot of the database, in which every guarantee must hold.
func (c *cluster) inspect(read func(db *ent.Client)) {
	ctx := c.t.Context()
	require.NoError(c.t, store.Inspect(ctx, store.Config{PostgresURL: c.postgres.URL}, func(db *ent.Client) error {
		read(db)
		report, err := invariant.Check(ctx, db)
		require.Empty(c.t, report.Violations)
		return err
	}))
}
