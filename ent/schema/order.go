package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// WorkOrder is a goal. Work on its cards does not write to this row.
type WorkOrder struct{ ent.Schema }

// Mixin of the WorkOrder.
func (WorkOrder) Mixin() []ent.Mixin { return []ent.Mixin{subject{}, erasable{}} }

// Fields of the WorkOrder.
func (WorkOrder) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		text("goal"),
		document[[]string]("labels"),
		enum[domain.OrderStatus]("status"),
		key("pause_decision_id"), // set while a supervisor has it paused
		enum[domain.Autonomy]("autonomy"),
		document[*domain.Budget]("budget"),
		field.Int("budget_version").Default(0),
		optionalInstant("held_since"), // set while it or its factory is paused
		duration("held_for"),
		addedText("ordered_by"),
		addedKey("orderer_id"), // a user, or empty if the token was nobody's

		// These four are the ladder's.
		count("asks"), // how often the factory's supervisor was asked
		count("replans_used"),
		key("open_replan_id"), // running, or with items still proposed
		key("seen_cause_id"),  // only a later cause raises the order again

		instant("created_at"),
		optionalInstant("ended_at"),
	}
}

// Indexes of the WorkOrder.
func (WorkOrder) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("factory", "status", "id"),
		timeline("orders_of_factory", "factory"),
		timeline("orders_of_person", "ordered_by"),
		index.Fields("factory", "ended_at", "id").Annotations(entsql.IndexWhere("ended_at IS NOT NULL")),
		index.Fields("ended_at").Annotations(entsql.IndexWhere("((ended_at IS NOT NULL) AND (erased_at IS NULL))")),
	}
}

// OrderTotal is the running total of an order that has a budget. It has the order's ID, and changes under its tally lock.
type OrderTotal struct{ ent.Schema }

// Fields of the OrderTotal.
func (OrderTotal) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		count("budget_version"), // under any other, spending may have gone uncounted
		document[*domain.Spent]("spent"),
	}
}

// Item is one part of a work order.
type Item struct{ ent.Schema }

// Fields of the Item.
func (Item) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("replan_id"),
		text("key"),
		text("title"),
		document[[]string]("labels"),
		text("intake"),
		document[json.RawMessage]("input"),
		text("guidance"),
		enum[domain.ItemStatus]("status"),
		flag("met"),
		text("unmet_reason"),
		key("card_id"),
		document[*domain.Landing]("landing"),
		document[[]string]("depends_on"), // keys, as ordered
		// The rest hold IDs, both ways, so that finishing an item reads only its neighbours.
		document[[]string]("blocked_by"), // the dependencies that are not met yet
		document[[]string]("dependents"),
		document[[]string]("covers"),
		document[[]string]("covered_by"), // of its latest replan, until all are rejected or it is unmet again
		document[[]string]("lineage"),    // the pieces of all that it covers, however indirectly
		document[[]string]("builds_on"),  // the met items of earlier orders that it depends on
		addedKey("ticket"),               // its name across the factory's orders
		addedCount("times_ordered"),      // how many items had its ticket before
	}
}

// Edges of the Item.
func (Item) Edges() []ent.Edge { return []ent.Edge{owner("order", WorkOrder.Type)} }

// Indexes of the Item.
func (Item) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("order_id", "key").Unique(),
		index.Fields("order_id", "met", "status"),
		index.Fields("factory", "ticket", "times_ordered").Unique().StorageKey("one_item_per_ticket").Annotations(whereSet("ticket")),
	}
}
