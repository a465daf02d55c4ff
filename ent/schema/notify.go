package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"
)

// Delivery is one notification to one receiver. It holds no text of its entry's, which is read at each try.
type Delivery struct{ ent.Schema }

// Fields of the Delivery.
func (Delivery) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("receiver"), // its name: a URL can be a secret
		key("entry_id"), // empty if it tells of an event
		addedText("event"),
		document[json.RawMessage]("event_data"), // names, codes and digests, as in a signed event
		flag("reminder"),
		count("tries"),   // those that were begun
		flag("enqueued"), // a try is under way, and is taken for lost at due_at
		text("failure"),  // why the last try failed
		instant("created_at"),
		optionalInstant("tried_at"),
		optionalInstant("due_at"), // null once it is delivered, given up or no longer needed
	}
}

// Indexes of the Delivery.
func (Delivery) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("receiver", "due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
		index.Fields("receiver", "tried_at"),
	}
}
