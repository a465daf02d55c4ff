package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// FeedEntry is a row of the outbox. It has no position until the sequencer gives it one.
type FeedEntry struct{ ent.Schema }

// Fields of the FeedEntry.
func (FeedEntry) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id"),
		field.Int64("position").Optional().Nillable(),
		enum[domain.Topic]("topic"),
		enum[domain.Change]("change"),
		text("factory"),
		key("object_id"),
		addedText("event"), // what happened to an order, a run or a factory
		addedKey("receipt_id"),
		document[*domain.Stop]("stop"), // a run forgets its stop when it recovers
		instant("created_at"),
	}
}

// Indexes of the FeedEntry.
func (FeedEntry) Indexes() []ent.Index {
	return []ent.Index{index.Fields("position").Unique(), index.Fields("object_id").Annotations(entsql.IndexWhere("stop IS NOT NULL"))}
}

// Gauge is a named number that all replicas share.
type Gauge struct{ ent.Schema }

// Fields of the Gauge.
func (Gauge) Fields() []ent.Field {
	return []ent.Field{key("id"), field.Int64("reading")}
}
