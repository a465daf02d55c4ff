package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Worker is something that has asked a queue for work.
type Worker struct{ ent.Schema }

// Fields of the Worker.
func (Worker) Fields() []ent.Field {
	return []ent.Field{
		key("id"), // a digest of the next four
		text("factory"),
		text("queue"),
		key("token_id"),
		text("name"),
		instant("first_seen_at"),
		instant("last_seen_at"),
	}
}

// Indexes of the Worker.
func (Worker) Indexes() []ent.Index { return []ent.Index{index.Fields("factory", "last_seen_at")} }
