package feed_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/feed/redisrelay"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestAWaitTriesAtEachRingAndOnceASecond(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var bells feed.Bells
		time.AfterFunc(100*time.Millisecond, func() { bells.Ring("ours") })
		time.AfterFunc(200*time.Millisecond, func() { bells.Ring("theirs") })
		start, tries := time.Now(), []string{}
		require.NoError(t, bells.Await(t.Context(), "ours", 2*time.Second, func() (bool, error) {
			tries = append(tries, time.Since(start).String())
			return false, nil
		}))
		require.Equal(t, []string{"0s", "100ms", "1.1s", "2s"}, tries)
	})
}

func TestAWaitThatIsInterruptedMidTryReturnsTheCause(t *testing.T) {
	t.Parallel()
	revoked := errors.New("revoked")
	ctx, cancel := context.WithCancelCause(t.Context())
	require.ErrorIs(t, new(feed.Bells).Await(ctx, "bell", time.Minute, func() (bool, error) {
		cancel(revoked)
		return false, ctx.Err()
	}), revoked)
}

func TestRingsCrossRedisAgainAfterItRestarts(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	var (
		here, there feed.Bells
		running     errgroup.Group
	)
	for _, bells := range []*feed.Bells{&here, &there} {
		bells.Relay = Must(redisrelay.New(redis.URL, slog.New(slog.DiscardHandler)))(t)
		running.Go(func() error { return errors.Join(bells.RunRelay(t.Context()), bells.Relay.Close()) })
	}
	t.Cleanup(func() { require.NoError(t, running.Wait()) })
	requireCrossing := func(bell string) {
		rang, stop := here.Listen(bell)
		defer stop()
		require.Eventually(t, func() bool { there.Ring(bell); return len(rang) > 0 }, patience, 10*time.Millisecond)
	}

	requireCrossing("before")
	redis.Stop()
	redis.Start()
	requireCrossing("after")
}

func TestOneWaiterPollsForAllAndALostRingStillReachesEach(t *testing.T) {
	t.Parallel()
	const waiters = 10
	synctest.Test(t, func(t *testing.T) {
		var (
			bells   feed.Bells
			waiting errgroup.Group
			tries   atomic.Int64
			ready   atomic.Bool
		)
		start := time.Now()
		for range waiters {
			waiting.Go(func() error {
				return bells.Await(t.Context(), "bell", time.Minute, func() (bool, error) {
					tries.Add(1)
					return ready.Load(), nil
				})
			})
		}
		time.Sleep(5500 * time.Millisecond)
		require.EqualValues(t, waiters+5, tries.Load())

		ready.Store(true)
		require.NoError(t, waiting.Wait())
		require.Equal(t, 6*time.Second, time.Since(start))
	})
}
