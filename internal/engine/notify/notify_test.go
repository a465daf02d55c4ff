package notify_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const (
	shop = `{format: 1, name: shop, policies: {p: {actions: {look: {effect: read}, pay: {effect: transaction}},
    rules: [{ask: action == "pay", reason: A payment needs approval.}, {allow: "true"}]}},
  workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`
	secret     = "whsec_YW4gZXhhbXBsZSBrZXkgb2YgMjQrIGJ5dGVz"
	secretPath = "/T000/hunter2"
)

type request struct {
	http.Header
	body []byte
}

// receiver answers with each reply in turn, and then with 200.
type receiver struct {
	*httptest.Server
	requests chan request
}

func listen(t *testing.T, replies ...http.HandlerFunc) receiver {
	t.Helper()
	requests, queued := make(chan request, 200), make(chan http.HandlerFunc, len(replies))
	for _, reply := range replies {
		queued <- reply
	}
	close(queued)
	r := receiver{requests: requests, Server: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.Header, body}
		if reply := <-queued; reply != nil {
			reply(w, r)
		}
	}))}
	t.Cleanup(r.Close)
	return r
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		http.Error(w, r.URL.Path, code)
	}
}

// as adds the receiver to a deployment.
func (r receiver) as(format notify.Format, adjustments ...func(*notify.Config)) func(*Deployment) {
	return func(d *Deployment) {
		config := notify.Config{Name: fmt.Sprint(format, len(d.Config.Settings.Notify)), Format: format, URL: r.URL + secretPath, SecretEnv: "SECRET", Timeout: time.Minute}
		if format == notify.Slack {
			config.SecretEnv = ""
		}
		for _, adjust := range adjustments {
			adjust(&config)
		}
		d.Config.Settings.Notify = append(d.Config.Settings.Notify, config)
		d.Config.Getenv = func(name string) string { return map[string]string{"SECRET": secret}[name] }
	}
}

// ask puts a question in the inbox, and returns its run's ID.
func ask(t *testing.T, api *client.Client, question string) string {
	t.Helper()
	started, err := api.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "p", Task: "Look"})
	require.NoError(t, err)
	Must(api.WithToken(started.Credential).AskForClarification(t.Context(), question))(t)
	return started.ID
}

type event struct {
	Type string
	Data struct{ ID, URL, Kind, Summary, Action, RunID, SettledAt string }
}

func verified(t *testing.T, r request) (e event) {
	t.Helper()
	require.NoError(t, Must(standardwebhooks.NewWebhook(secret))(t).Verify(r.body, r.Header))
	require.NoError(t, json.Unmarshal(r.body, &e))
	return e
}

func diagnose(t *testing.T, d *Deployment) server.Finding {
	t.Helper()
	findings := server.Diagnose(t.Context(), d.Config)
	return findings[len(findings)-1]
}

func TestAnEntryAndItsReminderAreEachSentOnce(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		hook := listen(t)
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook))
		runID := ask(t, w.Client, "Which branch?")
		entry := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)[0]
		w.Advance(0)
		require.Len(t, hook.requests, 1)
		first := <-hook.requests
		opened := verified(t, first)
		require.Equal(t, []string{"inbox.opened", entry.ID, w.Server.URL + "/inbox/" + entry.ID, "PAUSED_RUN", entry.Summary, runID},
			[]string{opened.Type, opened.Data.ID, opened.Data.URL, opened.Data.Kind, opened.Data.Summary, opened.Data.RunID})

		for range 2 {
			w.Advance(2 * time.Hour)
			w.Scan()
			w.Advance(0)
		}
		require.Len(t, hook.requests, 1)
		second := <-hook.requests
		require.Equal(t, event{"inbox.reminded", opened.Data}, verified(t, second))
		require.NotEqual(t, first.Get("webhook-id"), second.Get("webhook-id"))
	})
}

func TestAHeldQueueIsOneNotification(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		hook := listen(t)
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook))
		w.Place("a w/code", "b w/code", "c w/code", "d w/code")
		for range 3 {
			run := w.Claim("coder")
			report := client.RunFailInput{RunID: run.ID, Code: "PROVIDER_FAILED", Message: "Usage limit reached.", RetryAfter: w.Now().Add(9 * time.Hour)}
			Must(run.As.FailRun(t.Context(), report))(t)
			w.Advance(9 * time.Hour)
			w.Scan()
		}
		w.Claim("coder").Complete("")
		w.Advance(0)

		require.Len(t, hook.requests, 1)
		told := verified(t, <-hook.requests).Data
		require.Equal(t, "HELD_QUEUE", told.Kind)
		require.Contains(t, told.Summary, "a quota is spent: 4 cards wait. PROVIDER_FAILED: Usage limit reached.")
	})
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	slack, ntfy := listen(t), listen(t)
	w := NewWorld(t, SQLite, shop, slack.as(notify.Slack), ntfy.as(notify.Ntfy), func(d *Deployment) { d.Config.Settings.PublicURL = "https://andon.example.com" })
	ask(t, w.Client, "<!channel> *now* & <https://x.example|here>\r\nClick: https://x.example")
	w.Advance(time.Second)
	entry := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)[0]
	link := "https://andon.example.com/inbox/" + entry.ID

	var message struct{ Text string }
	body := (<-slack.requests).body
	require.NoError(t, json.Unmarshal(body, &message))
	require.Contains(t, message.Text, "&lt;!channel&gt; *now* &amp; &lt;https://x.example|here&gt; Click:")
	require.JSONEq(t, fmt.Sprintf(`{"text": %q, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false, "blocks": [
		{"type": "section", "text": {"type": "plain_text", "text": %[1]q, "emoji": false}},
		{"type": "section", "text": {"type": "mrkdwn", "text": "<%s|Open in Andon>"}}]}`, message.Text, link), string(body))

	pushed := <-ntfy.requests
	require.Contains(t, string(pushed.body), "<!channel> *now* & <https://x.example|here> Click: https://x.example")
	require.Equal(t, []string{link}, pushed.Values("Click"))
	require.Equal(t, []string{"shop needs a person", "no", "Bearer " + secret}, []string{pushed.Get("Title"), pushed.Get("Markdown"), pushed.Get("Authorization")})
}

func TestAFailedDeliveryBacksOffAndShowsInTheDoctor(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		elsewhere, log := listen(t), new(testenv.Log)
		hook := listen(t, status(500), status(307, "Location", elsewhere.URL), status(429, "Retry-After", "90"))
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook), func(d *Deployment) { d.Config.Logger = slog.New(slog.NewTextHandler(log, nil)) })
		require.True(t, diagnose(t, w.Deployment).OK)
		ask(t, w.Client, "Which branch?")
		w.Advance(0)
		id := (<-hook.requests).Get("webhook-id")

		for _, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 90 * time.Second} {
			finding := diagnose(t, w.Deployment)
			require.False(t, finding.OK)
			require.Regexp(t, `failed because it answered .* \(1 waiting\)`, finding.Detail)
			stored := Must(w.Server.Engine().Store.Read.Delivery.Query().Only(t.Context()))(t)
			require.NotRegexp(t, `hunter2|127\.0\.0\.1`, fmt.Sprint(finding, stored, log))

			w.Advance(wait - time.Millisecond)
			require.Empty(t, hook.requests)
			w.Advance(time.Millisecond)
			require.Len(t, hook.requests, 1)
			require.Equal(t, id, (<-hook.requests).Get("webhook-id"))
		}
		w.Advance(time.Minute)
		require.Empty(t, hook.requests)
		require.Empty(t, elsewhere.requests)
		require.Contains(t, log.String(), "cannot deliver a notification")
		require.Contains(t, diagnose(t, w.Deployment).Detail, "took its last notification")
	})
}

func TestOnlyFinishedDeliveriesArePruned(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		sound, gone, failing := listen(t), listen(t, status(410)), listen(t, status(500), status(500), status(500))
		w := NewWorld(t, backend, shop, sound.as(notify.Webhook), gone.as(notify.Webhook), failing.as(notify.Webhook))
		afterPruning := func(by time.Duration) int {
			w.Advance(by)
			require.NoError(t, w.Server.Engine().Notify.Prune(t.Context()))
			return Must(w.Server.Engine().Store.Read.Delivery.Query().Count(t.Context()))(t)
		}
		w.Apply(`{scan: {remindAfter: 100d}, ` + shop[1:])
		runID := ask(t, w.Client, "Which branch?")
		require.Equal(t, 3, afterPruning(0))
		require.Equal(t, 1, afterPruning(8*24*time.Hour), "an open entry's delivery is never given up")
		Must(w.RevokeRun(t.Context(), runID))(t)
		require.Equal(t, 1, afterPruning(4*24*time.Hour))
		require.Zero(t, afterPruning(8*24*time.Hour))
		require.Equal(t, []int{1, 1, 3}, []int{len(sound.requests), len(gone.requests), len(failing.requests)})
	})
}

func TestReplicasThatSweepAtOnceSendOnceAndALostJobIsMadeUpFor(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		hook := listen(t)
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook))
		other, _ := w.Replica()
		ask(t, w.Client, "First?")
		var sweeps sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			engine := []*Server{w.Server, other}[i%2].Engine()
			sweeps.Go(func() { errs[i] = cmp.Or(engine.Notify.Sweep(t.Context()), engine.Store.DrainJobs(t.Context())) })
		}
		sweeps.Wait()
		require.NoError(t, cmp.Or(errs...))
		require.Len(t, hook.requests, 1)

		ask(t, w.Client, "Second?")
		require.NoError(t, other.Engine().Notify.Sweep(t.Context()))
		other.Stop()
		w.Advance(0)
		require.Len(t, hook.requests, 2)
	})
}

func TestAHangingReceiverHoldsUpNoOther(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const entries = 20
		reply, letGo := hangs(200)
		hanging, sound, d := listen(t, reply), listen(t), Deploy(t, backend)
		hanging.as(notify.Webhook)(d)
		sound.as(notify.Webhook)(d)
		replica := d.Start(t)
		defer letGo()
		api := Must(client.New(replica.URL, replica.OwnerToken))(t)
		Must(api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop}))(t)
		for range entries {
			ask(t, api, "Which branch?")
		}
		for range entries {
			<-sound.requests
		}
		require.LessOrEqual(t, len(hanging.requests), 1)
		letGo()
		for range entries {
			<-hanging.requests
		}
	})
}
