package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// LogChunk is some consecutive lines of a run's output. Lines that no chunk has were left out.
type LogChunk struct{ ent.Schema }

// Fields of the LogChunk.
func (LogChunk) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id"),
		key("run_id"),
		field.Int64("start_line"), // how many lines come before it
		field.Int64("end_line"),
		field.Int64("start_byte"), // how many bytes had been stored before it, removed ones included
		field.Int64("end_byte"),
		text("text"),
	}
}

// Edges of the LogChunk.
func (LogChunk) Edges() []ent.Edge { return []ent.Edge{owner("run", Run.Type)} }

// Indexes of the LogChunk.
func (LogChunk) Indexes() []ent.Index {
	return []ent.Index{index.Fields("run_id", "end_line").Unique()}
}
