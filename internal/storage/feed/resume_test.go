package feed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func ownerOf(t *testing.T, replica *Server) *client.Client {
	t.Helper()
	// A spare connection that never carried a request would hold up the server's shutdown.
	direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return Must(client.New(replica.URL, replica.OwnerToken, client.WithHTTPClient(direct)))(t)
}

// live starts two replicas where there can be two, and otherwise returns the one twice.
func live(t *testing.T, backend Backend) (d *Deployment, here, there *client.Client) {
	t.Helper()
	d = Deploy(t, backend)
	here = ownerOf(t, d.Start(t))
	Must(here.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop}))(t)
	if backend == SQLite {
		return d, here, here
	}
	return d, here, ownerOf(t, d.Start(t))
}

func TestASubscriberOnOneReplicaSeesWhatTheOtherDecides(t *testing.T) {
	t.Parallel()
	_, here, there := live(t, Postgres)
	decisions := subscribe(t, here, client.FeedDecisions, now(t, here))
	mustOpen(t, there, "a")
	lease := Must(there.ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
	Must(there.WithToken(lease.Credential).FailRun(t.Context(), client.RunFailInput{RunID: lease.Run.ID, Code: "RUNTIME_ERROR"}))(t)
	decisions.expect("OPENED WORKFLOW", "SETTLED WORKFLOW", "OPENED FACTORY")
	decisions.leave()

	decisions = subscribe(t, here, client.FeedDecisions, decisions.cursor)
	decisions.expect("SETTLED FACTORY", "OPENED PERSON")
	Must(there.DropCards(t.Context(), lease.Run.Card.ID))(t)
	decisions.expect("SETTLED PERSON")
}

func TestResumingUnderConcurrentWritersLeavesNoGapOrRepeat(t *testing.T) {
	const writers, orders, stride = 6, 10, 5
	Each(t, func(t *testing.T, backend Backend) {
		_, here, there := live(t, backend)
		replicas, start := []*client.Client{here, there}, now(t, here)
		var writing errgroup.Group
		for writer := range writers {
			writing.Go(func() (err error) {
				for i := 0; i < orders && err == nil; i++ {
					_, err = open(t.Context(), replicas[writer%2], "shop", fmt.Sprintf("w%d-%d", writer, i))
				}
				return err
			})
		}

		var seen []string
		for cursor, visit := start, 0; len(seen) < writers*orders; visit++ {
			cards := subscribe(t, replicas[visit%2], client.FeedCards, cursor)
			seen = append(seen, cards.read(stride)...)
			cursor = cards.cursor
			cards.leave()
		}
		require.NoError(t, writing.Wait())

		written := map[string]int{}
		for _, event := range seen {
			writer, _, _ := strings.Cut(event, "-")
			require.Equal(t, fmt.Sprintf("%s-%d", writer, written[writer]), event)
			written[writer]++
		}
		subscribe(t, there, client.FeedCards, start).expect(seen...)
	})
}

func TestFeedsCrossReplicasWithoutRedis(t *testing.T) {
	t.Parallel()
	d, here, there := live(t, Postgres)
	cards := subscribe(t, here, client.FeedCards, now(t, here))
	cards.expect(mustOpen(t, there, "before")...)
	d.Redis.Stop()
	cards.expect(mustOpen(t, there, "without")...)
	cards.expect(mustOpen(t, ownerOf(t, d.Start(t)), "started-without")...)
}

func TestAClientResumesAcrossARestartOfTheServerAndRedis(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		cards := subscribe(t, w.Client, client.FeedCards, now(t, w.Client))
		cards.expect(mustOpen(t, w.Client, "before")...)
		w.Server.Stop()
		if redis := w.Deployment.Redis; redis != nil {
			redis.Stop()
			redis.Start()
		}
		elsewhere := w.Deployment.Start(t)
		missed := mustOpen(t, ownerOf(t, elsewhere), "a", "b", "c", "d", "e")
		elsewhere.Stop()

		restarted := w.Deployment.StartAt(t, w.Server.URL)
		cards.expect(missed...)
		cards.expect(mustOpen(t, ownerOf(t, restarted), "after")...)
	})
}

func TestReloadingOneOfTwoTabsLosesNoEventAndLeaksNoSubscriber(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		settlesAt := func(count int) {
			t.Helper()
			require.Eventually(t, func() bool { return w.Server.Engine().Hub.Subscribers() == count }, patience, time.Millisecond)
		}
		start := now(t, w.Client)
		kept, reloaded := subscribe(t, w.Client, client.FeedCards, start), subscribe(t, w.Client, client.FeedCards, start)
		first := mustOpen(t, w.Client, "first")
		kept.expect(first...)
		reloaded.expect(first...)
		reloaded.leave()
		reloaded = subscribe(t, w.Client, client.FeedCards, reloaded.cursor)

		ten := mustOpen(t, w.Client, strings.Split("abcdefghij", "")...)
		kept.expect(ten...)
		reloaded.expect(ten...)
		settlesAt(2)
		kept.leave()
		reloaded.leave()
		settlesAt(0)
	})
}
