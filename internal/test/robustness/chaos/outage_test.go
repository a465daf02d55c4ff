//go:build unix

package chaos

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	. "github.com/andon/andon/internal/test/servertest"
)

func (r *replica) ready(t *testing.T) bool {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	response, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(ctx, http.MethodGet, r.api.URL()+"/readyz", nil))(t))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode == http.StatusOK
}

func TestFeedsGoOnWithoutRedis(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	writer, reader := c.addReplica(), c.addReplica()
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	Must(writer.api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: definition}))(t)
	next, stop := iter.Pull2(reader.api.WatchCards(ctx, client.FeedOptions{
		After:        Must(reader.api.FeedCursor(ctx))(t),
		OnDisconnect: func(err error) { t.Errorf("the subscriber was disconnected: %v", err) },
	}))
	defer stop()
	crosses := func(when string) {
		sent, items := time.Now(), []client.WorkOrderItemInput{{Key: "bill", Title: when, Intake: "bills/pay"}}
		Must(writer.api.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: "accounts", Goal: "Pay the bills", Items: items}))(t)
		update, err, _ := next()
		require.NoError(t, err)
		require.Equal(t, when, update.Object.Title)
		took(t, when+", an event crossed replicas", sent, 2*time.Second)
	}

	crosses("with Redis")
	c.redis.Stop()
	crosses("as Redis died")
	crosses("without Redis") // This follows a poll closely, so it waits the longest for the next.
	require.True(t, reader.ready(t))
	c.redis.Start()
	crosses("as Redis came back")
}

func TestTheGateDeniesWithoutItsDatabaseAndRecoversByItself(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r, ctx := c.addReplica(), t.Context()
	Must(r.api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: definition}))(t)
	started, err := r.api.StartRun(ctx, client.RunStartInput{Factory: "accounts", Policy: "money", Task: "Pay the bills"})
	require.NoError(t, err)
	agent := r.api.WithToken(started.Credential)
	propose := func(ctx context.Context, invoice string) (client.Answer, error) {
		action := client.Action{Name: "pay", Arguments: fmt.Appendf(nil, `{"invoice": %q}`, invoice)}
		return agent.Propose(ctx, action, client.ProposeOptions{IdempotencyKey: invoice})
	}
	recovers := func(invoice string) {
		back := time.Now()
		await(t, "a permit", func() bool {
			attempt, err := propose(ctx, invoice)
			require.True(t, err == nil || client.Temporary(err), err)
			return attempt.Verdict == client.VerdictPermitted
		})
		took(t, "the gate permitted again", back, 5*time.Second)
		await(t, "readiness", func() bool { return r.ready(t) })
	}
	require.Equal(t, client.VerdictPermitted, Must(propose(ctx, "before"))(t).Verdict)

	c.postgres.Stop()
	require.Equal(t, "UNAVAILABLE", Code(propose(ctx, "during a crash")))
	require.False(t, r.ready(t))
	require.NoError(t, r.api.CheckHealth(ctx))
	c.postgres.Start()
	recovers("during a crash")

	mend := r.toPostgres.stall()
	defer mend()
	silent := time.Now()
	patient, cancel := context.WithTimeout(ctx, *patience)
	defer cancel()
	// There are more of them than the replica has connections.
	require.Equal(t, map[string]int{"UNAVAILABLE": 60}, Race(60, func(i int) string {
		if i%2 == 0 {
			return Code(propose(patient, "during a silence"))
		}
		return Code(r.api.Factory(patient, "accounts"))
	}))
	took(t, "requests to a silent database were answered", silent, 7*time.Second)
	require.False(t, r.ready(t))
	mend()
	recovers("during a silence")

	c.inspect(func(db *ent.Client) { require.Equal(t, 3, db.Permit.Query().CountX(ctx)) })
}
