package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// ModelCall is one input prepared for one model, and what came of it. It is stored before the call is made.
type ModelCall struct{ ent.Schema }

// Fields of the ModelCall.
func (ModelCall) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		key("run_id"),
		key("attempt_id"), // the attempt that a guardian judges
		key("decision_id"),
		enum[domain.Tier]("tier"),
		text("model"),
		flag("repair"),

		text("prompt"),
		count("prompt_version"),
		count("instruction_version"),
		document[[]domain.NoteRef]("notes"),
		text("input_hash"),
		count("estimated_tokens"),
		count("max_input_tokens"),
		document[[]string]("cuts"),

		enum[domain.CallResult]("result"), // empty until the call ends
		text("detail"),
		text("response_id"),
		document[json.RawMessage]("settings"),
		document[*domain.Usage]("usage"),
		duration("latency"),

		// These stay empty unless the operator asks for readable evidence.
		text("input"),
		text("reply"),
		text("reasoning"),

		instant("created_at"),
	}
}

// Edges of the ModelCall.
func (ModelCall) Edges() []ent.Edge { return []ent.Edge{owner("run", Run.Type)} }

// Indexes of the ModelCall.
func (ModelCall) Indexes() []ent.Index { return []ent.Index{index.Fields("run_id", "id")} }
