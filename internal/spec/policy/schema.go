package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	xlanguage "golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/andon/andon/internal/base/document"
)

// schemaAddress is what a schema's references to itself are resolved against.
const schemaAddress = "andon:///arguments"

// maxViolations is how many of the ways in which arguments break a schema are spelled out.
const maxViolations = 3

// Schema is a compiled JSON Schema.
type Schema struct {
	// JSON is the schema in its normal form.
	JSON      json.RawMessage
	Validator *jsonschema.Schema
}

// String returns the normal form, or "" for a nil schema.
func (s *Schema) String() string {
	if s == nil {
		return ""
	}
	return string(s.JSON)
}

// readSchema returns nil if the value is absent or faulty.
func readSchema(v *document.Value) *Schema {
	var normal jsonValue
	if !v.Present() || !v.Clean(func() { normal = normalSchema(v) }) {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // With no schemes, it loads nothing.
	var schema Schema
	err := compiler.AddResource(schemaAddress, normal)
	if err == nil {
		schema.Validator, err = compiler.Compile(schemaAddress)
	}
	if err == nil {
		schema.JSON, err = marshalPlainly(normal)
	}
	if err != nil {
		reportSchemaError(v, err)
		return nil
	}
	return &schema
}

// check says how arguments break the schema. A nil schema fits any.
func (s *Schema) check(arguments jsonValue) error {
	if s == nil {
		return nil
	}
	err := s.Validator.Validate(arguments)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	// The validator meets properties in no fixed order, and a ruling must not vary.
	all := violations(invalid, message.NewPrinter(xlanguage.English))
	slices.Sort(all)
	all = slices.Compact(all)
	if len(all) > maxViolations {
		all = append(all[:maxViolations], fmt.Sprintf("and %d more", len(all)-maxViolations))
	}
	return fmt.Errorf("the arguments do not fit the action's schema: %s", strings.Join(all, "; "))
}

func violations(err *jsonschema.ValidationError, printer *message.Printer) []string {
	if len(err.Causes) == 0 {
		if extra, ok := err.ErrorKind.(*kind.AdditionalProperties); ok {
			slices.Sort(extra.Properties)
		}
		where := strings.Join(append([]string{"arguments"}, err.InstanceLocation...), ".")
		return []string{excerpt(where) + ": " + excerpt(err.ErrorKind.LocalizedString(printer))}
	}
	var all []string
	for _, cause := range err.Causes {
		all = append(all, violations(cause, printer)...)
	}
	return all
}

// marshalPlainly sorts keys, and leaves "<" and "&" as a person wrote them.
func marshalPlainly(value jsonValue) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func reportSchemaError(v *document.Value, err error) {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		v.Faultf(`refers to %.80q, but a schema cannot load a file or a URL; put what it needs under "$defs"`, strings.TrimPrefix(load.URL, "andon:///"))
		return
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			reportCauses(v, cause)
			return
		}
	}
	v.Faultf("not a valid JSON Schema: %.200s", strings.ReplaceAll(err.Error(), schemaAddress, ""))
}

// reportCauses places each way in which a schema breaks the rules for schemas.
func reportCauses(schema *document.Value, err *jsonschema.ValidationError) {
	causes := err.Causes
	if _, alternatives := err.ErrorKind.(*kind.AnyOf); alternatives && len(causes) > 0 {
		causes = causes[:1]
	}
	for _, cause := range causes {
		reportCauses(schema, cause)
	}
	if len(causes) == 0 {
		problem := err.ErrorKind.LocalizedString(message.NewPrinter(xlanguage.English))
		locate(schema, err.InstanceLocation).Faultf("not valid in a JSON Schema: %.200s", problem)
	}
}

// locate follows a JSON pointer as far as it leads.
func locate(v *document.Value, pointer []string) *document.Value {
	for _, step := range pointer {
		v = v.Child(step)
	}
	return v
}
