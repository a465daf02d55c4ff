package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// Factory is the changing part of a factory. Its definition is in its versions.
type Factory struct{ ent.Schema }

// Mixin of the Factory.
func (Factory) Mixin() []ent.Mixin { return []ent.Mixin{subject{}} }

// Fields of the Factory.
func (Factory) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("name"),
		count("version"),
		key("version_id"),
		flag("paused"),
		document[domain.Holds]("holds"), // here, since every change to a card reads this row anyway
		instant("scan_due_at"),
		instant("created_at"),
	}
}

// Indexes of the Factory.
func (Factory) Indexes() []ent.Index {
	return []ent.Index{index.Fields("name").Unique()}
}

// FactoryVersion is one immutable version of a definition.
type FactoryVersion struct{ ent.Schema }

// Fields of the FactoryVersion.
func (FactoryVersion) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		count("version"),
		text("definition"),
		document[map[string]int]("instruction_versions"), // by agent
		text("author"),
		instant("created_at"),
	}
}

// Indexes of the FactoryVersion.
func (FactoryVersion) Indexes() []ent.Index {
	return []ent.Index{index.Fields("factory", "version").Unique()}
}

// Note is one immutable version of a memory note.
type Note struct{ ent.Schema }

// Fields of the Note.
func (Note) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("factory"),
		text("name"),
		count("version"),
		text("text"),
		text("author"),
		instant("created_at"),
	}
}

// Indexes of the Note.
func (Note) Indexes() []ent.Index {
	return []ent.Index{index.Fields("factory", "name", "version").Unique()}
}
