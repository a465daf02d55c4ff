// Package feed turns committed changes into ordered, resumable streams.
//
// The database is the truth, and a wake-up only tells its readers to look. A writer adds an outbox
// row; a sequencer gives committed rows consecutive positions; each replica's [Hub] follows
// the positions, and subscribers read from it at their own pace.
package feed

import (
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// Publish adds an event about an object to the transaction.
func Publish(tx *store.Tx, topic domain.Topic, change domain.Change, factory, objectID string) {
	publish(tx, &ent.FeedEntry{Topic: topic, Change: change, Factory: factory, ObjectID: objectID})
}

// PublishStop adds an event about a run's current stop, which the event keeps.
func PublishStop(tx *store.Tx, change domain.Change, run *ent.Run) {
	publish(tx, &ent.FeedEntry{Topic: domain.TopicStops, Change: change, Factory: run.Factory, ObjectID: run.ID, Stop: run.Stop})
}

func publish(tx *store.Tx, entry *ent.FeedEntry) {
	entry.CreatedAt = tx.Now
	tx.Add(entry)
	tx.Wake(outboxKey)
}
