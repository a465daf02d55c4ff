package prompt

import (
	"encoding/json"
	"slices"
	"strings"
)

// Schema is JSON Schema, in the subset that every provider's strict mode takes: each field is
// required, an optional one is nullable, and there are no bounds.
type Schema struct {
	Type                 string   `json:"type,omitempty"`
	Enum                 []string `json:"enum,omitempty"`
	AnyOf                []Schema `json:"anyOf,omitempty"`
	Items                *Schema  `json:"items,omitempty"`
	Properties           Fields   `json:"properties,omitempty"`
	Required             []string `json:"required,omitempty"`
	AdditionalProperties *bool    `json:"additionalProperties,omitempty"`
}

// maxChoices keeps a schema under providers' caps on enums. The choices are in the brief too.
const maxChoices = 200

// Text is any string or, given a few choices, one of those.
func Text(choices ...string) Schema {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	if len(choices) > maxChoices {
		choices = nil
	}
	return Schema{Type: "string", Enum: choices}
}

// Nullable also allows null.
func Nullable(schema Schema) Schema { return Schema{AnyOf: []Schema{schema, {Type: "null"}}} }

// List is an array.
func List(of Schema) Schema { return Schema{Type: "array", Items: &of} }

// Field is one property of an object.
type Field struct {
	name   string
	schema Schema
}

// As makes the schema that of a field with this name.
func (s Schema) As(name string) Field { return Field{name, s} }

// Fields keep their order, since a server that enforces the schema has its model write them in that order.
type Fields []Field

// MarshalJSON implements [json.Marshaler].
func (fields Fields) MarshalJSON() ([]byte, error) {
	members := make([]string, len(fields))
	for i, field := range fields {
		members[i] = encode(field.name) + ":" + encode(field.schema)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Object has exactly these fields. List them as the prompt does.
func Object(fields ...Field) Schema {
	object := Schema{Type: "object", Properties: fields, AdditionalProperties: new(false)}
	for _, field := range fields {
		object.Required = append(object.Required, field.name)
	}
	return object
}

// JSON returns the schema as it is sent.
func (s Schema) JSON() json.RawMessage { return json.RawMessage(encode(s)) }
