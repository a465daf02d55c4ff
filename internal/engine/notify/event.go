package notify

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// EventHook returns a function that adds a delivery for each webhook that has chosen an event.
func EventHook(receivers []*Receiver) func(*store.Tx, feed.Event) {
	return func(tx *store.Tx, event feed.Event) {
		for _, r := range receivers {
			if r.route.takesEvent(event) {
				tx.Add(&ent.Delivery{
					ID: domain.DeliveryID.New(), Receiver: r.key, Event: event.Type, EventData: dataOf(event), CreatedAt: tx.Now, DueAt: new(tx.Now),
				})
			}
		}
	}
}

func (n notice) isEvent() bool { return n.delivery.Event != "" }

// dataOf is the data of the signed event, with its subject. Its url is a path until it is sent.
func dataOf(event feed.Event) json.RawMessage {
	path := "/factories/" + event.Factory + map[domain.Topic]string{
		domain.TopicOrders: "/orders/" + event.Subject,
		domain.TopicRuns:   "/runs/" + event.Subject,
	}[event.Topic]
	data := store.Data{}
	maps.Copy(data, event.Data)
	data["id"], data["factory"], data["url"] = event.Subject, event.Factory, path
	encoded, _ := json.Marshal(data) // It has just been encoded to be signed.
	return encoded
}

func eventBodyOf(m message) ([]byte, error) {
	var (
		data map[string]json.RawMessage
		path string
	)
	err := json.Unmarshal(m.delivery.EventData, &data)
	if err == nil {
		err = json.Unmarshal(data["url"], &path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the event of %s: %w", m.delivery.ID, err)
	}
	data["url"], _ = json.Marshal(m.link + path) // A string always encodes.
	return json.Marshal(webhookEvent[map[string]json.RawMessage]{Type: m.delivery.Event, Timestamp: m.delivery.CreatedAt.UTC(), Data: data})
}
