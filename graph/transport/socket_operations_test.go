package transport_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

func TestSubscriptionsOnOneSocketEachKeepTheirOrderAndComplete(t *testing.T) {
	t.Parallel()
	const events = 200
	f := start(t)
	c := f.connect()
	var producers sync.WaitGroup
	defer producers.Wait()
	for i := range maxSubscriptions {
		c.subscribe(fmt.Sprintf(`feed "%d"`, i), `subscription { events }`)
		source := <-f.feeds
		producers.Go(func() {
			defer close(source.events)
			for n := range events {
				select {
				case source.events <- strconv.Itoa(n):
				case <-source.ended:
				}
			}
		})
	}

	received := map[string]int{}
	for completed := 0; completed < maxSubscriptions; {
		m := c.read()
		if m.Type == "complete" {
			require.Equal(t, events, received[m.ID])
			completed++
			continue
		}
		require.JSONEq(t, fmt.Sprintf(`{"data":{"events":"%d"}}`, received[m.ID]), string(m.Payload))
		received[m.ID]++
	}
}

func TestQueriesAndMutationsRunOnASocketAndFreeTheirID(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	for range 100 {
		c.send(`{"type":"subscribe","id":"1","payload":{"query":"mutation($v: JSON) { echo(value: $v) }","variables":{"v":9007199254740993}}}`)
		require.Contains(t, string(c.read().Payload), `"echo":9007199254740993`)
		c.expectComplete("1")
		c.subscribe("1", `{ caller }`)
		c.expectNext("1", `{"caller":"ada"}`)
		c.expectComplete("1")
	}
}

func TestAFailureIsAnErrorMessageWithNoCompleteAfterIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := startInMemory(t).connect()
		for document, code := range failingOperations {
			c.subscribe("1", document)
			c.expectError("1", code)
			synctest.Wait()
			c.expectNothing()
		}
	})
}

func TestDeepVariablesFailOnlyTheirOperation(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	c.send(`{"type":"subscribe","id":"1","payload":{"query":"{ caller }","variables":{"v":` + nested(maxJSONDepth) + `}}}`)
	c.expectError("1", fault.LimitExceeded)
	c.expectNothing()
}

func TestAClientsCompleteEndsTheSubscriptionAndFreesItsID(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		c := f.connect()
		c.complete("unknown")
		c.subscribe("1", `subscription { events }`)
		c.complete("1")
		c.subscribe("1", `subscription { events }`)
		<-(<-f.feeds).ended
		synctest.Wait()

		(<-f.feeds).events <- "second"
		c.expectNext("1", `{"events":"second"}`)
		c.subscribe("1", `{ caller }`)
		c.expectClose(4409)
	})
}

func TestHangingUpEndsEverySubscription(t *testing.T) {
	t.Parallel()
	f := start(t)
	c := f.connect()
	c.subscribe("1", `subscription { events }`)
	c.subscribe("2", `subscription { events }`)
	c.expectNothing()
	require.NoError(t, c.conn.Close())
	<-(<-f.feeds).ended
	<-(<-f.feeds).ended
}

func TestTheSubscriptionCapRefusesOnlyTheExcess(t *testing.T) {
	t.Parallel()
	const burst = 20
	f := start(t)
	c := f.connect()
	for i := range burst {
		c.subscribe(strconv.Itoa(i), `subscription { events }`)
	}
	for i := maxSubscriptions; i < burst; i++ {
		c.expectError(strconv.Itoa(i), fault.LimitExceeded)
	}
	require.Len(t, f.feeds, maxSubscriptions)

	c.subscribe("query", `{ caller }`)
	c.expectNext("query", `{"caller":"ada"}`)
	c.expectComplete("query")

	close((<-f.feeds).events)
	c.expectComplete("0")
	c.complete("1")
	c.subscribe("first place", `subscription { events }`)
	c.subscribe("second place", `subscription { events }`)
	c.subscribe("no place", `subscription { events }`)
	c.expectError("no place", fault.LimitExceeded)
}

func TestQueriesInProgressAreCappedToo(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	for i := range maxSubscriptions {
		c.subscribe(strconv.Itoa(i), `{ slow }`)
	}
	c.subscribe("excess", `{ slow }`)
	c.expectError("excess", fault.LimitExceeded)
}
