package schema

import (
	"encoding/json"

	"entgo.io/ent"
)

// Brief is the facts that a decision was made on. Its card moves on, so they cannot be read again
// later. They can be bulky, which is why the decision's own row does not hold them.
type Brief struct{ ent.Schema }

// Fields of the Brief.
func (Brief) Fields() []ent.Field {
	return []ent.Field{
		key("id"), // the decision's
		document[json.RawMessage]("facts"),
	}
}
