package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Grant is a person's standing answer to a policy's question about like calls.
type Grant struct{ ent.Schema }

// Mixin of the Grant.
func (Grant) Mixin() []ent.Mixin { return []ent.Mixin{subject{}} }

// Fields of the Grant.
func (Grant) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"), // set if it is for one order
		key("run_id"),   // set if it is for one run
		text("policy"),
		text("policy_digest"),
		text("action"),
		document[json.RawMessage]("pattern"),
		text("description"),
		document[[]string]("reasons"), // of the rules that it answers

		count("uses"),
		count("max_uses"), // 0 for any number
		instant("expires_at"),

		text("granted_by"),
		key("granter_id"),
		text("revoked_by"),
		optionalInstant("revoked_at"),
		optionalInstant("erased_at"), // with the work that it was made from
		instant("created_at"),
	}
}

// Indexes of the Grant.
func (Grant) Indexes() []ent.Index {
	return []ent.Index{index.Fields("factory", "action", "expires_at"), index.Fields("created_at")}
}
