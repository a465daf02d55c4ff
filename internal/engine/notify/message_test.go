package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// hold has a new run propose a payment, which waits for approval, and returns the run's ID.
func hold(t *testing.T, api *client.Client, task string, arguments map[string]any) string {
	t.Helper()
	started := Must(api.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "p", Task: task}))(t)
	action := client.Action{Name: "pay", Arguments: Must(json.Marshal(arguments))(t)}
	Must(api.WithToken(started.Credential).Propose(t.Context(), action, client.ProposeOptions{}))(t)
	return started.ID
}

func TestEachFormatSaysWhatIsAskedThoughOneArgumentIsLong(t *testing.T) {
	t.Parallel()
	slack, ntfy, hook := listen(t), listen(t), listen(t)
	w := NewWorld(t, SQLite, shop, slack.as(notify.Slack), ntfy.as(notify.Ntfy), hook.as(notify.Webhook))
	hold(t, w.Client, "Pay the printer", map[string]any{"amount": 740, "memo": strings.Repeat(`a "b" `, 2000), "to": map[string]any{"name": "Quill Print"}})
	w.Advance(time.Second)

	const asked = `pay \{"amount":740,"memo":"a \\"b\\" .{150,}…","to":\{"name":"Quill Print"\}\}$`
	require.Regexp(t, `^shop needs a person: "Pay the printer" is paused.*\nHeld: `+asked, slack.posted(t).Text)
	require.Regexp(t, `\nHeld: `+asked, string((<-ntfy.requests).body))
	action := verified(t, <-hook.requests).Data.Action
	require.Regexp(t, `^`+asked, action)
	require.LessOrEqual(t, len([]rune(action)), 300)
}

func TestAnActionThatWasStoredWholeIsSentMasked(t *testing.T) {
	t.Parallel()
	slack := listen(t)
	w := NewWorld(t, SQLite, shop, slack.as(notify.Slack))
	for _, planted := range secrettest.All()[:5] {
		runID := hold(t, w.Client, "Pay", map[string]any{"command": "true"})
		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			run, err := store.Get(ctx, tx, runID, tx.Run.Get)
			if err == nil {
				run.HeldProposal = &domain.Proposal{Action: "pay", Arguments: Must(json.Marshal(map[string]string{"command": planted.Text}))(t)}
			}
			return err
		}))
		w.Advance(10 * time.Second)
		text := slack.posted(t).Text
		require.Empty(t, secrettest.Found(secrettest.All(), text))
		require.Contains(t, text, "[secret:")
	}
}

func TestABurstIsOneMessageInWhichTheOddEntryStandsOut(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		slack := listen(t)
		w := NewWorld(t, backend, shop, slack.as(notify.Slack))
		for i := range 5 {
			hold(t, w.Client, fmt.Sprint("Refund ", i), map[string]any{"amount": 40 + i})
		}
		ask(t, w.Client, "Which branch?")
		w.Advance(time.Second)

		post := slack.posted(t)
		require.Equal(t, `6 entries in shop need a person
5 alike in shop, such as: "Refund 0" is paused. APPROVAL_REQUIRED: pay needs approval. A payment needs approval.
Held: pay {"amount":40}
Held: pay {"amount":41}
Held: pay {"amount":42}
and 2 more
In shop: "Look" is paused. CLARIFICATION_REQUESTED: Which branch?`, post.Text)
		require.Equal(t, "<"+w.Server.URL+"/|Open in Andon>", post.link())
	})
}

func TestNoTextOfAnAgentsOutgrowsAMessage(t *testing.T) {
	t.Parallel()
	slack, ntfy := listen(t), listen(t)
	w := NewWorld(t, SQLite, shop, slack.as(notify.Slack), ntfy.as(notify.Ntfy))
	for _, hostile := range []string{strings.Repeat("&", 1000), strings.Repeat("🧵", 1000), strings.Repeat("<!here>", 200)} {
		for _, burst := range []int{1, 10} {
			for i := range burst {
				hold(t, w.Client, hostile, map[string]any{"a": hostile, hostile: i})
				if i > 0 {
					ask(t, w.Client, string(rune('b'+i))+" "+hostile)
				}
			}
			w.Advance(10 * time.Second)
			require.Contains(t, slack.posted(t).Text, "Held: pay {")
			require.LessOrEqual(t, len((<-ntfy.requests).body), 4096)
		}
	}
}
