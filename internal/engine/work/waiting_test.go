package work_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACardWakesOnlyAFewOfThoseWhoWait(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const workers, cards, readsPerCard = 100, 5, 4
		var queueReads atomic.Int64
		w := NewWorld(t, backend, line(plain), OnStatement(func(query string) {
			if strings.Contains(query, "available_at") && strings.Contains(query, "ORDER BY") {
				queueReads.Add(1)
			}
		}))
		var waiting sync.WaitGroup
		defer waiting.Wait()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		claimed := make(chan client.Lease, workers)
		for i := range int64(workers) {
			waiting.Go(func() {
				lease, _ := w.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "coder", WaitSeconds: 60})
				claimed <- lease
			})
			require.Eventually(t, func() bool { return queueReads.Load() > i }, time.Minute, time.Millisecond)
		}

		queueReads.Store(0)
		began := time.Now()
		for i := range cards {
			w.Place(fmt.Sprintf("item%d w/code", i))
			require.NotEmpty(t, (<-claimed).Credential)
		}
		polls := 1 + int(time.Since(began).Seconds()) // One of them also looks once a second.
		require.LessOrEqual(t, int(queueReads.Load()), cards*readsPerCard+polls)
	})
}

func TestASweepWithNothingDueAsksOnceForAllDeadlines(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		type sweeping struct{}
		var statements atomic.Int64
		w := NewWorld(t, backend, line(plain), WithEngine(func(config *engine.Config) {
			config.Store.OnStatement = func(ctx context.Context, _ string) {
				if ctx.Value(sweeping{}) != nil {
					statements.Add(1)
				}
			}
		}))
		w.Place("running w/code", "queued w/code")
		w.Claim("coder")
		w.Advance(time.Second)

		require.NoError(t, w.Server.Engine().Sweep(context.WithValue(t.Context(), sweeping{}, true)))
		require.EqualValues(t, 2, statements.Load(), "one for the deadlines, and one for signs of a restore")
	})
}
