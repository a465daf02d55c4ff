package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"
)

// Charge is what one permit adds to one of a policy's totals. Its amounts are exact decimals.
type Charge struct{ ent.Schema }

// Fields of the Charge.
func (Charge) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("total"),   // a digest of the factory, the policy and the total's name
		key("account"), // a digest of that and the key
		text("label"),  // the key, masked
		count("number"),
		text("amount"),
		text("running"), // the sum of its account's amounts so far, which makes any window's a difference
		key("run_id"),
		key("permit_id"),
		optionalInstant("void_at"), // when its permit expires unclaimed, or its action definitely failed
		instant("created_at"),      // never before that of its account's last
	}
}

// Indexes of the Charge.
func (Charge) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("account", "number").Unique().StorageKey("one_charge_per_number"),
		index.Fields("account", "created_at", "number"),
		index.Fields("account", "void_at").Annotations(entsql.IndexWhere("void_at IS NOT NULL")),
		index.Fields("total", "created_at"),
		index.Fields("run_id", "permit_id"),
	}
}
