package transport_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

func TestASocketsCallerComesFromInitOrElseTheHeader(t *testing.T) {
	t.Parallel()
	f := start(t)
	for init, want := range map[string]string{
		`{"type":"connection_init","payload":{"authorization":"Bearer ada"}}`: "ada",
		`{"type":"connection_init","payload":{"Authorization":"Bearer ada"}}`: "ada",
		`{"type":"connection_init","payload":null}`:                           "grace",
		`{"type":"connection_init"}`:                                          "grace",
	} {
		c := f.open(http.Header{"Authorization": {"Bearer grace"}, "Origin": {"https://other.example"}}, subprotocol)
		c.send(init)
		c.subscribe("1", `{ caller }`)
		c.expect(`{"type":"connection_ack"}`)
		c.expectNext("1", `{"caller":"`+want+`"}`)
	}
}

func TestFailedAuthenticationClosesTheSocket(t *testing.T) {
	t.Parallel()
	f := start(t)
	for token, want := range map[string]struct {
		close int
		code  fault.Code
	}{
		"stranger": {4403, fault.Unauthenticated},
		"hasty":    {4403, fault.RateLimited},
		"unlucky":  {websocket.CloseTryAgainLater, fault.Unavailable},
		"broken":   {4500, fault.Internal},
		"panics":   {4500, fault.Internal},
	} {
		c := f.open(http.Header{"Authorization": {"Bearer grace"}}, subprotocol)
		c.init(token)
		c.subscribe("1", `subscription { events }`)
		reason := c.expectClose(want.close)
		require.Contains(t, reason, want.code)
		require.NotContains(t, reason, "secret")
	}
	require.Empty(t, f.feeds)
}

func TestABreachOfTheProtocolClosesTheSocket(t *testing.T) {
	t.Parallel()
	f := start(t)
	for _, text := range []string{
		`not JSON`,
		`[]`,
		`{}`,
		`{"type":"next","id":"1","payload":{}}`,
		`{"type":"` + strings.Repeat("é", 200) + `"}`,
		`{"type":"complete"}`,
		`{"type":"ping","payload":1}`,
		"{\"type\":\"ping\",\"payload\":{\"\xff\":1}}",
		`{"type":"subscribe","payload":{"query":"{ caller }"}}`,
		`{"type":"subscribe","id":1,"payload":{"query":"{ caller }"}}`,
		`{"type":"subscribe","id":"1"}`,
		`{"type":"subscribe","id":"1","payload":{}}`,
		`{"type":"subscribe","id":"1","payload":{"query":"{ caller }","variables":1}}`,
	} {
		c := f.connect()
		c.send(text)
		c.expectClose(4400)
	}

	binary := f.connect()
	require.NoError(t, binary.conn.WriteMessage(websocket.BinaryMessage, []byte(`{"type":"ping"}`)))
	binary.expectClose(4400)

	numeric := f.open(nil, subprotocol)
	numeric.send(`{"type":"connection_init","payload":{"authorization":1}}`)
	numeric.expectClose(4400)

	early := f.open(http.Header{"Authorization": {"Bearer ada"}}, subprotocol)
	early.subscribe("1", `{ caller }`)
	early.expectClose(4401)

	f.open(nil, "graphql-ws").expectClose(4406)

	duplicate := f.connect()
	duplicate.subscribe("1", `subscription { events }`)
	duplicate.subscribe("1", `{ caller }`)
	duplicate.expectClose(4409)

	repeated := f.connect()
	repeated.init("Bearer grace")
	repeated.expectClose(4429)

	require.Empty(t, f.log.String())
}

func TestABadHandshakeGetsAGraphQLError(t *testing.T) {
	t.Parallel()
	f := start(t)
	got := f.do(f.bareUpgrade())
	require.Equal(t, http.StatusBadRequest, got.status)
	requireRefusal(t, fault.InvalidInput, got.body)
}

func TestAnOversizeMessageClosesTheSocketAndNamesTheLimit(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	const ping = `{"type":"ping","payload":{"n":1}}`
	c.send(ping + strings.Repeat(" ", maxBodyBytes-len(ping)))
	c.expect(`{"type":"pong","payload":{"n":1}}`)
	c.send(ping + strings.Repeat(" ", 100*maxBodyBytes))
	require.Contains(t, c.expectClose(websocket.CloseMessageTooBig), "limit of 4096 bytes")
}

func TestRevocationClosesTheSocketWithoutCompleting(t *testing.T) {
	t.Parallel()
	f := start(t)
	c := f.connect()
	c.subscribe("feed", `subscription { events }`)
	c.subscribe("half done", `{ slow }`)
	c.expectNothing()
	f.revoke()
	require.Equal(t, "UNAUTHENTICATED: the token was revoked", c.expectClose(4403))
	<-(<-f.feeds).ended
}

func TestShutdownClosesSocketsWithoutCompletingAndWaitsForThem(t *testing.T) {
	t.Parallel()
	f := start(t)
	subscribed, silent := f.connect(), f.open(nil, subprotocol)
	subscribed.subscribe("1", `subscription { events }`)
	subscribed.expectNothing()

	done := make(chan error)
	go func() { done <- f.handler.Shutdown(t.Context()) }()
	subscribed.expectClose(websocket.CloseGoingAway)
	silent.expectClose(websocket.CloseGoingAway)
	require.NoError(t, <-done)
	require.Empty(t, f.log.String())
}

func TestShutdownGivesUpOnAClientThatDoesNotListen(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		f.connect().subscribe("1", `subscription { events }`)
		(<-f.feeds).events <- "unread"
		synctest.Wait()

		began := time.Now()
		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, f.handler.Shutdown(hurried), context.DeadlineExceeded)
		require.NoError(t, f.handler.Shutdown(t.Context()))
		require.Equal(t, 2*time.Second, time.Since(began))
	})
}

func TestPingsDoNotPutOffTheInitTimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := startInMemory(t).open(nil, subprotocol)
		began := time.Now()
		<-time.After(9 * time.Second)
		c.expectNothing()
		c.expectClose(4408)
		require.Equal(t, 10*time.Second, time.Since(began))
	})
}

func TestAnIdleSocketLivesWhileItAnswersPings(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		c := f.connect()
		c.subscribe("1", `subscription { events }`)
		time.AfterFunc(time.Hour+time.Second, func() { (<-f.feeds).events <- "still here" })
		c.expectNext("1", `{"events":"still here"}`)
	})
}

func TestASocketThatAnswersNoPingIsClosed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := startInMemory(t).connect()
		c.conn.SetPingHandler(func(string) error { return nil })
		began := time.Now()
		c.expectClose(websocket.CloseGoingAway)
		require.Equal(t, 45*time.Second, time.Since(began))
	})
}

func TestASubscriberThatCannotKeepUpIsClosedAndNeverSkipped(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		c := f.connect()
		c.subscribe("1", `subscription { events }`)
		source := <-f.feeds
		source.events <- "late"
		<-time.After(4 * time.Second)
		c.expectNext("1", `{"events":"late"}`)

		began := time.Now()
		source.events <- "unread"
		<-source.ended
		require.Equal(t, 10*time.Second, time.Since(began))
		c.expectClose(websocket.CloseAbnormalClosure)
	})
}
