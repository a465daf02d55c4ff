package server_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/graph"
	. "github.com/andon/andon/internal/test/servertest"
)

// schema writes well-formed operations for whatever the API has.
type schema struct {
	*ast.Schema
	// literals holds arguments by "field.argument" or by "argument". Any other that is required names nothing that exists.
	literals map[string]string
}

func loadSchema(t *testing.T, literals map[string]string) schema {
	t.Helper()
	return schema{Must(gqlparser.LoadSchema(&ast.Source{Input: graph.SDL()}))(t), literals}
}

func (s schema) roots() []*ast.Definition {
	return []*ast.Definition{s.Query, s.Mutation, s.Subscription}
}

// fieldsOf leaves out introspection.
func fieldsOf(object *ast.Definition) ast.FieldList {
	return slices.DeleteFunc(slices.Clone(object.Fields), func(field *ast.FieldDefinition) bool { return strings.HasPrefix(field.Name, "__") })
}

// pick selects a field and, if that is an object, inner from it.
func (s schema) pick(field *ast.FieldDefinition, inner string) string {
	var arguments string
	for _, argument := range field.Arguments {
		if argument.DefaultValue == nil {
			arguments += s.argument(field.Name, argument.Name, argument.Type)
		}
	}
	if arguments != "" {
		arguments = "(" + arguments + ")"
	}
	if s.Types[field.Type.Name()].IsLeafType() {
		return field.Name + arguments + " "
	}
	return field.Name + arguments + " { " + inner + " } "
}

func (s schema) argument(field, name string, of *ast.Type) string {
	value, declared := s.literals[field+"."+name], s.Types[of.Name()]
	if !of.NonNull && value == "" {
		return ""
	}
	switch value = cmp.Or(value, s.literals[name]); {
	case value != "":
	case declared.Kind == ast.Enum:
		value = declared.EnumValues[0].Name
	case declared.Kind == ast.Scalar:
		value = cmp.Or(map[string]string{"Boolean": "true", "Int": "1", "Time": `"2000-01-01T00:00:00Z"`}[declared.Name], `"x"`)
	default:
		for _, member := range declared.Fields {
			value += s.argument(field, member.Name, member.Type)
		}
		value = "{" + value + "}"
	}
	return name + ": " + value + " "
}

const identity = "__typename id "

// everything selects each field of an object, and so on down to the nodes that it links to.
func (s schema) everything(object *ast.Definition) (selection string) {
	for _, field := range fieldsOf(object) {
		if inner := s.Types[field.Type.Name()]; slices.Contains(inner.Interfaces, "Node") {
			selection += s.pick(field, identity)
		} else {
			selection += s.pick(field, s.everything(inner))
		}
	}
	return selection
}

func operation(root *ast.Definition, selection string) call {
	return graphQL(strings.ToLower(root.Name)+" { "+selection+"}", "")
}
