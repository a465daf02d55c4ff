package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// maxSummary keeps a summary, once escaped, within a Slack section and an ntfy message.
const maxSummary = 500

// notice is what one delivery tells.
type notice struct {
	delivery *ent.Delivery
	entry    *ent.InboxEntry
	link     string
}

// headline holds no text of a user's but the factory's name, whose letters are restricted.
func (n notice) headline() string {
	if n.delivery.Reminder {
		return n.entry.Factory + " is still waiting for a person"
	}
	return n.entry.Factory + " needs a person"
}

func (n notice) summary() string { return plaintext.Clip(n.entry.Summary, maxSummary) }

// render returns the request that tells the receiver.
func (r *Receiver) render(n notice, now time.Time) (header http.Header, body []byte, err error) {
	header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"Andon"}}
	switch r.format {
	case Slack:
		body, err = json.Marshal(slackMessageOf(n))
	case Ntfy:
		body = []byte(n.summary())
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Markdown", "no")
		header.Set("Title", n.headline())
		header.Set("Click", n.link)
		if r.token != "" {
			header.Set("Authorization", "Bearer "+r.token)
		}
	case Webhook:
		if body, err = json.Marshal(webhookEventOf(n)); err != nil {
			return nil, nil, err
		}
		var signature string
		signature, err = r.signer.Sign(n.delivery.ID, now, body)
		header.Set(standardwebhooks.HeaderWebhookID, n.delivery.ID)
		header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	return header, body, err
}

type webhookEvent struct {
	Type      string       `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      webhookEntry `json:"data"`
}

type webhookEntry struct {
	ID          string           `json:"id"`
	URL         string           `json:"url"`
	Factory     string           `json:"factory"`
	Kind        domain.InboxKind `json:"kind"`
	Summary     string           `json:"summary"`
	WorkOrderID string           `json:"workOrderId,omitzero"`
	CardID      string           `json:"cardId,omitzero"`
	RunID       string           `json:"runId,omitzero"`
	DecisionID  string           `json:"decisionId,omitzero"`
	CreatedAt   time.Time        `json:"createdAt"`
	SettledAt   *time.Time       `json:"settledAt,omitzero"`
}

func webhookEventOf(n notice) webhookEvent {
	entry := n.entry
	event := webhookEvent{Type: "inbox.opened", Timestamp: n.delivery.CreatedAt.UTC(), Data: webhookEntry{
		ID: entry.ID, URL: n.link, Factory: entry.Factory, Kind: entry.Kind, Summary: entry.Summary,
		WorkOrderID: entry.OrderID, CardID: entry.CardID, RunID: entry.RunID, DecisionID: entry.DecisionID,
		CreatedAt: entry.CreatedAt.UTC(), SettledAt: entry.SettledAt,
	}}
	if n.delivery.Reminder {
		event.Type = "inbox.reminded"
	}
	return event
}

// slackMessage's Text is what a phone shows. Its flags are always false, and must be sent.
type slackMessage struct {
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	Markup      bool         `json:"mrkdwn"`
	LinkNames   bool         `json:"link_names"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitzero"`
}

func slackMessageOf(n notice) slackMessage {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	text := escape(n.headline() + ": " + n.summary())
	return slackMessage{Text: text, Blocks: []slackBlock{
		{Type: "section", Text: slackText{Type: "plain_text", Text: text, Emoji: new(false)}},
		{Type: "section", Text: slackText{Type: "mrkdwn", Text: fmt.Sprintf("<%s|Open in Andon>", escape(n.link))}},
	}}
}
