// Package keys declares the keys of a factory file. One row of a [Table] says all there is to say
// about a key: how it is read, its default, its part in digests and differences, its JSON Schema,
// and its line in the manual.
//
//	func (s *Scan) keys() keys.Table {
//		return keys.Table{
//			keys.Field("refusals", &s.Refusals, keys.Int(1, 100).Default(3), "How many refusals raise an alert."),
//		}
//	}
//
// A table is bound to one value, as a set of flags is, and is built when it is needed. Mark a new
// row with [Row.OmitDefault], or it changes the digests that are stored.
package keys

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/andon/andon/internal/base/document"
)

// Schema is a JSON Schema.
type Schema = jsonschema.Schema

// Table is a mapping with fixed keys. Its rows are read, and listed in messages, in their order.
type Table []Row

// Row is a key or, if it has no name, a rule about several. Any of its functions may be nil.
type Row struct {
	Name string
	// Read records the row's faults in the document, and stores its value.
	Read func(mapping *document.Value, fields document.Fields)
	// Outline returns what the row adds to the mapping's meaning.
	Outline func() []Node
	// Describe adds the row to the mapping's schema.
	Describe func(mapping *Schema)
}

// Field is a key whose value is kept in a field. Its doc is Markdown, for the manual and for editors.
func Field[T any](name string, field *T, t Type[T], doc string) Row {
	return Key(name, *field, func(value T) { *field = value }, t, doc)
}

// Key is [Field] for a value that has no field of its own.
func Key[T any](name string, current T, set func(T), t Type[T], doc string) Row {
	return Row{
		Name:    name,
		Read:    func(_ *document.Value, fields document.Fields) { set(t.Read(fields.Get(name))) },
		Outline: func() []Node { return []Node{t.Outline(current).under(name)} },
		Describe: func(mapping *Schema) {
			mapping.Properties[name] = t.Schema()
			mapping.Properties[name].Description = doc
			mapping.PropertyOrder = append(mapping.PropertyOrder, name)
		},
	}
}

// Required makes it a fault to leave the key out.
func (r Row) Required() Row {
	read, describe := r.Read, r.Describe
	r.Read = func(mapping *document.Value, fields document.Fields) {
		fields.Require(r.Name)
		read(mapping, fields)
	}
	r.Describe = func(mapping *Schema) {
		describe(mapping)
		mapping.Required = append(mapping.Required, r.Name)
	}
	return r
}

// OmitDefault keeps the key out of the outline while it has its default, so that a file
// which does not use the key has the digest that it would have if there were no such key.
func (r Row) OmitDefault() Row {
	outline := r.Outline
	r.Outline = func() []Node { return slices.DeleteFunc(outline(), func(n Node) bool { return n.isDefault }) }
	return r
}

// OneOf is the rule that exactly one of some keys is set. It calls chosen with that key, or with "" after a fault.
func OneOf(names []string, chosen func(name string, fields document.Fields)) Row {
	return Row{
		Read:     func(_ *document.Value, fields document.Fields) { chosen(fields.OneOf(names...), fields) },
		Describe: func(mapping *Schema) { mapping.OneOf = Requiring(names...) },
	}
}

// Requiring returns, for each key, the schema of a mapping that has it.
func Requiring(names ...string) []*Schema {
	return each(names, func(name string) *Schema { return &Schema{Required: []string{name}} })
}

// Order adds to the meaning the order of distinct names whose presence other rows already record.
// It is a difference only where names on both sides have changed places.
func Order(label string, names func() []string) Row {
	return Row{Outline: func() []Node { return []Node{order(names()).under(label)} }}
}

// Names lists the table's keys.
func (t Table) Names() []string {
	return slices.DeleteFunc(each(t, func(row Row) string { return row.Name }), func(name string) bool { return name == "" })
}

// Read reads a mapping into the value that the table is bound to. An absent one gives the defaults.
func (t Table) Read(mapping *document.Value) { t.ReadFields(mapping, mapping.Fields(t.Names()...)) }

// ReadFields is [Table.Read] for a mapping whose keys the caller has checked.
func (t Table) ReadFields(mapping *document.Value, fields document.Fields) {
	for _, row := range t {
		if row.Read != nil {
			row.Read(mapping, fields)
		}
	}
}

// Outline returns the meaning of the value that the table is bound to.
func (t Table) Outline() Node {
	children := make([]Node, 0, len(t))
	for _, row := range t {
		if row.Outline != nil {
			children = append(children, row.Outline()...)
		}
	}
	return group(children)
}

// Schema describes the mapping, which may be null unless it needs some key.
func (t Table) Schema() *Schema {
	schema := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: &Schema{Not: &Schema{}}}
	for _, row := range t {
		if row.Describe != nil {
			row.Describe(schema)
		}
	}
	if schema.Required == nil && schema.OneOf == nil {
		schema.Type, schema.Types = "", []string{"object", "null"}
	}
	return schema
}

func each[T, U any](items []T, convert func(T) U) []U {
	results := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		results = append(results, convert(item))
	}
	return results
}
