// Package schema declares the tables.
//
// Rows name their factory by its name, which never changes. An optional text or reference
// is empty rather than NULL. A foreign key ties a row to its owner; pointers the other way
// are plain columns, so that a transaction can write each row once.
package schema

import (
	"time"

	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"entgo.io/ent/schema/mixin"
)

// key is an identifier. It sorts by bytes, whatever the database's locale.
func key(name string) ent.Field {
	return field.Text(name).Annotations(entsql.Annotation{Collation: "C"})
}

func text(name string) ent.Field { return field.Text(name) }

func enum[T ~string](name string) ent.Field { return field.Text(name).GoType(T("")) }

func count(name string) ent.Field { return field.Int(name) }

func flag(name string) ent.Field { return field.Bool(name) }

func duration(name string) ent.Field { return field.Int64(name).GoType(time.Duration(0)) }

func instant(name string) ent.Field { return field.Time(name) }

func optionalInstant(name string) ent.Field { return field.Time(name).Optional().Nillable() }

// document is a JSON column. It is not jsonb, which refuses \u0000 and rewrites numbers.
func document[T any](name string) ent.Field {
	var zero T
	return field.JSON(name, zero).Optional().SchemaType(map[string]string{dialect.Postgres: "json"})
}

// storedAs gives a field a column of another name.
func storedAs(column string, f ent.Field) ent.Field {
	f.Descriptor().StorageKey = column
	return f
}

// A column that a later migration adds needs a default, which SQLite cannot drop afterwards.

func addedKey(name string) ent.Field {
	return field.Text(name).Annotations(entsql.Annotation{Collation: "C"}).Default("")
}

func addedText(name string) ent.Field { return field.Text(name).Default("") }

func addedEnum[T ~string](name string) ent.Field { return field.Text(name).GoType(T("")).Default("") }

func addedCount(name string) ent.Field { return field.Int(name).Default(0) }

func addedDuration(name string) ent.Field {
	return field.Int64(name).GoType(time.Duration(0)).Default(0)
}

func addedFlag(name string) ent.Field { return field.Bool(name).Default(false) }

// whereSet leaves out of an index the rows whose column is empty. A query uses such an index
// only if it says store.NotEmpty of the column. The condition is spelled as PostgreSQL prints it.
func whereSet(column string) *entsql.IndexAnnotation {
	return entsql.IndexWhere("(length(" + column + ") > 0)")
}

// timeline is an index from which a list is read in order of time. It ends in created_at and id, after the columns given.
// Only a query that says store.NotEmpty of the first, or of id, can use it, so it draws no other query from a better index.
func timeline(name string, columns ...string) ent.Index {
	set := "id"
	if len(columns) > 0 {
		set = columns[0]
	}
	return index.Fields(append(columns, "created_at", "id")...).StorageKey(name).Annotations(whereSet(set))
}

// subject gives a row the end of its chain of signed events. The next event is then linked
// without reading the last, and a chain that has lost its end disagrees with its row.
type subject struct{ mixin.Schema }

func (subject) Fields() []ent.Field { return []ent.Field{count("chain_length"), text("chain_link")} }

// owner is the foreign key held in the column name+"_id".
func owner[T any](name string, table func(T)) ent.Edge {
	return edge.To(name, table).Field(name + "_id").Unique().Required()
}
