package work_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/presence"
	. "github.com/andon/andon/internal/test/servertest"
)

func workers(t *testing.T, w *World) []string {
	t.Helper()
	lines := []string{}
	for _, worker := range Must(w.Workers(t.Context(), "shop"))(t) {
		lines = append(lines, fmt.Sprintf("%s %s running=%d paused=%d seen=%s present=%t",
			worker.Name, worker.Queue, worker.Running, worker.Paused, w.Now().Sub(worker.LastSeenAt), worker.Present))
	}
	return lines
}

func TestWorkersAreListedWithWhatTheyHoldAndWhenTheyWereLastSeen(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, lease: 1h, next: done}", "write: {queue: writer, next: done}"), func(t *testing.T, w *World) {
		ctx := t.Context()
		claim := func(api *client.Client, queue, name string) client.Lease {
			return Must(api.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: queue, Worker: name}))(t)
		}
		require.Empty(t, workers(t, w))
		w.Place("a w/code", "b w/code")
		busy, asking := claim(w.Client, "coder", "box:1"), claim(w.Client, "coder", "box:1")
		Must(w.WithToken(asking.Credential).AskForClarification(ctx, "Which?"))(t)
		token := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "partner", Role: client.TokenRoleWorker}))(t)
		claim(w.WithToken(token.Secret), "writer", "")
		w.Advance(time.Second)
		require.Equal(t, []string{
			"box:1 coder running=1 paused=1 seen=1s present=true",
			"partner writer running=0 paused=0 seen=1s present=true",
		}, workers(t, w))

		// A worker with no free slot asks for no work, and is seen by its heartbeats.
		w.Advance(2 * time.Minute)
		Must(w.WithToken(busy.Credential).Heartbeat(ctx, client.RunHeartbeatInput{RunID: busy.Run.ID}))(t)
		w.Advance(time.Second)
		require.Equal(t, []string{
			"box:1 coder running=1 paused=1 seen=1s present=true",
			"partner writer running=0 paused=0 seen=2m2s present=false",
		}, workers(t, w))

		w.Advance(7*24*time.Hour - time.Minute)
		require.NoError(t, presence.Prune(ctx, w.Server.Engine().Store))
		require.Len(t, workers(t, w), 1)
	})
}

func TestAWorkerThatTwoReplicasSeeIsListedOnce(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		var saving sync.WaitGroup
		db := w.Server.Engine().Store
		for i := range 8 {
			var replica presence.Sightings
			replica.See(presence.Identity{Factory: "shop", Queue: "coder", Name: "box:1"}, w.Now().Add(-time.Duration(i)*time.Second))
			saving.Go(func() {
				if err := replica.Save(t.Context(), db); err != nil {
					t.Error(err)
				}
			})
		}
		saving.Wait()
		require.Equal(t, []string{"box:1 coder running=0 paused=0 seen=0s present=true"}, workers(t, w))
	})
}

func TestAQueueThatNoStationNamesIsRefusedIfTheWorkerAsks(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, fallback: senior, next: done}", "pair: {crew: [driver, navigator], next: done}"), func(t *testing.T, w *World) {
		claim := func(input client.RunClaimInput) error {
			input.Factory = "shop"
			_, err := w.ClaimRun(t.Context(), input)
			return err
		}
		require.ErrorContains(t, claim(client.RunClaimInput{Queue: "codr", RequireQueue: true}), `no station of factory shop has the queue "codr"; did you mean "coder"?`)
		require.ErrorContains(t, claim(client.RunClaimInput{Queue: "coder", Worker: strings.Repeat("x", 101)}), "at most 100 bytes")
		w.Advance(time.Second)
		require.Empty(t, workers(t, w))

		require.NoError(t, claim(client.RunClaimInput{Queue: "codr"}))
		for _, queue := range []string{"coder", "senior", "navigator"} {
			require.NoError(t, claim(client.RunClaimInput{Queue: queue, RequireQueue: true}))
		}
	})
}
