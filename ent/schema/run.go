package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// Run is one go at a card or a task, or one job of a supervisor or planner.
type Run struct{ ent.Schema }

// Mixin of the Run.
func (Run) Mixin() []ent.Mixin { return []ent.Mixin{subject{}, erasable{}} }

// Fields of the Run.
func (Run) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("piece_id"),
		key("card_id"),
		key("job_id"), // the decision or replan that it serves
		enum[domain.RunKind]("kind"),
		enum[domain.RunStatus]("status"),
		text("task"),
		text("station"),
		text("policy"),
		count("definition_version"), // when it started
		text("workspace"),
		addedKey("starter_id"), // the person whose token started it, if it has no card
		addedFlag("contained"), // on its holder's word
		text("guidance"),
		document[[]domain.NoteRef]("notes"),
		document[[]domain.RunMessage]("messages"),
		count("earlier_messages"), // those from before its latest stop
		document[*domain.Failure]("last_failure"),
		key("observation_id"),
		text("observation_digest"),

		count("epoch"),                // counts its changes of status, each of which voids its unclaimed permits
		document[[]string]("lineage"), // the earlier pieces that its piece stands in for
		count("denials"),
		document[json.RawMessage]("recent_calls"), // in which the gate looks for a loop; nothing else decodes them
		document[*domain.Proposal]("held_proposal"),
		document[*domain.ApprovalRequest]("approval_request"), // of the held proposal, unless its terms are plain
		document[[]domain.Approval]("approvals"),
		flag("dispatched"),        // it has claimed a permit
		key("open_claim_id"),      // its latest claim, until that has a definite outcome
		addedCount("open_claims"), // those with no definite outcome, or a disputed one
		count("unresolved"),
		flag("contradicted"),         // the receipts of one of its claims have contradicted each other
		optionalInstant("seen_at"),   // its holder's last request, if it has no card
		optionalInstant("review_at"), // when an approval may have expired, or its holder may have gone

		text("queue"),
		document[[]string]("served"), // the queues of its crew that have had their turn
		text("route"),                // named by an earlier member of its crew
		instant("available_at"),
		flag("held"), // its order or factory is paused
		key("holder_id"),
		addedText("worker"), // what its holder calls itself
		text("credential_hash"),
		count("claim_number"),
		duration("lease_term"),
		optionalInstant("lease_expires_at"),
		optionalInstant("due_at"), // to be claimed while queued, to finish while running
		duration("time_left"),     // until due_at, while its clock is stopped
		text("last_queue"),        // with released_at, shows that a queue has workers
		optionalInstant("released_at"),
		addedDuration("silence"),     // its station's limit, as it was at the claim
		optionalInstant("silent_at"), // when it reaches that limit, while it is running
		document[*domain.LogState]("log"),

		document[domain.Artifacts]("artifacts"),
		text("failure_code"),
		optionalInstant("retry_after"),
		document[*domain.Stop]("stop"),

		addedFlag("withheld"), // it is queued, and its queue is held
		addedFlag("excused"),  // a hold gave back what it cost

		flag("metered"), // it counts against a budget of runs
		count("steps"),
		field.Int64("input_tokens").Optional().Nillable(),
		field.Int64("cached_input_tokens").Optional().Nillable(),
		field.Int64("output_tokens").Optional().Nillable(),
		field.Int64("cost").GoType(domain.Money(0)).Optional().Nillable(),
		count("unpriced_steps"),
		addedCount("late_charges"), // changes of its usage long after its end
		// What model calls may use that are under way, or that never said what they used.
		field.Int64("reserved_tokens"),
		field.Int64("reserved_cost").GoType(domain.Money(0)),
		document[*domain.Usage]("earlier_usage"), // of those who held it before
		document[*domain.Spending]("spending"),   // lately, from which a factory's total is added up
		duration("worked"),
		optionalInstant("working_since"),

		instant("created_at"),
		optionalInstant("started_at"),
		optionalInstant("ended_at"),
	}
}

// Indexes of the Run.
func (Run) Indexes() []ent.Index {
	return []ent.Index{
		// The condition is spelled as PostgreSQL prints it, or the check for drift would not know it.
		index.Fields("card_id").Unique().StorageKey("one_live_run_per_card").
			Annotations(entsql.IndexWhere("((length(card_id) > 0) AND (ended_at IS NULL))")),
		index.Fields("card_id", "id"),
		index.Fields("order_id", "id"),
		index.Fields("starter_id").Annotations(whereSet("starter_id")),
		timeline("runs_of_factory", "factory"),
		index.Fields("ended_at").Annotations(entsql.IndexWhere("((length(order_id) = 0) AND (ended_at IS NOT NULL) AND (erased_at IS NULL))")),
		// A queue is read by created_at, so that no plan walks the primary key past every finished run.
		index.Fields("factory", "status", "queue", "created_at", "id"),
		index.Fields("factory", "last_queue", "released_at"),
		index.Fields("factory", "ended_at").Annotations(entsql.IndexWhere("ended_at IS NOT NULL")),
		index.Fields("late_charges").Annotations(entsql.IndexWhere("late_charges > 0")),
		index.Fields("lease_expires_at").Annotations(entsql.IndexWhere("lease_expires_at IS NOT NULL")),
		index.Fields("review_at").Annotations(entsql.IndexWhere("review_at IS NOT NULL")),
		index.Fields("silent_at").Annotations(entsql.IndexWhere("silent_at IS NOT NULL")),
		index.Fields("due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
	}
}
