package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/andon/andon/internal/base/domain"
)

// render returns the request that tells the receiver.
func (r *Receiver) render(m message, now time.Time) (header http.Header, body []byte, err error) {
	header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"Andon"}}
	switch r.format {
	case Slack:
		body, err = json.Marshal(slackMessageOf(m))
	case Ntfy:
		body = []byte(strings.Join(m.parts, "\n"))
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Markdown", "no")
		header.Set("Title", m.headline)
		header.Set("Click", m.link)
		if r.token != "" {
			header.Set("Authorization", "Bearer "+r.token)
		}
	case Webhook:
		if body, err = webhookBodyOf(m); err != nil {
			return nil, nil, err
		}
		var signature string
		signature, err = r.signer.Sign(m.delivery.ID, now, body)
		header.Set(standardwebhooks.HeaderWebhookID, m.delivery.ID)
		header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	return header, body, err
}

type webhookEvent[Data any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

type webhookEntry struct {
	ID          string           `json:"id"`
	URL         string           `json:"url"`
	Factory     string           `json:"factory"`
	Kind        domain.InboxKind `json:"kind"`
	Summary     string           `json:"summary"`
	Action      string           `json:"action,omitzero"`
	WorkOrderID string           `json:"workOrderId,omitzero"`
	CardID      string           `json:"cardId,omitzero"`
	RunID       string           `json:"runId,omitzero"`
	DecisionID  string           `json:"decisionId,omitzero"`
	CreatedAt   time.Time        `json:"createdAt"`
	SettledAt   *time.Time       `json:"settledAt,omitzero"`
}

func webhookBodyOf(m message) ([]byte, error) {
	if m.isEvent() {
		return eventBodyOf(m)
	}
	entry := m.entry
	return json.Marshal(webhookEvent[webhookEntry]{Type: inboxEvent(m.delivery.Reminder), Timestamp: m.delivery.CreatedAt.UTC(), Data: webhookEntry{
		ID: entry.ID, URL: m.link, Factory: entry.Factory, Kind: entry.Kind, Summary: entry.Summary, Action: m.action,
		WorkOrderID: entry.OrderID, CardID: entry.CardID, RunID: entry.RunID, DecisionID: entry.DecisionID,
		CreatedAt: entry.CreatedAt.UTC(), SettledAt: entry.SettledAt,
	}})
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

func slackMessageOf(m message) slackMessage {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	texts := slices.Concat([]string{m.headline}, m.parts)
	if m.entries == 1 {
		texts = slices.Concat([]string{m.headline + ": " + m.parts[0]}, m.parts[1:])
	}
	var blocks []slackBlock
	for _, text := range texts {
		blocks = append(blocks, slackBlock{Type: "section", Text: slackText{Type: "plain_text", Text: escape(text), Emoji: new(false)}})
	}
	link := slackBlock{Type: "section", Text: slackText{Type: "mrkdwn", Text: fmt.Sprintf("<%s|Open in Andon>", escape(m.link))}}
	return slackMessage{Text: escape(strings.Join(texts, "\n")), Blocks: append(blocks, link)}
}
