package client_test

import (
	"context"
	"iter"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func watch(t *testing.T, api *client.Client, options client.WatchOptions) (next func() (client.FeedEvent, error)) {
	t.Helper()
	pull, stop := iter.Pull2(api.Watch(t.Context(), options))
	t.Cleanup(stop)
	return func() (client.FeedEvent, error) {
		event, err, _ := pull()
		return event, err
	}
}

// cable is a network that can be unplugged.
type cable struct {
	mu        sync.Mutex
	unplugged bool
	conns     []net.Conn
}

func (c *cable) dial(ctx context.Context, network, address string) (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unplugged {
		return nil, syscall.ECONNREFUSED
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		c.conns = append(c.conns, conn)
	}
	return conn, err
}

func (c *cable) unplug() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unplugged = true
	for _, conn := range c.conns {
		_ = conn.Close()
	}
}

func (c *cable) plugIn() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unplugged = false
}

func TestAWatchResumesWithoutAGapOrARepeat(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		owner, token := startShop(t, backend)
		var network cable
		api := Must(client.New(owner.URL(), token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: network.dial}})))(t)
		cursor := Must(api.FeedCursor(t.Context()))(t)

		disconnects := 0
		next := watch(t, api, client.WatchOptions{After: cursor, OnDisconnect: func(error) {
			disconnects++
			placeOrder(t, owner, "b", "c")
			network.plugIn()
		}})
		nextOpened := func() string {
			for {
				event := Must(next())(t)
				if event.Feed == client.FeedCards && event.Change == client.FeedChangeOpened {
					return event.Card.Title
				}
			}
		}

		placeOrder(t, owner, "a")
		require.Equal(t, "a", nextOpened())
		network.unplug()
		require.Equal(t, "b", nextOpened())
		placeOrder(t, owner, "d")
		require.Equal(t, []string{"c", "d"}, []string{nextOpened(), nextOpened()})
		require.Equal(t, 1, disconnects)
	})
}

func TestAWatchEndsWithARefusal(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		ctx := t.Context()
		owner, _ := startShop(t, backend)
		_, err := watch(t, owner, client.WatchOptions{After: "not a cursor"})()
		require.Equal(t, client.CodeInvalidInput, client.CodeOf(err))

		viewer := Must(owner.CreateToken(ctx, client.TokenCreateInput{Name: "partner", Role: client.TokenRoleViewer}))(t)
		cursor := Must(owner.FeedCursor(ctx))(t)
		placeOrder(t, owner, "a")
		next := watch(t, owner.WithToken(viewer.Secret), client.WatchOptions{After: cursor})
		_, err = next()
		require.NoError(t, err)

		Must(owner.RevokeToken(ctx, viewer.Token.ID))(t)
		for err == nil {
			_, err = next()
		}
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(err))
	})
}

func TestEveryEventsCursorResumesAllTheFeeds(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	owner, _ := startShop(t, SQLite)
	cursor := Must(owner.FeedCursor(ctx))(t)
	placeOrder(t, owner, "a", "b", "c")
	for range 3 {
		lease := Must(owner.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "maker"}))(t)
		Must(owner.WithToken(lease.Credential).AskForClarification(ctx, "Which shelf?"))(t)
	}

	// Each watch is left after one event, while the other feed's are on their way.
	seen := map[client.Feed][]string{}
	options := client.WatchOptions{Feeds: []client.Feed{client.FeedStops, client.FeedInbox}, After: cursor}
	patient, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for range 6 {
		for event, err := range owner.Watch(patient, options) {
			require.NoError(t, err, "after %v", seen)
			options.After = event.Cursor
			if event.Feed == client.FeedStops {
				seen[event.Feed] = append(seen[event.Feed], event.Run.ID)
			} else {
				seen[event.Feed] = append(seen[event.Feed], event.Entry.Run.ID)
			}
			break
		}
	}
	require.Len(t, slices.Compact(seen[client.FeedStops]), 3)
	require.Equal(t, seen[client.FeedStops], seen[client.FeedInbox])

	_, err := watch(t, owner, client.WatchOptions{After: options.After})()
	require.ErrorContains(t, err, "the cursor has no place in the alert feed")
}

func first[T any](t *testing.T, updates iter.Seq2[client.Update[T], error]) client.Update[T] {
	t.Helper()
	next, stop := iter.Pull2(updates)
	defer stop()
	update, err, _ := next()
	require.NoError(t, err)
	return update
}

func TestEachFeedIsTypedOnItsOwn(t *testing.T) {
	t.Parallel()
	ctx, w := t.Context(), NewWorld(t, SQLite, shop)
	from := client.FeedOptions{After: Must(w.FeedCursor(ctx))(t)}
	w.Place("a build/make", "b build/make")
	run := w.Claim("maker")
	Must(w.RevokeRun(ctx, run.ID))(t)
	w.Advance(2 * time.Hour)
	w.Scan()

	require.Equal(t, "REVOKED", first(t, w.WatchStops(ctx, from)).Object.StopContext.ReasonCode)
	require.Equal(t, first(t, w.WatchDecisions(ctx, from)).Object.ID, first(t, w.WatchInbox(ctx, from)).Object.Decision.ID)
	require.NotEmpty(t, first(t, w.WatchAlerts(ctx, from)).Object.Message)
	card := first(t, w.WatchCards(ctx, from))
	require.Equal(t, "a", card.Object.Title)
	require.Equal(t, "b", first(t, w.WatchCards(ctx, client.FeedOptions{After: card.Cursor})).Object.Title)
}
