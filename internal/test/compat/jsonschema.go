package compat

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var errNotJSON = errors.New("the snapshot is not JSON")

// JSONSchema reads the schema of a file that users write.
func JSONSchema(source []byte) (Surface, error) {
	doc, err := readDescription(source)
	if err == nil {
		doc.input("file", doc.root)
	}
	return doc.Surface, err
}

// MCPTools reads a list of tools, as the protocol gives it.
func MCPTools(source []byte) (Surface, error) {
	doc, err := readDescription(source)
	for _, tool := range doc.root.Array() {
		doc.input(tool.Get("name").String(), tool.Get("inputSchema"))
	}
	return doc.Surface, err
}

// description is a JSON document with schemas in it, none of which refers to itself.
type description struct {
	Surface
	root gjson.Result
}

func readDescription(source []byte) (description, error) {
	if !gjson.ValidBytes(source) {
		return description{}, errNotJSON
	}
	return description{Surface{}, gjson.ParseBytes(source)}, nil
}

func (d description) resolve(node gjson.Result) gjson.Result {
	for ref := node.Get(`\$ref`); ref.Exists(); ref = node.Get(`\$ref`) {
		node = d.root.Get(strings.ReplaceAll(strings.TrimPrefix(ref.String(), "#/"), "/", "."))
	}
	return node
}

// forms lists the alternatives of a schema that is only a choice among them, or else the schema.
func (d description) forms(schema gjson.Result) (forms []gjson.Result) {
	schema = d.resolve(schema)
	if schema.Get("type").Exists() || len(choices(schema)) == 0 {
		return []gjson.Result{schema}
	}
	for _, choice := range choices(schema) {
		forms = append(forms, d.forms(choice)...)
	}
	return forms
}

func choices(schema gjson.Result) []gjson.Result {
	return slices.Concat(schema.Get("anyOf").Array(), schema.Get("oneOf").Array())
}

// typesOf lists the JSON types that a schema lets through.
func typesOf(schema gjson.Result) (names []string) {
	for _, name := range schema.Get("type").Array() {
		names = append(names, name.String())
	}
	if len(names) == 0 {
		return []string{"null", "boolean", "integer", "number", "string", "array", "object"}
	}
	return names
}

// parts visits the schemas of what is inside a value.
func parts(path string, schema gjson.Result, visit func(path string, schema gjson.Result)) {
	for name, property := range schema.Get("properties").Map() {
		visit(path+"."+name, property)
	}
	for keyword, suffix := range map[string]string{"items": "[]", "additionalProperties": ".*", "propertyNames": ".(key)"} {
		if part := schema.Get(keyword); part.IsObject() {
			visit(path+suffix, part)
		}
	}
}

// input adds a value that callers send. It may come to accept more.
func (d description) input(path string, schema gjson.Result) {
	d.offer(path)
	if fallback := schema.Get("default|@ugly"); fallback.Exists() {
		d.offer(path, "defaults to", fallback.Raw)
	}
	for _, form := range d.forms(schema) {
		for _, name := range typesOf(form) {
			if d.offer(path, "accepts", name); name == "number" {
				d.offer(path, "accepts integer")
			}
		}
		for _, value := range slices.Concat(form.Get("enum").Array(), form.Get("const").Array()) {
			d.offer(path, "accepts", value.Raw)
			d.demand(path, "a listed value")
		}
		for _, choice := range choices(form) {
			d.offer(path, "accepts the form", choice.Get("@ugly").Raw)
			d.demand(path, "a listed form")
		}
		d.constraints(path, form)
		parts(path, form, d.input)
	}
}

func (d description) constraints(path string, schema gjson.Result) {
	for keyword, value := range schema.Map() {
		switch {
		case keyword == "required":
			for _, name := range value.Array() {
				d.demand(path, name.String())
			}
		case strings.HasPrefix(keyword, "min"):
			d.demand(path, keyword+" "+atLeast+value.Raw)
		case strings.HasPrefix(keyword, "max"):
			d.demand(path, keyword+" "+atMost+value.Raw)
		case keyword == "additionalProperties" && value.Type == gjson.False:
			d.demand(path, "known keys")
		case slices.Contains([]string{"pattern", "format", "uniqueItems", "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "allOf", "not", "if", "then", "else"}, keyword):
			d.demand(path, keyword+" "+value.Get("@ugly").Raw)
		}
	}
}

// output adds a value that callers read. It may gain fields and enum values.
func (d description) output(path string, schema gjson.Result) {
	d.offer(path)
	var types []string
	for _, form := range d.forms(schema) {
		values := form.Get("enum").Array()
		for _, value := range values {
			d.offer(path, "can be", value.Raw)
			types = append(types, strings.ToLower(value.Type.String()))
		}
		if len(values) == 0 {
			types = append(types, typesOf(form)...)
		}
		for _, name := range form.Get("required").Array() {
			d.offer(path, "always has", name.String())
		}
		if format := form.Get("format"); format.Exists() {
			d.offer(path, "has the format", format.String())
		}
		parts(path, form, d.output)
	}
	if !slices.Contains(types, "null") {
		d.offer(path, "is never null")
	}
	slices.Sort(types)
	d.offer(path, "is", strings.Join(slices.DeleteFunc(slices.Compact(types), func(name string) bool { return name == "null" }), " or "))
}
