package feed_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/allowance"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAWatchResumesAfterTheDatabaseWasTooSlowForAnEvent(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		from := now(t, w.Client)
		mustOpen(t, w.Client, "a")

		var stalled atomic.Bool
		w.Deployment.Config.Settings.Limits.OperationSeconds = 1
		WithEngine(func(config *engine.Config) {
			config.Store.OnStatement = func(ctx context.Context, _ string) {
				if allowance.Reading(ctx) != nil && !stalled.Swap(true) {
					<-ctx.Done()
				}
			}
		})(w.Deployment)
		_, slow := w.Replica()

		var lost error
		for event, err := range slow.Watch(t.Context(), client.WatchOptions{Feeds: []client.Feed{client.FeedCards}, After: from, OnDisconnect: func(err error) { lost = err }}) {
			require.NoError(t, err)
			require.Equal(t, "a", event.Card.Title)
			break
		}
		require.Equal(t, client.CodeUnavailable, client.CodeOf(lost))
	})
}
