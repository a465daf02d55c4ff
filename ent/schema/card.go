package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// Piece is what a root card and its descendants share. It has its root card's ID.
type Piece struct{ ent.Schema }

// Mixin of the Piece.
func (Piece) Mixin() []ent.Mixin { return []ent.Mixin{subject{}} }

// Fields of the Piece.
func (Piece) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("item_id"),
		document[map[string]int]("entries"), // by "factory:workflow/station"
		document[[]string]("called"),        // intakes
		document[[]string]("left"),          // workflows that a supervisor moved it out of
		count("refusals"),                   // since its last alert was settled

		// These four are the ladder's. The package work neither reads nor writes them.
		document[map[string]int]("workflow_asks"),
		count("factory_asks"),
		storedAs("claim", document[*domain.Supervision]("supervision")),
		flag("supervised"), // it has had a decision

		flag("gated"),   // a run of it has had a policy, and so could have claimed a permit
		flag("held"),    // its order or factory is paused
		flag("covered"), // an accepted item stands in for it
		flag("ended"),
	}
}

// Edges of the Piece.
func (Piece) Edges() []ent.Edge { return []ent.Edge{owner("order", WorkOrder.Type)} }

// Indexes of the Piece.
func (Piece) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("item_id").Unique(),
		index.Fields("order_id", "ended", "id"),
		index.Fields("factory", "refusals").Annotations(entsql.IndexWhere("(NOT ended)")),
	}
}

// Card is work that stands at one station.
type Card struct{ ent.Schema }

// Fields of the Card.
func (Card) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("order_id"),
		key("piece_id"),
		key("parent_id"),
		text("title"),
		document[json.RawMessage]("input"),
		field.Int("version").Default(0), // counts the edits of its title and input
		document[domain.Artifacts]("artifacts"),
		text("workflow"),
		text("station"),
		enum[domain.CardStatus]("status"),
		text("status_reason"),
		key("run_id"), // its live run
		text("guidance"),
		enum[domain.Awaited]("awaits"),
		optionalInstant("due_at"),
		duration("time_left"), // until due_at, while its clock is stopped
		document[*domain.Cause]("cause"),
		key("cause_id"),
		document[*domain.Failure]("last_failure"),
		flag("admitted"), // false only where its item's intake refused it
		count("retries_used"),
		flag("fallback_used"),
		flag("on_fallback"),

		addedFlag("diverted"), // it is on its fallback only for as long as its own queue is held
		document[*domain.Setback]("setback"),
		addedKey("likeness"),          // of its setback's failures
		addedCount("holds_caught_in"), // at this station, like the next
		addedCount("probes_failed"),

		count("moves"),                          // entries, restarts and ends of a cause
		document[[]string]("trail"),             // the way that it came, without loops
		document[map[string]string]("children"), // of this entry's call, by intake
		document[[]domain.Signal]("signals"),
		document[[]domain.HandoffRefusal]("refusals"),
		key("continued_as_id"),
		document[*domain.Commits]("commits"), // of its piece, on a root card
		flag("deleted"),
		instant("created_at"),
		instant("updated_at"),
		optionalInstant("finished_at"), // on a root card that is done
	}
}

// Edges of the Card.
func (Card) Edges() []ent.Edge { return []ent.Edge{owner("piece", Piece.Type)} }

// Indexes of the Card.
func (Card) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("piece_id"),
		index.Fields("order_id", "id"),
		index.Fields("factory", "status", "id"),
		timeline("cards_of_factory", "factory"),
		index.Fields("factory", "finished_at").Annotations(entsql.IndexWhere("finished_at IS NOT NULL")),
		index.Fields("awaits", "due_at"),
		index.Fields("likeness", "updated_at").Annotations(whereSet("likeness")),
	}
}
