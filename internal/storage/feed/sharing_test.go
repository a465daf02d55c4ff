package feed_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/allowance"
	. "github.com/andon/andon/internal/test/servertest"
)

const titles = `subscription($after: FeedCursor) { cardFeed(after: $after) { card { title } } }`

// socket is a subscriber that never reconnects, and that reads only when it is asked to.
type socket struct {
	t    *testing.T
	conn *websocket.Conn
}

// join returns once the subscription is in place. The variables are a JSON object.
func join(t *testing.T, w *World, token, query, variables string) socket {
	t.Helper()
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}}
	conn, response, err := dialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(w.Server.URL, "http")+"/graphql", http.Header{"Authorization": {"Bearer " + token}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	t.Cleanup(func() { _ = conn.Close() })
	s, before := socket{t, conn}, w.Server.Engine().Hub.Subscribers()
	require.NoError(t, conn.WriteJSON(json.RawMessage(`{"type":"connection_init"}`)))
	s.expect("type", "connection_ack")
	require.NoError(t, conn.WriteJSON(json.RawMessage(fmt.Sprintf(`{"type":"subscribe","id":"1","payload":{"query":%q,"variables":%s}}`, query, variables))))
	require.Eventually(t, func() bool { return w.Server.Engine().Hub.Subscribers() > before }, patience, time.Millisecond)
	return s
}

func (s socket) read() (string, error) {
	require.NoError(s.t, s.conn.SetReadDeadline(time.Now().Add(patience)))
	_, message, err := s.conn.ReadMessage()
	return string(message), err
}

// expect reads one message for each value, which must be at the path in it.
func (s socket) expect(path string, values ...string) {
	s.t.Helper()
	for _, value := range values {
		message := Must(s.read())(s.t)
		require.Equal(s.t, value, gjson.Get(message, path).String(), "%.500s", message)
	}
}

func (s socket) expectTitles(titles ...string) {
	s.t.Helper()
	s.expect("payload.data.cardFeed.card.title", titles...)
}

func unquoted(statement string) string {
	return strings.NewReplacer(`"`, "", "`", "").Replace(statement)
}

func TestLikeSubscribersShareOneExecutionWhateverTheirTokenOrCursor(t *testing.T) {
	const crowd = 20
	// A count is no row, so each execution reads its own.
	counting := strings.Replace(titles, "title", "title runs { totalCount }", 1)
	Each(t, func(t *testing.T, backend Backend) {
		var reads atomic.Int64
		w := NewWorld(t, backend, shop, OnStatement(func(query string) {
			if strings.HasPrefix(unquoted(query), "SELECT COUNT(") && strings.Contains(unquoted(query), "FROM runs WHERE runs.card_id =") {
				reads.Add(1)
			}
		}))
		var sockets []socket
		for i := range crowd {
			variables := []string{`{}`, `{"after":"` + now(t, w.Client) + `"}`}[i%2]
			sockets = append(sockets, join(t, w, MakeToken(t, w.Client, "screen", client.TokenRoleViewer).Secret, counting, variables))
		}
		mustOpen(t, w.Client, "a")
		for _, s := range sockets {
			s.expectTitles("a")
		}
		require.EqualValues(t, 1, reads.Load())
	})
}

func TestUnlikeSubscribersShareTheReadsOfAnEventsRows(t *testing.T) {
	const crowd = 40
	Each(t, func(t *testing.T, backend Backend) {
		var reads atomic.Int64
		w := NewWorld(t, backend, shop, WithEngine(func(config *engine.Config) {
			config.Store.OnStatement = func(ctx context.Context, query string) {
				if meter := allowance.Reading(ctx); meter != nil && meter.Lane() == allowance.Queries && strings.HasPrefix(query, "SELECT") {
					reads.Add(1)
				}
			}
		}))
		var sockets []socket
		for i := range crowd {
			sockets = append(sockets, join(t, w, w.Server.OwnerToken, fmt.Sprintf(`subscription { cardFeed { card { t%d: title workOrder { status } factory { name } } } }`, i), `{}`))
		}
		reads.Store(0)
		mustOpen(t, w.Client, "a")
		for i, s := range sockets {
			s.expect("payload.data.cardFeed.card", fmt.Sprintf(`{"t%d":"a","workOrder":{"status":"OPEN"},"factory":{"name":"shop"}}`, i))
		}
		const rows = 3
		require.GreaterOrEqual(t, reads.Load(), int64(rows))
		require.LessOrEqual(t, reads.Load(), int64(rows*allowance.Connections), "only those that run at once may read the same row")
	})
}

func TestASharedRowHasTheColumnsThatItsReaderNeedsAndIsNoOlderThanItsSubscription(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		from := `{"after":"` + now(t, w.Client) + `"}`
		selecting := func(fields string) socket {
			return join(t, w, w.Server.OwnerToken, strings.Replace(titles, "title", fields, 1), from)
		}
		without, with := selecting("title"), selecting("input")
		Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Write", Items: []client.WorkOrderItemInput{
			{Key: "a", Title: "a", Intake: "docs/write", Input: []byte(`{"n":1}`)},
		}}))(t)
		without.expectTitles("a")
		with.expect("payload.data.cardFeed.card.input", `{"n":1}`)

		w.Edit(w.CardAt("docs/write").ID, "b", `{"n":2}`)
		selecting("id title").expectTitles("b")
	})
}

func TestUnlikeSubscribersShareNoFrame(t *testing.T) {
	const stops = `subscription($full: Boolean!) { stopContextFeed { run { openRecoveries status @include(if: $full) } } }`
	const operations = `subscription { stopContextFeed { run { kind } } }`
	EachWorld(t, shop+"policies: {open: {actions: {look: {}}, rules: [{allow: 'true'}]}}", func(t *testing.T, w *World) {
		viewer, operator := MakeToken(t, w.Client, "screen", client.TokenRoleViewer).Secret, MakeToken(t, w.Client, "screen", client.TokenRoleOperator).Secret
		expected := map[socket]string{
			join(t, w, operator, stops, `{"full":false}`): `{"openRecoveries":["CLARIFY"]}`,
			join(t, w, viewer, stops, `{"full":false}`):   `{"openRecoveries":[]}`,
			join(t, w, viewer, stops, `{"full":true}`):    `{"openRecoveries":[],"status":"PAUSED"}`,
			join(t, w, viewer, operations, `{}`):          `{"kind":"WORKER"}`,
		}
		started, err := w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"})
		require.NoError(t, err)
		Must(w.WithToken(started.Credential).AskForClarification(t.Context(), "Where?"))(t)
		for s, run := range expected {
			s.expect("payload.data.stopContextFeed.run", run)
		}
	})
}

func TestAFrameReachesNoTokenThatIsLimitedToOtherFactories(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		as := func(factories ...string) socket {
			return join(t, w, MakeToken(t, w.Client, "screen", client.TokenRoleViewer, factories...).Secret, titles, `{}`)
		}
		all, ours, theirs := as(), as("shop"), as("other")
		for _, factory := range []string{"other", "shop", "other", "shop"} {
			Must(open(t.Context(), w.Client, factory, factory))(t)
			all.expectTitles(factory)
		}
		ours.expectTitles("shop", "shop")
		theirs.expectTitles("other", "other")
	})
}

func TestARevocationEndsItsOwnSubscribersAndNoneThatSharedWithThem(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		revoked, kept := MakeToken(t, w.Client, "screen", client.TokenRoleViewer), MakeToken(t, w.Client, "screen", client.TokenRoleViewer)
		ending := []socket{join(t, w, revoked.Secret, titles, `{}`), join(t, w, revoked.Secret, titles, `{}`)}
		staying := join(t, w, kept.Secret, titles, `{}`)
		mustOpen(t, w.Client, "before")
		for _, s := range ending {
			s.expectTitles("before")
		}
		Must(w.RevokeToken(t.Context(), revoked.ID))(t)
		for _, s := range ending {
			_, err := s.read()
			require.True(t, websocket.IsCloseError(err, 4403), err)
		}
		mustOpen(t, w.Client, "after")
		staying.expectTitles("before", "after")
	})
}

func TestASubscriberThatStopsReadingHoldsUpNobodyAndSkipsNothing(t *testing.T) {
	// Together the events are more than a connection's buffers take.
	const events, large = 20, `subscription($after: FeedCursor) { cardFeed(after: $after) { cursor card { title a: input b: input c: input d: input } } }`
	input := json.RawMessage(`{"text":"` + strings.Repeat("x", 128<<10) + `"}`)
	EachWorld(t, shop, func(t *testing.T, w *World) {
		token, cursor := MakeToken(t, w.Client, "screen", client.TokenRoleViewer).Secret, now(t, w.Client)
		stalled, brisk := join(t, w, token, large, `{}`), join(t, w, token, large, `{}`)
		for i := range events {
			Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Items: []client.WorkOrderItemInput{
				{Key: "a", Title: strconv.Itoa(i), Intake: "docs/write", Input: input},
			}}))(t)
			brisk.expectTitles(strconv.Itoa(i))
		}
		for i := 0; i < events; {
			message, err := stalled.read()
			if err != nil { // On a slow machine it has stalled for long enough to be closed.
				stalled = join(t, w, token, large, `{"after":"`+cursor+`"}`)
				continue
			}
			event := gjson.Get(message, "payload.data.cardFeed")
			require.Equal(t, strconv.Itoa(i), event.Get("card.title").String())
			i, cursor = i+1, event.Get("cursor").String()
		}
	})
}

func TestSubscribersMissNothingAsThoseWhoWaitedForThemLeave(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		token := MakeToken(t, w.Client, "screen", client.TokenRoleViewer, "shop").Secret
		sockets := make([]socket, 6)
		for i := range sockets {
			sockets[i] = join(t, w, token, titles, `{}`)
		}
		for len(sockets) > 0 {
			title := strconv.Itoa(len(sockets))
			Must(open(t.Context(), w.Client, "other", "unseen"))(t)
			require.NoError(t, sockets[0].conn.Close())
			sockets = sockets[1:]
			mustOpen(t, w.Client, title)
			for _, s := range sockets {
				s.expectTitles(title)
			}
		}
	})
}

func TestARevocationOnAnotherReplicaEndsSubscribersWithoutRedis(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, Postgres, shop)
	_, elsewhere := w.Replica()
	w.Deployment.Redis.Stop()
	made := MakeToken(t, w.Client, "screen", client.TokenRoleViewer)
	s := join(t, w, made.Secret, titles, `{}`)
	mustOpen(t, w.Client, "before")
	s.expectTitles("before")

	Must(elsewhere.RevokeToken(t.Context(), made.ID))(t)
	_, err := s.read()
	require.True(t, websocket.IsCloseError(err, 4403), err)
}
