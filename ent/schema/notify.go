package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"
)

// Delivery is one notification to one receiver.
type Delivery struct{ ent.Schema }

// Fields of the Delivery.
func (Delivery) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("receiver"), // its name: a URL can be a secret
		key("entry_id"),
		flag("reminder"),
		count("tries"),
		flag("enqueued"), // a job has been enqueued for the next try
		text("failure"),  // why the last try failed
		instant("created_at"),
		optionalInstant("tried_at"),
		optionalInstant("due_at"), // null once it is delivered or given up
	}
}

// Indexes of the Delivery.
func (Delivery) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("receiver", "due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
		index.Fields("receiver", "tried_at"),
	}
}
