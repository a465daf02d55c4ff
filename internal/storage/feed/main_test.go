package feed_test

import (
	"context"
	"iter"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// shop passes every failure to a person.
const shop = `
format: 1
name: shop
workflows:
  docs:
    intakes: [write, publish]
    stations:
      write: {queue: writer, next: done}
      publish: {call: {intakes: [docs/write], within: 1m}, next: done}
`

// patience only keeps a broken feed from hanging the tests.
const patience = time.Minute

// subscriber follows one feed over a WebSocket, which it opens at its first read.
type subscriber struct {
	t     *testing.T
	next  func() (client.FeedEvent, error, bool)
	leave func()
	// cursor is that of the last event read.
	cursor string
}

func subscribe(t *testing.T, as *client.Client, feed client.Feed, after string) *subscriber {
	t.Helper()
	return subscribeWith(t, as, client.WatchOptions{Feeds: []client.Feed{feed}, After: after})
}

func subscribeWith(t *testing.T, as *client.Client, options client.WatchOptions) *subscriber {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	s := &subscriber{t: t}
	s.next, s.leave = iter.Pull2(as.Watch(ctx, options))
	t.Cleanup(s.leave)
	t.Cleanup(cancel)
	return s
}

// read returns the next events, each as "CHANGE SUBJECT".
func (s *subscriber) read(count int) []string {
	s.t.Helper()
	var lines []string
	for range count {
		event, err, _ := s.next()
		require.NoError(s.t, err, "after %q", lines)
		s.cursor, lines = event.Cursor, append(lines, string(event.Change)+" "+subjectOf(event))
	}
	return lines
}

func (s *subscriber) expect(lines ...string) {
	s.t.Helper()
	require.Equal(s.t, lines, s.read(len(lines)))
}

func (s *subscriber) expectRefusal(code client.Code) {
	s.t.Helper()
	_, err, _ := s.next()
	require.Equal(s.t, code, client.CodeOf(err), err)
}

func subjectOf(event client.FeedEvent) string {
	switch event.Feed {
	case client.FeedDecisions:
		return string(event.Decision.Tier)
	case client.FeedStops:
		return event.StopContext.ReasonCode
	case client.FeedAlerts:
		return string(event.Alert.Kind)
	case client.FeedInbox:
		return string(event.Entry.Kind)
	case client.FeedOrders, client.FeedRuns, client.FeedFactories:
		return event.Type
	default:
		return event.Card.Title
	}
}

func now(t *testing.T, as *client.Client) string {
	t.Helper()
	return Must(as.FeedCursor(t.Context()))(t)
}

// open orders one card for each title, and returns the events that this should cause.
func open(ctx context.Context, as *client.Client, factory string, titles ...string) (events []string, err error) {
	input := client.WorkOrderCreateInput{Factory: factory, Goal: "Ship it"}
	for _, title := range titles {
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: title, Title: title, Intake: "docs/write"})
		events = append(events, "OPENED "+title)
	}
	_, err = as.CreateWorkOrder(ctx, input)
	return events, err
}

func mustOpen(t *testing.T, as *client.Client, titles ...string) []string {
	t.Helper()
	return Must(open(t.Context(), as, "shop", titles...))(t)
}
