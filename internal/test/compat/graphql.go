package compat

import (
	"cmp"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// GraphQL reads an SDL.
func GraphQL(sdl []byte) (Surface, error) {
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: string(sdl)})
	if err != nil {
		return nil, err
	}
	s := Surface{}
	for name, declared := range schema.Types {
		if declared.BuiltIn {
			continue
		}
		s.offer(name)
		s.offer(name, "is", string(declared.Kind))
		for _, implemented := range declared.Interfaces {
			s.offer(name, "implements", implemented)
		}
		for _, member := range declared.Types {
			s.offer(name, "can be", member)
		}
		for _, value := range declared.EnumValues {
			s.offer(name, "can be", value.Name)
		}
		for _, field := range declared.Fields {
			if declared.Kind == ast.InputObject {
				s.graphQLInput(name, field.Name, field.Type, field.DefaultValue)
			} else if !strings.HasPrefix(field.Name, "__") {
				s.graphQLField(declared, field)
			}
		}
	}
	return s, nil
}

func (s Surface) graphQLField(owner *ast.Definition, field *ast.FieldDefinition) {
	path := owner.Name + "." + field.Name
	s.graphQLValue(path, field.Type, true, "is never null")
	for _, argument := range field.Arguments {
		s.graphQLInput(path, argument.Name, argument.Type, argument.DefaultValue)
	}
	// A field without a rule of access follows its type, and a type without one is for readers.
	rule := cmp.Or(field.Directives.ForName("needs"), owner.Directives.ForName("needs"))
	if rule == nil {
		s.offer(path, "is open to READ")
		return
	}
	for _, ability := range rule.Arguments.ForName("anyOf").Value.Children {
		s.offer(path, "is open to", ability.Value.Raw)
	}
}

func (s Surface) graphQLInput(owner, name string, of *ast.Type, fallback *ast.Value) {
	path := owner + "(" + name + ")"
	s.graphQLValue(path, of, false, "may be null")
	if fallback != nil {
		s.offer(path, "defaults to", fallback.String())
	} else if of.NonNull {
		s.demand(owner, name)
	}
}

// graphQLValue keeps a type apart from its nullability, which may change in the caller's favour.
func (s Surface) graphQLValue(path string, of *ast.Type, favoursNonNull bool, favour string) {
	s.offer(path)
	s.offer(path, "is", strings.ReplaceAll(of.String(), "!", ""))
	for ; of != nil; of, path = of.Elem, path+"[]" {
		if of.NonNull == favoursNonNull {
			s.offer(path, favour)
		}
	}
}
