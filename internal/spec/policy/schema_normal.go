package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/andon/andon/internal/base/document"
)

// jsonValue is decoded JSON, as the schema compiler takes it.
type jsonValue = any

// The keywords of JSON Schema, drafts 4 to 2020-12, by what they hold.
const (
	schemaKeywords = "items additionalProperties allOf anyOf oneOf not if then else prefixItems additionalItems contains " +
		"propertyNames unevaluatedItems unevaluatedProperties contentSchema"
	namedSchemaKeywords = "properties patternProperties dependentSchemas $defs definitions"
	dataKeywords        = "type required enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf " +
		"minLength maxLength pattern format minItems maxItems uniqueItems minContains maxContains minProperties maxProperties " +
		"dependentRequired dependencies title description default examples deprecated readOnly writeOnly contentEncoding " +
		"contentMediaType $schema $id id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $comment"
)

// normalSchema spells a schema in one way. JSON Schema itself ignores a keyword that is
// misspelled or in the wrong case, which would quietly let any arguments through. So here
// keywords match in any case, and only those that start with "x-" may be unknown.
func normalSchema(v *document.Value) jsonValue {
	if !v.IsMapping() {
		if v.IsList() || !strings.EqualFold(v.Text(), "true") && !strings.EqualFold(v.Text(), "false") {
			v.Faultf("must be a JSON Schema, such as {type: string}")
		}
		return v.Bool(false)
	}
	keywords := strings.Fields(dataKeywords + " " + namedSchemaKeywords + " " + schemaKeywords)
	isExtension := func(key string) bool { return strings.HasPrefix(key, "x-") }
	schema := map[string]jsonValue{}
	for _, value := range v.FieldsIgnoring(isExtension, keywords...).Written() {
		schema[value.Key()] = normalKeyword(value)
	}
	return schema
}

func normalKeyword(v *document.Value) jsonValue {
	switch keyword := v.Key(); {
	case keyword == "type" && !v.IsList():
		return normalType(v)
	case keyword == "type":
		return sorted(mapped(v.Elements(), normalType))
	case (keyword == "required" || keyword == "enum") && v.IsList():
		return sorted(mapped(v.Elements(), normalData))
	case slices.Contains(strings.Fields(namedSchemaKeywords), keyword):
		schemas := map[string]jsonValue{}
		for _, entry := range v.Entries() {
			schemas[entry.Key()] = normalSchema(entry)
		}
		return schemas
	case !slices.Contains(strings.Fields(schemaKeywords), keyword):
		return normalData(v)
	case v.IsList():
		return mapped(v.Elements(), normalSchema)
	default:
		return normalSchema(v)
	}
}

func normalType(v *document.Value) jsonValue {
	return document.Keyword(v, "null", "object", "array", "string", "number", "integer", "boolean", "null")
}

// normalData gives equal numbers one spelling.
func normalData(v *document.Value) jsonValue {
	switch {
	case v.IsList():
		return mapped(v.Elements(), normalData)
	case v.IsMapping():
		object := map[string]jsonValue{}
		for _, entry := range v.Entries() {
			object[entry.Key()] = normalData(entry)
		}
		return object
	case v.IsNull():
		return nil
	}
	raw := v.JSON()
	if bytes.HasPrefix(raw, []byte(`"`)) {
		return v.Text()
	}
	if number, err := decimal.NewFromString(string(raw)); err == nil {
		return json.Number(number.String())
	}
	return v.Bool(false)
}

func mapped(items []*document.Value, normal func(*document.Value) jsonValue) []jsonValue {
	values := make([]jsonValue, len(items))
	for i, item := range items {
		values[i] = normal(item)
	}
	return values
}

func sorted(values []jsonValue) []jsonValue {
	slices.SortFunc(values, func(a, b jsonValue) int { return cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)) })
	return values
}
