package keys

import (
	"slices"
	"sync"

	"github.com/andon/andon/internal/base/document"
)

// Object is a mapping with fixed keys that stands for something declared, such as an agent.
func Object[T any](table func(*T) Table) Type[*T] {
	return Type[*T]{
		Read: func(v *document.Value) *T {
			value := new(T)
			table(value).Read(v)
			return value
		},
		Outline: func(value *T) Node { return table(value).Outline() },
		Schema:  func() *Schema { return table(new(T)).Schema() },
	}
}

// Numerous is an [Object] that a file may hold by the thousand. Building a table costs more than
// reading with it, so this builds one, reads every mapping into the same value, and copies that out.
// The rows must keep nothing from one mapping to the next, and only one goroutine may read.
func Numerous[T any](table func(*T) Table) Type[*T] {
	var value, zero T
	rows := sync.OnceValue(func() Table { return table(&value) })
	names := sync.OnceValue(func() []string { return rows().Names() })
	return Object(table).ReadBy(func(v *document.Value) *T {
		value = zero
		rows().ReadFields(v, v.Fields(names()...))
		return new(value)
	})
}

// Section is a mapping with fixed keys that only groups them. Leaving it out gives each its default.
func Section[T any](table func(*T) Table) Type[T] {
	object := Object(table)
	return Type[T]{
		Read:    func(v *document.Value) T { return *object.Read(v) },
		Outline: func(value T) Node { return section(object.Outline(&value).children) },
		Schema:  object.Schema,
	}
}

// Map is a mapping whose keys the author chooses. They fit the schema names, which the item's reader must check.
func Map[T any](names func() *Schema, item Type[T]) Type[map[string]T] {
	return Type[map[string]T]{
		Read: func(v *document.Value) map[string]T {
			items := map[string]T{}
			for _, entry := range v.Entries() {
				items[entry.Key()] = item.Read(entry)
			}
			return items
		},
		Outline: func(items map[string]T) Node {
			var children []Node
			for name, value := range items {
				children = append(children, item.Outline(value).under(name))
			}
			return section(children)
		},
		Schema: func() *Schema {
			return &Schema{Types: []string{"object", "null"}, PropertyNames: names(), AdditionalProperties: item.Schema()}
		},
	}
}

// Entries is a [Map] of items that hold their own names, kept in the order written.
func Entries[T any](names func() *Schema, item Type[T], nameOf func(T) string) Type[[]T] {
	return Type[[]T]{
		Read: func(v *document.Value) []T { return each(v.Entries(), item.Read) },
		Outline: func(items []T) Node {
			return section(each(items, func(value T) Node { return item.Outline(value).under(nameOf(value)) }))
		},
		Schema: Map(names, item).Schema,
	}
}

// Sequence is a list of mappings, which differences tell apart by their places.
func Sequence[T any](item Type[T]) Type[[]T] {
	return Type[[]T]{
		Read: List(item).Read,
		Outline: func(items []T) Node {
			return Node{kind: sequenceKind, children: each(items, item.Outline), isDefault: len(items) == 0}
		},
		Schema: func() *Schema { return &Schema{Types: []string{"array", "null"}, Items: item.Schema()} },
	}
}

// List is single values, in an order that matters. One alone counts as a list of one.
func List[T any](item Type[T]) Type[[]T] {
	return Type[[]T]{
		Read:    func(v *document.Value) []T { return each(v.Items(), item.Read) },
		Outline: func(items []T) Node { return list(item.texts(items)) },
		Schema: func() *Schema {
			return &Schema{AnyOf: []*Schema{item.Schema(), {Type: "array", Items: item.Schema()}}}
		},
	}
}

// Distinct is a [List] in which saying a thing twice is the same as saying it once.
func Distinct[T comparable](item Type[T]) Type[[]T] {
	return List(item).ReadBy(func(v *document.Value) []T {
		var items []T
		seen := map[T]bool{}
		for _, written := range v.Items() {
			if value := item.Read(written); !written.Faulty() && !seen[value] {
				seen[value] = true
				items = append(items, value)
			}
		}
		return items
	})
}

// Set is a [Distinct] list whose order means nothing.
func Set[T comparable](item Type[T]) Type[[]T] {
	set := Distinct(item)
	set.Outline = func(items []T) Node { return list(slices.Sorted(slices.Values(item.texts(items)))) }
	return set
}

func (t Type[T]) texts(items []T) []string {
	return each(items, func(value T) string { return t.Outline(value).text })
}

// NonEmpty makes it a fault, with this message, to write a [List] or a [Map] with nothing in it.
func (t Type[T]) NonEmpty(message string) Type[T] {
	return t.ReadBy(func(v *document.Value) T {
		value := t.Read(v)
		if v.IsList() && len(v.Items()) == 0 || v.IsMapping() && len(v.Entries()) == 0 {
			v.Faultf("%s", message)
		}
		return value
	}).described(func(schema *Schema) {
		if schema.AnyOf != nil {
			schema.AnyOf[1].MinItems = new(1)
		} else {
			schema.Type, schema.Types, schema.MinProperties = "object", nil, new(1)
		}
	})
}
