package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/packed"
)

// Event is one signed link in a subject's chain. It is never rewritten.
type Event struct{ ent.Schema }

// Fields of the Event.
func (Event) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		key("subject"),
		count("seq"),
		text("type"),
		field.Text("jws").GoType(packed.JWS("")),
		instant("created_at"),
	}
}

// Indexes of the Event.
func (Event) Indexes() []ent.Index {
	return []ent.Index{index.Fields("subject", "seq").Unique()}
}

// PublicKey verifies events. Its private half never enters the database.
type PublicKey struct{ ent.Schema }

// Fields of the PublicKey.
func (PublicKey) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		field.Bytes("ed25519"),
		instant("created_at"),
	}
}
