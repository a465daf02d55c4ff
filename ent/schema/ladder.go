package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// Decision is one rung's turn at a piece of stuck work, or at a whole order.
type Decision struct{ ent.Schema }

// Fields of the Decision.
func (Decision) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("piece_id"), // empty, like card_id, when it is about the order
		key("card_id"),
		count("card_moves"), // when it opened
		key("parent_id"),
		enum[domain.Trigger]("trigger"),
		enum[domain.Trigger]("origin"), // the trigger of the first decision in its chain
		enum[domain.Tier]("tier"),
		enum[domain.DecisionStatus]("status"),
		text("situation"),
		text("failure_code"),
		enum[domain.FailureClass]("failure_class"),
		text("supervisor"),
		document[[]domain.Option]("offered"),

		optionalInstant("due_at"), // for its job to have started
		key("run_id"),
		storedAs("deaths", count("lost_runs")), // those whose server stopped before they answered
		flag("stale_by_pause"),

		enum[domain.Decider]("decided_by"),
		text("person"),
		enum[domain.Action]("action"),
		text("destination"),
		text("guidance"),
		enum[domain.Escalation]("escalation"),
		text("reason"),
		enum[domain.Outcome]("outcome"),
		instant("created_at"),
		optionalInstant("settled_at"),
	}
}

// Edges of the Decision.
func (Decision) Edges() []ent.Edge { return []ent.Edge{owner("order", WorkOrder.Type)} }

// Indexes of the Decision.
func (Decision) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("order_id", "piece_id").Unique().StorageKey("one_open_decision_per_piece").
			Annotations(entsql.IndexWhere("settled_at IS NULL")),
		index.Fields("order_id", "piece_id", "id"),
		index.Fields("factory", "status", "id"),
		index.Fields("factory", "id"),
		index.Fields("card_id").Annotations(whereSet("card_id")),
		timeline("decisions_of_factory", "factory"),
		timeline("decisions_of_person", "person"),
		index.Fields("due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
	}
}

// Replan is one request to the planner.
type Replan struct{ ent.Schema }

// Fields of the Replan.
func (Replan) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("decision_id"),
		count("slot"), // 0 once it is refunded
		enum[domain.ReplanStatus]("status"),
		text("reason"),
		optionalInstant("due_at"), // for its job to have started
		key("run_id"),
		storedAs("deaths", count("lost_runs")), // those whose server stopped before they answered
		instant("created_at"),
	}
}

// Edges of the Replan.
func (Replan) Edges() []ent.Edge { return []ent.Edge{owner("order", WorkOrder.Type)} }

// Indexes of the Replan.
func (Replan) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("order_id", "slot").Unique().StorageKey("one_replan_per_slot").
			Annotations(entsql.IndexWhere("slot > 0")),
		index.Fields("order_id", "id"),
		index.Fields("due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
	}
}

// Alert is one finding of the scan.
type Alert struct{ ent.Schema }

// Fields of the Alert.
func (Alert) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		enum[domain.AlertKind]("kind"),
		key("subject_id"), // the calling card, the order, the piece or the inbox entry
		text("message"),
		key("order_id"),
		key("piece_id"),
		key("card_id"),
		key("decision_id"),
		instant("created_at"),
		optionalInstant("resolved_at"),
	}
}

// Indexes of the Alert.
func (Alert) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("subject_id", "kind").Unique().StorageKey("one_open_alert_per_finding").
			Annotations(entsql.IndexWhere("resolved_at IS NULL")),
		index.Fields("order_id", "piece_id"),
		index.Fields("factory", "resolved_at", "id"),
		index.Fields("subject_id"),
	}
}

// InboxEntry is one thing that waits, or once waited, for a person.
type InboxEntry struct{ ent.Schema }

// Fields of the InboxEntry.
func (InboxEntry) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		enum[domain.InboxKind]("kind"),
		key("subject_id"), // the decision, run, card, replan or order that waits
		text("summary"),
		key("order_id"),
		key("piece_id"),
		key("card_id"),
		key("run_id"),
		key("decision_id"),
		addedKey("group_key"), // a digest that like entries share, until each is settled
		flag("reminded"),
		instant("created_at"),
		optionalInstant("settled_at"),
	}
}

// Indexes of the InboxEntry.
func (InboxEntry) Indexes() []ent.Index {
	open := entsql.IndexWhere("settled_at IS NULL")
	return []ent.Index{
		index.Fields("subject_id").Unique().StorageKey("one_open_entry_per_subject").Annotations(open),
		index.Fields("id", "factory").Annotations(open),
		index.Fields("group_key", "id").Annotations(open),
		index.Fields("order_id", "run_id", "subject_id"),
		index.Fields("factory", "reminded", "created_at").Annotations(open),
		index.Fields("factory", "created_at", "kind"),
	}
}
