package prompt

import (
	"encoding/json"
	"maps"
	"slices"
)

// Schema is JSON Schema, in the subset that every provider's strict mode takes: each field is
// required, an optional one is nullable, and there are no bounds.
type Schema struct {
	Type                 string            `json:"type,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	AnyOf                []Schema          `json:"anyOf,omitempty"`
	Items                *Schema           `json:"items,omitempty"`
	Properties           map[string]Schema `json:"properties,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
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

// Object has exactly these fields.
func Object(fields map[string]Schema) Schema {
	return Schema{Type: "object", Properties: fields, Required: slices.Sorted(maps.Keys(fields)), AdditionalProperties: new(false)}
}

// JSON returns the schema as it is sent.
func (s Schema) JSON() json.RawMessage { return json.RawMessage(encode(s)) }
