//go:build unix

package chaos

import (
	"context"
	"flag"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	faults   = flag.Int("faults", 6, "how many faults to cause")
	between  = flag.Int64("requests", 60, "how many requests are answered between one fault and the next")
	longest  = flag.Duration("outage", time.Second, "the longest that a fault lasts")
	patience = flag.Duration("patience", 5*time.Minute, "how long any one wait may take before the test fails")
)

// fault breaks something, and returns what mends it.
type fault struct {
	name  string
	cause func(*cluster) (mend func())
}

var kinds = []fault{
	{"kill a replica", func(c *cluster) func() {
		r := c.anyReplica()
		r.Kill()
		return func() { c.start(r) }
	}},
	{"freeze a replica", func(c *cluster) func() {
		r := c.anyReplica()
		require.NoError(c.t, r.process.Signal(syscall.SIGSTOP))
		return func() { require.NoError(c.t, r.process.Signal(syscall.SIGCONT)) }
	}},
	{"crash PostgreSQL", func(c *cluster) func() {
		c.postgres.Stop()
		return c.postgres.Start
	}},
	{"kill Redis", func(c *cluster) func() {
		c.redis.Stop()
		return c.redis.Start
	}},
	{"cut the clients' connections", func(c *cluster) func() { return c.front.cut() }},
	{"cut a replica from PostgreSQL", func(c *cluster) func() { return c.anyReplica().toPostgres.cut() }},
}

func TestNothingAcknowledgedIsLostOrDoubledWhateverBreaks(t *testing.T) {
	c := startCluster(t)
	l := startLoad(t, c.front.url())
	for i := range *faults {
		goal := l.answered.Load() + *between
		await(t, "answers after a fault", func() bool { return l.answered.Load() >= goal })

		kind := kinds[i%len(kinds)]
		t.Log(kind.name)
		mend := kind.cause(c)
		<-time.After(*longest/2 + rand.N(*longest/2)) // Nothing is waited for: this is the outage itself.
		mend()
	}
	l.finish()
	c.compare(l)
	t.Logf("%d faults, %d requests answered and %d not; %d orders, %d payments, %d events to each of %d subscribers",
		*faults, l.answered.Load(), l.unanswered.Load(), len(l.orders), len(l.bank.paid), len(l.subscribers[0].heard()), len(l.subscribers))
}

// await looks at other processes, which give no signal, until done reports true.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	for !done() {
		require.True(t, breathe(ctx) && !t.Failed(), "gave up waiting for %s", what)
	}
}

// breathe keeps a loop from spinning, and reports whether it may go on.
func breathe(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(50 * time.Millisecond):
		return true
	}
}
