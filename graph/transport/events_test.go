package transport_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

const (
	keepAliveComment = ":"
	completeEvent    = "event: complete\ndata: "
	nextPrefix       = "event: next\ndata: "
)

type eventStream struct {
	t     *testing.T
	body  io.Closer
	lines *bufio.Scanner
}

// listen opens a stream and reads its opening comment.
func (f *fixture) listen(r *http.Request) *eventStream {
	f.t.Helper()
	r.Header.Set("Accept", "text/event-stream")
	response, err := f.client.Do(r)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, response.Body.Close()) })
	require.Equal(f.t, http.StatusOK, response.StatusCode)
	require.Equal(f.t, "text/event-stream; charset=utf-8", response.Header.Get("Content-Type"))
	s := &eventStream{f.t, response.Body, bufio.NewScanner(response.Body)}
	require.Equal(f.t, keepAliveComment, s.next())
	return s
}

// next returns the lines up to a blank one, or "" at the end of the stream.
func (s *eventStream) next() string {
	var lines []string
	for s.lines.Scan() && s.lines.Text() != "" {
		lines = append(lines, s.lines.Text())
	}
	return strings.Join(lines, "\n")
}

func (s *eventStream) expect(events ...string) {
	s.t.Helper()
	for _, event := range events {
		require.Equal(s.t, event, s.next())
	}
}

func TestEventsArriveInOrderAndThenComplete(t *testing.T) {
	t.Parallel()
	f := start(t)
	for _, r := range []*http.Request{f.request(query(`subscription { events }`)), f.get("query=subscription%7Bevents%7D")} {
		stream := f.listen(r)
		require.Len(t, f.feeds, 1, "the subscription is in place before the headers are sent")
		source := <-f.feeds
		source.events <- "one"
		stream.expect(nextPrefix + `{"data":{"events":"one"}}`)
		source.events <- "two\n\nlines"
		close(source.events)
		stream.expect(nextPrefix+`{"data":{"events":"two\n\nlines"}}`, completeEvent, "")
	}
}

func TestAQueryCanBeStreamed(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.listen(f.request(query(`{ caller }`))).expect(nextPrefix+`{"data":{"caller":"ada"}}`, completeEvent, "")
	f.listen(f.request(query(`{ deferred }`))).expect(
		nextPrefix+`{"data":{"deferred":"part"},"hasNext":true}`,
		nextPrefix+`{"data":{"deferred":"part"},"hasNext":false}`,
		completeEvent, "")
}

func TestAStreamRefusesAMutationByGET(t *testing.T) {
	t.Parallel()
	f := start(t)
	r := f.get("query=mutation%7Becho%7D")
	r.Header.Set("Accept", "text/event-stream")
	require.Equal(t, http.StatusMethodNotAllowed, f.do(r).status)
}

// failingOperations are the ways in which an operation can end with errors and no data.
var failingOperations = map[string]fault.Code{
	`subscription {`:                fault.InvalidInput,
	`subscription { unknown }`:      fault.InvalidInput,
	`{ forbidden }`:                 fault.Forbidden,
	`subscription { expired }`:      fault.CursorExpired,
	`subscription { interrupted }`:  fault.Unavailable,
	`subscription { panics }`:       fault.Internal,
	`subscription { panicsAtOnce }`: fault.Internal,
}

func TestAFailureIsAStreamsLastEvent(t *testing.T) {
	t.Parallel()
	f := start(t)
	for document, code := range failingOperations {
		stream := f.listen(f.request(query(document)))
		requireRefusal(t, code, strings.TrimPrefix(stream.next(), nextPrefix))
		stream.expect(completeEvent, "")
	}
}

func TestAStreamThatIsCutOffDoesNotComplete(t *testing.T) {
	t.Parallel()
	for name, cutOff := range map[string]func(*fixture){
		"by revocation": func(f *fixture) { f.revoke() },
		"by shutdown":   func(f *fixture) { require.NoError(f.t, f.handler.Shutdown(f.t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			subscription := f.listen(f.request(query(`subscription { events }`)))
			halfDone := f.listen(f.request(query(`{ slow }`)))
			cutOff(f)
			subscription.expect("")
			halfDone.expect("")
			require.Empty(t, f.log.String())
		})
	}
}

func TestAfterShutdownStreamsAreRefusedButRequestsAreServed(t *testing.T) {
	t.Parallel()
	f := start(t)
	require.NoError(t, f.handler.Shutdown(t.Context()))

	events := f.request(query(`subscription { events }`))
	events.Header.Set("Accept", "text/event-stream")
	for _, r := range []*http.Request{events, f.bareUpgrade()} {
		got := f.do(r)
		require.Equal(t, http.StatusServiceUnavailable, got.status)
		requireRefusal(t, fault.Unavailable, got.body)
	}
	require.Equal(t, http.StatusOK, f.do(f.request(query(`{ caller }`))).status)
}

func TestLeavingAStreamEndsItsSubscription(t *testing.T) {
	t.Parallel()
	f := start(t)
	stream := f.listen(f.request(query(`subscription { events }`)))
	require.NoError(t, stream.body.Close())
	<-(<-f.feeds).ended
	require.NoError(t, f.handler.Shutdown(t.Context()))
	require.Empty(t, f.log.String())
}

func TestAnIdleStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		stream := f.listen(f.request(query(`subscription { events }`)))
		began := time.Now()
		stream.expect(keepAliveComment, keepAliveComment, keepAliveComment, keepAliveComment)
		require.Equal(t, time.Minute, time.Since(began))
		(<-f.feeds).events <- "still here"
		stream.expect(nextPrefix + `{"data":{"events":"still here"}}`)
	})
}

func TestAStreamThatIsNotReadIsClosed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		stream := f.listen(f.request(query(`subscription { events }`)))
		source := <-f.feeds
		began := time.Now()
		source.events <- "unread"
		<-source.ended
		require.Equal(t, 10*time.Second, time.Since(began))
		stream.expect("")
	})
}
