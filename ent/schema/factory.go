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
		flag("paused"), // for either of the next two reasons
		addedFlag("paused_itself"),
		addedFlag("paused_with_all"),
		document[domain.Holds]("holds"), // here, since every change to a card reads this row anyway
		document[*domain.CapHold]("cap_hold"),
		addedCount("switches"),            // counts the changes that its live work catches up with afterwards
		optionalInstant("catch_up_at"),    // until it has, when to presume that job lost
		optionalInstant("followed_until"), // until then its receipts enter the feed
		instant("scan_due_at"),
		instant("created_at"),
	}
}

// Indexes of the Factory.
func (Factory) Indexes() []ent.Index {
	return []ent.Index{index.Fields("name").Unique()}
}

// FactoryTotal is what a factory with a budget has used. It has the factory's ID, and is not kept up without a budget.
type FactoryTotal struct{ ent.Schema }

// Fields of the FactoryTotal.
func (FactoryTotal) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		document[*domain.Spending]("spending"),
		optionalInstant("review_at"), // when the factory's hold must begin or end
	}
}

// AllPause is one pause of every factory. At most one has not ended.
type AllPause struct{ ent.Schema }

// Fields of the AllPause.
func (AllPause) Fields() []ent.Field {
	return []ent.Field{key("id"), text("author"), instant("created_at"), optionalInstant("ended_at")}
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
