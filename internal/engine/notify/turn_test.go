package notify_test

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestFortyEntriesInFourSecondsWaitForAReceiverThatAnswers429(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		slack, hook := listen(t, status(429, "Retry-After", "30")), listen(t, status(429, "Retry-After", "30"))
		w := NewWorld(t, backend, shop, slack.as(notify.Slack), hook.as(notify.Webhook))
		var runs []string
		for i := range 40 {
			runs = append(runs, hold(t, w.Client, fmt.Sprint("Refund ", i), map[string]any{"amount": i}))
			w.Advance(100 * time.Millisecond)
		}
		require.Contains(t, slack.posted(t).Text, "10 entries in shop need a person")
		require.Len(t, hook.requests, 1)
		<-hook.requests

		Must(w.RevokeRun(t.Context(), runs[0]))(t)
		w.Advance(26*time.Second + 99*time.Millisecond)
		require.Empty(t, hook.requests)
		w.Advance(900 * time.Millisecond)
		require.Empty(t, slack.requests)
		w.Advance(time.Millisecond)
		post := slack.posted(t)
		require.Contains(t, post.Text, "39 entries in shop need a person")
		require.NotContains(t, post.Text, "Refund 0", "people hear nothing of what is settled")
		key := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{Folded: true})))(t)[0].GroupKey
		require.Equal(t, "<"+w.Server.URL+"/?group="+key+"|Open in Andon>", post.link())

		w.Advance(time.Hour)
		require.Empty(t, slack.requests)
		require.Len(t, hook.requests, 40, "a program is told of every entry")
		var told []string
		for range 40 {
			data := verified(t, <-hook.requests).Data
			require.Equal(t, data.RunID == runs[0], data.SettledAt != "")
			told = append(told, data.RunID)
		}
		require.ElementsMatch(t, runs, told)
	})
}

func TestTheFirstEntryAfterAQuietTimeWaitsASecondAndTheNextForTheInterval(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		slack := listen(t)
		w := NewWorld(t, backend, shop, slack.as(notify.Slack))
		ask(t, w.Client, "First?")
		w.Advance(time.Second)
		require.Contains(t, slack.posted(t).Text, "First?")

		ask(t, w.Client, "Second?")
		w.Advance(10*time.Second - time.Millisecond)
		require.Empty(t, slack.requests)
		w.Advance(time.Millisecond)
		require.Contains(t, slack.posted(t).Text, "Second?")

		Must(w.RevokeRun(t.Context(), ask(t, w.Client, "Never mind?")))(t)
		w.Advance(time.Minute)
		require.Empty(t, slack.requests)
		ask(t, w.Client, "Third?")
		w.Advance(time.Second)
		require.Contains(t, slack.posted(t).Text, "Third?")

		w.Apply(`{scan: {remindAfter: 100d}, ` + shop[1:])
		w.Advance(8 * 24 * time.Hour)
		require.NoError(t, w.Server.Engine().Notify.Prune(t.Context()))
		require.Zero(t, Must(w.Server.Engine().Store.Read.Delivery.Query().Count(t.Context()))(t))
	})
}

func TestRetryAfterIsReadAsSecondsOrADateUpToAnHour(t *testing.T) {
	t.Parallel()
	answers := []struct {
		retryAfter string
		wait       time.Duration
	}{
		{"120", 2 * time.Minute},
		{"Sun, 06 Nov 1994 08:03:00 GMT", 3 * time.Minute},
		{"99999999999999999999", time.Hour},
		{"Fri, 31 Dec 9999 23:59:59 GMT", time.Hour},
		{"Sun, 06 Nov 1994 07:00:00 GMT", 10 * time.Second},
		{"-5", 10 * time.Second},
		{"soon", 10 * time.Second},
	}
	var replies []http.HandlerFunc
	for _, answer := range answers {
		replies = append(replies, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Date", "Sun, 06 Nov 1994 08:00:00 GMT")
			status(429, "Retry-After", answer.retryAfter)(w, r)
		}, status(200))
	}
	slack := listen(t, replies...)
	w := NewWorld(t, SQLite, `{scan: {remindAfter: 100d}, `+shop[1:], slack.as(notify.Slack))
	for _, answer := range answers {
		ask(t, w.Client, "Which branch?")
		w.Advance(time.Minute)
		slack.posted(t)
		w.Advance(answer.wait - time.Millisecond)
		require.Empty(t, slack.requests, answer.retryAfter)
		w.Advance(time.Millisecond)
		slack.posted(t)
	}
}

func TestAnEntryThatAWebhookAlwaysRefusesHoldsUpNoLaterOne(t *testing.T) {
	t.Parallel()
	hook := listen(t, status(400), status(400), status(400))
	w := NewWorld(t, SQLite, shop, hook.as(notify.Webhook))
	ask(t, w.Client, "Refused?")
	for _, wait := range []time.Duration{0, 5 * time.Second, 10 * time.Second} {
		w.Advance(wait)
		<-hook.requests
	}
	later := ask(t, w.Client, "Later?")
	w.Advance(5 * time.Second)
	require.Len(t, hook.requests, 1)
	require.Equal(t, later, verified(t, <-hook.requests).Data.RunID)
}

// hangs returns a reply that waits until it is let go, and then answers with the code.
func hangs(code int) (reply http.HandlerFunc, letGo func()) {
	release := make(chan struct{})
	return func(w http.ResponseWriter, _ *http.Request) {
		<-release
		w.WriteHeader(code)
	}, sync.OnceFunc(func() { close(release) })
}

func TestAReceiverHasOneSenderAtATimeOverAllReplicas(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const senders, entries = 16, 6
		reply, letGo := hangs(200)
		defer letGo()
		hook := listen(t, reply)
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook))
		other, _ := w.Replica()
		for range entries {
			ask(t, w.Client, "Which branch?")
		}
		replicas := []*Server{w.Server, other}
		for i := range senders {
			require.NoError(t, replicas[i%2].Engine().Notify.Sweep(t.Context()))
		}

		ended := make(chan error, senders)
		for i := range senders {
			go func() { ended <- replicas[i%2].Engine().Store.DoJob(t.Context()) }()
		}
		ids := map[string]bool{(<-hook.requests).Get("webhook-id"): true}
		for range senders - 1 {
			require.NoError(t, <-ended)
		}
		require.Empty(t, hook.requests, "every other sender has given way")

		letGo()
		require.NoError(t, <-ended)
		require.Len(t, hook.requests, entries-1)
		for range entries - 1 {
			ids[(<-hook.requests).Get("webhook-id")] = true
		}
		require.Len(t, ids, entries)
	})
}

func TestASenderThatNeverReportsLosesItsTurnAndCannotUndoTheNext(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		reply, letGo := hangs(500)
		defer letGo()
		slack := listen(t, reply)
		w := NewWorld(t, backend, shop, slack.as(notify.Slack))
		other, _ := w.Replica()
		ask(t, w.Client, "Which branch?")
		w.HoldJobs = true
		w.Advance(time.Second)
		ended := make(chan error, 1)
		go func() {
			ended <- cmp.Or(other.Engine().Notify.Sweep(t.Context()), other.Engine().Store.DoJob(t.Context()))
		}()
		<-slack.requests

		w.HoldJobs = false
		w.Advance(2*time.Minute - time.Millisecond)
		require.Empty(t, slack.requests)
		w.Advance(time.Millisecond)
		slack.posted(t)

		letGo()
		require.NoError(t, <-ended)
		w.Advance(time.Minute)
		require.Empty(t, slack.requests)
	})
}
