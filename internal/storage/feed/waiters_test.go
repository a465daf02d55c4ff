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
		var waiters feed.Waiters
		time.AfterFunc(100*time.Millisecond, func() { waiters.Wake("ours") })
		time.AfterFunc(200*time.Millisecond, func() { waiters.Wake("theirs") })
		start, tries := time.Now(), []string{}
		require.NoError(t, waiters.Await(t.Context(), "ours", 2*time.Second, func() (bool, error) {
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
	require.ErrorIs(t, new(feed.Waiters).Await(ctx, "key", time.Minute, func() (bool, error) {
		cancel(revoked)
		return false, ctx.Err()
	}), revoked)
}

func TestWakeUpsCrossRedisAgainAfterItRestarts(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	var (
		here, there feed.Waiters
		running     errgroup.Group
	)
	for _, waiters := range []*feed.Waiters{&here, &there} {
		waiters.Relay = Must(redisrelay.New(redis.URL, slog.New(slog.DiscardHandler)))(t)
		running.Go(func() error { return errors.Join(waiters.RunRelay(t.Context()), waiters.Relay.Close()) })
	}
	t.Cleanup(func() { require.NoError(t, running.Wait()) })
	requireCrossing := func(key string) {
		woken, stop := here.Listen(key)
		defer stop()
		require.Eventually(t, func() bool { there.Wake(key); return len(woken) > 0 }, patience, 10*time.Millisecond)
	}

	requireCrossing("before")
	redis.Stop()
	redis.Start()
	requireCrossing("after")
}

func TestOneWaiterPollsForAllAndALostWakeUpStillReachesEach(t *testing.T) {
	t.Parallel()
	const crowd = 10
	synctest.Test(t, func(t *testing.T) {
		var (
			waiters feed.Waiters
			waiting errgroup.Group
			tries   atomic.Int64
			ready   atomic.Bool
		)
		start := time.Now()
		for range crowd {
			waiting.Go(func() error {
				return waiters.Await(t.Context(), "key", time.Minute, func() (bool, error) {
					tries.Add(1)
					return ready.Load(), nil
				})
			})
		}
		time.Sleep(5500 * time.Millisecond)
		require.EqualValues(t, crowd+5, tries.Load())

		ready.Store(true)
		require.NoError(t, waiting.Wait())
		require.Equal(t, 6*time.Second, time.Since(start))
	})
}

func TestOneThingWakesNoMoreOfALongLineThanOfAShortOne(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			waiters            feed.Waiters
			line               errgroup.Group
			stock, got, looked atomic.Int64
		)
		for range 200 {
			line.Go(func() error {
				return waiters.AwaitTurn(t.Context(), "queue", time.Hour, func() (bool, error) {
					looked.Add(1)
					for left := stock.Load(); left > 0; left = stock.Load() {
						if stock.CompareAndSwap(left, left-1) {
							got.Add(1)
							return true, nil
						}
					}
					return false, nil
				})
			})
		}
		offer := func(things int64) {
			synctest.Wait()
			looked.Store(0)
			stock.Store(things)
			waiters.Wake("queue")
			synctest.Wait()
		}
		offer(1)
		require.EqualValues(t, 1, got.Load())
		require.LessOrEqual(t, looked.Load(), int64(3))
		offer(150)
		require.EqualValues(t, 151, got.Load(), "one wake-up serves all that there is")

		waiters.Drain()
		start := time.Now()
		require.NoError(t, line.Wait())
		require.Zero(t, time.Since(start))
	})
}
