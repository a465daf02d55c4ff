package feed_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/feed"
	"github.com/andon/andon/internal/store"
	. "github.com/andon/andon/server/servertest"
)

func TestACursorExpiresWithItsEvents(t *testing.T) {
	t.Parallel()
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
func publish(t *testing.T, w *World, count int) {
	t.Helper()
	engine := w.Server.Engine()
	require.NoError(t, engine.Store.Update(t.Context(), func(_ context.Context, tx *store.Tx) error {
		for i := range count {
			feed.Publish(tx, domain.TopicCards, domain.Updated, "shop", strconv.Itoa(i))
		}
		return nil
	}))
	beforeLast := Must(engine.Hub.Head(t.Context()))(t) - 1
	for _, err := range Must(engine.Hub.Subscribe(t.Context(), &beforeLast))(t) {
		require.NoError(t, err)
		break
	}
}

func TestASubscriberFarBehindCatchesUpFromTheStoreOrIsToldThatItCannot(t *testing.T) {
	t.Parallel()
	const moreThanAHubKeeps = 5000
	EachWorld(t, shop, func(t *testing.T, w *World) {
		hub := w.Server.Engine().Hub
		slow, tooSlow := Must(hub.Subscribe(t.Context(), nil))(t), Must(hub.Subscribe(t.Context(), nil))(t)
		publish(t, w, moreThanAHubKeeps)

		read := 0
		for entry, err := range slow {
			require.NoError(t, err)
			require.Equal(t, strconv.Itoa(read), entry.ObjectID)
			if read++; read == moreThanAHubKeeps {
				break
			}
		}

		w.Advance(2 * time.Minute)
		require.NoError(t, hub.Prune(t.Context(), time.Minute))
		for _, err := range tooSlow {
			require.True(t, fault.Is(err, fault.CursorExpired), err)
		}
	})
}
