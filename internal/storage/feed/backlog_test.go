package feed_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACursorExpiresWithItsEvents(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		old := now(t, w.Client)
		mustOpen(t, w.Client, "pruned")
		edge := now(t, w.Client)
		w.Advance(2 * time.Minute)
		kept := mustOpen(t, w.Client, "kept")
		require.NoError(t, w.Server.Engine().Hub.Prune(t.Context(), time.Minute))

		subscribe(t, w.Client, client.FeedCards, old).expectRefusal(client.CodeCursorExpired)
		subscribe(t, w.Client, client.FeedCards, edge).expect(kept...)
		for _, never := range []string{"feed_999999", "feed_-1", "7"} {
			subscribe(t, w.Client, client.FeedCards, never).expectRefusal(client.CodeInvalidInput)
		}
	})
}

// publish adds events straight to the outbox, and waits until the hub has followed them.
func publish(t *testing.T, w *World, topic domain.Topic, count int) {
	t.Helper()
	engine := w.Server.Engine()
	require.NoError(t, engine.Store.Update(t.Context(), func(_ context.Context, tx *store.Tx) error {
		for i := range count {
			feed.Publish(tx, topic, domain.Updated, "shop", strconv.Itoa(i))
		}
		return nil
	}))
	beforeLast := Must(engine.Hub.Head(t.Context()))(t) - 1
	Must(Must(engine.Hub.Subscribe(t.Context(), topic, everywhere, &beforeLast))(t).Next(t.Context()))(t)
}

func everywhere(string) bool { return true }

const moreThanAHubKeeps = 5000

func TestASubscriberFarBehindCatchesUpFromTheStoreOrIsToldThatItCannot(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		hub := w.Server.Engine().Hub
		slow, tooSlow := Must(hub.Subscribe(t.Context(), domain.TopicCards, everywhere, nil))(t), Must(hub.Subscribe(t.Context(), domain.TopicCards, everywhere, nil))(t)
		publish(t, w, domain.TopicCards, moreThanAHubKeeps)
		for i := range moreThanAHubKeeps {
			require.Equal(t, strconv.Itoa(i), Must(slow.Next(t.Context()))(t).ObjectID)
		}

		w.Advance(2 * time.Minute)
		require.NoError(t, hub.Prune(t.Context(), time.Minute))
		_, err := tooSlow.Next(t.Context())
		require.True(t, fault.Is(err, fault.CursorExpired), err)
	})
}

func TestAQuietTopicMissesNothingBesideABusyOne(t *testing.T) {
	const events = 3
	EachWorld(t, shop, func(t *testing.T, w *World) {
		quiet := Must(w.Server.Engine().Hub.Subscribe(t.Context(), domain.TopicAlerts, everywhere, nil))(t)
		received := make(chan feed.Cursor, events)
		go func() {
			defer close(received)
			for range events {
				if entry, err := quiet.Next(t.Context()); err == nil {
					received <- feed.CursorOf(entry)
				}
			}
		}()
		for _, between := range [events]int{1, moreThanAHubKeeps, 1} {
			publish(t, w, domain.TopicCards, between)
			publish(t, w, domain.TopicAlerts, 1)
			require.Equal(t, Must(w.Server.Engine().Hub.Head(t.Context()))(t), <-received)
		}
	})
}
