package client_test

import (
	"context"
	"iter"
	"net"
	"net/http"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/server/servertest"
)

func watch(t *testing.T, api *client.Client, options client.WatchOptions) (next func() (client.Event, error)) {
	t.Helper()
	pull, stop := iter.Pull2(api.Watch(t.Context(), options))
	t.Cleanup(stop)
	return func() (client.Event, error) {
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
	t.Parallel()
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		owner, token := startShop(t, backend)
		var network cable
		api, err := client.New(owner.URL(), token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: network.dial}}))
		require.NoError(t, err)
		cursor, err := api.FeedCursor(t.Context())
		require.NoError(t, err)

		disconnects := 0
		next := watch(t, api, client.WatchOptions{After: cursor, OnDisconnect: func(error) {
			disconnects++
			placeOrder(t, owner, "b", "c")
			network.plugIn()
		}})
		nextOpened := func() string {
			for {
				event, err := next()
				require.NoError(t, err)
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
	t.Parallel()
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		ctx := t.Context()
		owner, _ := startShop(t, backend)
		_, err := watch(t, owner, client.WatchOptions{After: "not a cursor"})()
		require.Equal(t, client.CodeInvalidInput, client.CodeOf(err))

		viewer, err := owner.CreateToken(ctx, client.TokenCreateInput{Name: "partner", Role: client.TokenRoleViewer})
		require.NoError(t, err)
		cursor, err := owner.FeedCursor(ctx)
		require.NoError(t, err)
		placeOrder(t, owner, "a")
		next := watch(t, owner.WithToken(viewer.Secret), client.WatchOptions{After: cursor})
		_, err = next()
		require.NoError(t, err)

		_, err = owner.RevokeToken(ctx, viewer.Token.ID)
		require.NoError(t, err)
		for err == nil {
			_, err = next()
		}
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(err))
	})
}
