package keys

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/document"
)

// Type is what a key may hold.
type Type[T any] struct {
	// Read is also called for a value that is absent.
	Read    func(*document.Value) T
	Outline func(T) Node
	// Schema returns a new schema each time, which the caller may change.
	Schema func() *Schema
}

// The types of single values that need no parameters.
var (
	Prose = Text((*document.Value).Prose, Schema{Type: "string"})
	Label = Text(readLabel, Schema{Type: "string", MinLength: new(1), MaxLength: new(128)})
	Bool  = Scalar(func(v *document.Value) bool { return v.Bool(false) }, itself, Schema{Type: "boolean"})

	Duration       = durationFrom(time.Millisecond)
	DurationOrZero = durationFrom(0)
)

// Scalar is a single value. Normal gives the one spelling of its meaning, which is "" if it is not set.
func Scalar[T any, N string | bool | int | int64](read func(*document.Value) T, normal func(T) N, schema Schema) Type[T] {
	return Type[T]{Read: read, Outline: func(value T) Node { return setting(normal(value)) }, Schema: schema.CloneSchemas}
}

// Text is a [Scalar] that is its own spelling.
func Text[T ~string](read func(*document.Value) T, schema Schema) Type[T] {
	return Scalar(read, func(text T) string { return string(text) }, schema)
}

// Int is a whole number from least to most.
func Int[T int | int64](least, most T) Type[T] {
	read := func(v *document.Value) T { return T(v.Int64(0, int64(least), int64(most))) }
	return Scalar(read, itself, Schema{Type: "integer", Minimum: new(float64(least)), Maximum: new(float64(most))})
}

// Keyword is one of the valid words, which is shown in lower case.
func Keyword[T ~string](valid ...T) Type[T] {
	return keyword(valid, func(word T) string { return strings.ToLower(string(word)) })
}

// CapitalKeyword is a [Keyword] that is shown as the API spells it.
func CapitalKeyword[T ~string](valid ...T) Type[T] {
	return keyword(valid, func(word T) string { return string(word) })
}

func keyword[T ~string](valid []T, spell func(T) string) Type[T] {
	read := func(v *document.Value) T { return document.Keyword(v, "", valid...) }
	return Scalar(read, spell, Schema{Enum: each(valid, func(word T) any { return spell(word) })})
}

func durationFrom(least time.Duration) Type[time.Duration] {
	read := func(v *document.Value) time.Duration { return v.Duration(0, least, document.MaxDuration) }
	return Scalar(read, document.FormatDuration,
		Schema{Type: "string", Pattern: "^[0-9.]+ *[^0-9. ]", Examples: []any{"90s", "10m", "1h30m", "2d"}})
}

func readLabel(v *document.Value) string {
	text := v.Text()
	if v.Present() && !document.IsLabel(text) {
		v.Faultf(document.NotLabel)
	}
	return text
}

func itself[T any](value T) T { return value }

// Default gives an absent key a value. Without one, it has the zero value.
func (t Type[T]) Default(value T) Type[T] {
	return Type[T]{
		Read: func(v *document.Value) T {
			if !v.Present() {
				return value
			}
			return t.Read(v)
		},
		Outline: func(current T) Node {
			node := t.Outline(current)
			node.isDefault = node.text == t.Outline(value).text
			return node
		},
		Schema: func() *Schema { return t.Spelled(t.Outline(value).value).Schema() },
	}
}

// Spelled sets how the schema and the manual write the default, such as "24h" for 1d.
func (t Type[T]) Spelled(value any) Type[T] {
	return t.described(func(schema *Schema) {
		schema.Default, _ = json.Marshal(value) // A setting is text, a number, a boolean or a list of texts.
	})
}

func (t Type[T]) described(change func(*Schema)) Type[T] {
	return Type[T]{Read: t.Read, Outline: t.Outline, Schema: func() *Schema {
		schema := t.Schema()
		change(schema)
		return schema
	}}
}

// ReadBy returns the type with another reader, such as one that checks more than a schema can.
func (t Type[T]) ReadBy(read func(*document.Value) T) Type[T] {
	t.Read = read
	return t
}

// CheckedBy has a function look at each value before it is read.
func (t Type[T]) CheckedBy(check func(*document.Value)) Type[T] {
	return t.ReadBy(func(v *document.Value) T {
		check(v)
		return t.Read(v)
	})
}

// Then passes each value that is read to a function, such as one that sorts it.
func (t Type[T]) Then(finish func(T)) Type[T] {
	return t.ReadBy(func(v *document.Value) T {
		value := t.Read(v)
		finish(value)
		return value
	})
}

// Optional is nil where the key is absent, which differs from every value.
func Optional[T any](t Type[T]) Type[*T] {
	return Type[*T]{
		Read: func(v *document.Value) *T {
			if !v.Present() {
				return nil
			}
			return new(t.Read(v))
		},
		Outline: func(value *T) Node {
			if value == nil {
				return setting("")
			}
			node := t.Outline(*value)
			node.isDefault, node.isSection = false, false
			return node
		},
		Schema: t.Schema,
	}
}
