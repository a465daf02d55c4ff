package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/policy"
)

// Attempt is one outcome that an agent submitted, with the gate's answer.
type Attempt struct{ ent.Schema }

// Fields of the Attempt.
func (Attempt) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("run_id"),
		count("run_epoch"),
		key("observation_id"),

		enum[domain.AttemptOutcome]("outcome"),
		text("message"), // or a proposal's rationale
		document[*domain.Proposal]("proposal"),

		enum[domain.Ruling]("ruling"),
		text("ruling_reason"),
		enum[policy.Effect]("effect"),
		text("guardian"), // the agent that was asked
		enum[domain.Judgment]("judgment"),
		text("judgment_reason"),
		text("waived"), // what would have happened under enforcement

		enum[domain.Verdict]("verdict"),
		text("reason"),
		key("permit_id"),
		addedKey("repeats_id"), // the earlier permit whose action it would carry out again
		document[*domain.Stop]("stop"),
		instant("created_at"),
	}
}

// Edges of the Attempt.
func (Attempt) Edges() []ent.Edge { return []ent.Edge{owner("run", Run.Type)} }

// Indexes of the Attempt.
func (Attempt) Indexes() []ent.Index {
	return []ent.Index{index.Fields("run_id", "id"), index.Fields("factory", "id")}
}

// Observation is what an agent saw.
type Observation struct{ ent.Schema }

// Fields of the Observation.
func (Observation) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("run_id"),
		document[json.RawMessage]("content"),
		text("digest"),
		instant("created_at"),
	}
}

// Edges of the Observation.
func (Observation) Edges() []ent.Edge { return []ent.Edge{owner("run", Run.Type)} }

// Indexes of the Observation.
func (Observation) Indexes() []ent.Index { return []ent.Index{index.Fields("run_id")} }

// Permit lets one exact action be carried out once, and then keeps what came of it.
type Permit struct{ ent.Schema }

// Fields of the Permit.
func (Permit) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("piece_id"),
		key("run_id"),
		key("attempt_id"),
		addedText("action"), // its name, as in its attempt's proposal
		text("action_digest"),
		enum[policy.Effect]("effect"),
		text("service"),
		text("once_digest"),
		text("approved_by"),
		addedEnum[domain.PromptAnswer]("prompt_answer"),
		addedKey("grant_id"), // the standing grant that gave it
		addedFlag("charged"), // it adds to a total

		// It is void once any of these differs from its run's.
		count("run_epoch"),
		key("observation_id"),
		text("policy_digest"),
		instant("expires_at"),

		enum[domain.PermitStatus]("status"),
		optionalInstant("claimed_at"),
		count("claim_number"), // its run's, then
		key("claimant_id"),
		addedKey("claimant_name"), // its token's, by which an agent is known across runs and tokens
		text("claimant_hash"),     // of the credential, which may always send the receipt
		flag("holds_once"),
		addedFlag("holds_action"), // it has no definite outcome, and its run has no card

		enum[domain.ReceiptStatus]("executor_says"), // or a person, in its place
		enum[domain.ReceiptStatus]("service_says"),
		enum[domain.ReceiptStatus]("outcome"), // empty until it is definite
		flag("unresolved"),
		flag("disputed"),
		addedFlag("unreported"),   // an outside effect that may have happened, though its agent has not said that it did
		addedKey("statement_id"),  // a person's latest receipt
		optionalInstant("due_at"), // for an unresolved one to be resolved
		instant("created_at"),
	}
}

// Edges of the Permit.
func (Permit) Edges() []ent.Edge { return []ent.Edge{owner("run", Run.Type)} }

// Indexes of the Permit.
func (Permit) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("factory", "once_digest").Unique().StorageKey("one_claim_per_once_key").Annotations(entsql.IndexWhere("holds_once")),
		index.Fields("factory", "claimant_name", "action_digest").Unique().StorageKey("one_unresolved_claim_per_action").
			Annotations(entsql.IndexWhere("holds_action")),
		index.Fields("action_digest", "factory").Annotations(entsql.IndexWhere("unreported")),
		// Most permits have no once key, piece or service, and need no entry under them.
		index.Fields("once_digest").Annotations(whereSet("once_digest")),
		index.Fields("piece_id", "action_digest").Annotations(whereSet("piece_id")),
		index.Fields("service", "service_says", "id").Annotations(whereSet("service")),
		index.Fields("order_id", "grant_id").Annotations(whereSet("grant_id")),
		index.Fields("run_id", "action_digest"),
		timeline("permits_in_time"),
		timeline("permits_of_factory", "factory"),
		timeline("permits_of_action", "action"),
		timeline("permits_of_effect", "effect"),
		timeline("permits_of_outcome", "outcome"),
		index.Fields("piece_id", "run_id").Annotations(entsql.IndexWhere("unresolved")),
		index.Fields("due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
	}
}

// Receipt is one statement of what came of a claimed permit.
type Receipt struct{ ent.Schema }

// Fields of the Receipt.
func (Receipt) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("permit_id"),
		enum[domain.ReceiptSource]("source"),
		enum[domain.ReceiptStatus]("status"),
		text("author"),
		document[json.RawMessage]("result"), // the executor's
		text("reference"),                   // the service's
		text("note"),                        // the person's
		flag("contradicts"),
		instant("created_at"),
	}
}

// Edges of the Receipt.
func (Receipt) Edges() []ent.Edge { return []ent.Edge{owner("permit", Permit.Type)} }

// Indexes of the Receipt.
func (Receipt) Indexes() []ent.Index { return []ent.Index{index.Fields("permit_id", "id")} }
