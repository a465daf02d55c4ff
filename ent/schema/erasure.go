package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"
	"entgo.io/ent/schema/mixin"
)

// erasable marks an order or a run whose texts have been erased.
type erasable struct{ mixin.Schema }

func (erasable) Fields() []ent.Field {
	return []ent.Field{
		optionalInstant("erased_at"),
		addedText("erased_by"), // empty if the retention period did it
		addedFlag("erasing"),   // some of the rows that belong to it still have their texts
	}
}

func (erasable) Indexes() []ent.Index {
	return []ent.Index{index.Fields("erased_at").Annotations(entsql.IndexWhere("erasing"))}
}
