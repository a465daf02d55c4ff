package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// annotate returns the operations with a genqlient directive above each field and variable that needs one.
func annotate(schemaFiles, operationFiles string) (string, error) {
	types, typesErr := readAll(schemaFiles)
	operations, operationsErr := readAll(operationFiles)
	schema, schemaErr := gqlparser.LoadSchema(&ast.Source{Input: types})
	if err := errors.Join(typesErr, operationsErr, schemaErr); err != nil {
		return "", err
	}
	document, faults := gqlparser.LoadQueryWithRules(schema, operations, nil)
	if faults != nil {
		return "", faults
	}

	before := map[int]string{} // What to insert at each offset, counted in runes.
	var events validator.Events
	events.OnField(func(_ *validator.Walker, field *ast.Field) {
		if options := fieldOptions(schema, field); options != nil {
			before[field.Position.Start] = "# @genqlient(" + strings.Join(options, ", ") + ")\n"
		}
	})
	events.OnVariable(func(_ *validator.Walker, variable *ast.VariableDefinition) {
		// A directive covers the whole of the next line, so each variable gets a line of its own.
		if before[variable.Position.Start] = "\n"; !variable.Type.NonNull {
			before[variable.Position.Start] += "# @genqlient(omitempty: true)\n"
		}
	})
	validator.Walk(schema, document, &events)

	var annotated strings.Builder
	for offset, char := range []rune(operations) {
		annotated.WriteString(before[offset] + string(char))
	}
	return annotated.String(), nil
}

var initialism = regexp.MustCompile(`(Id|Url)$`)

// fieldOptions holds the rules by which a field becomes Go. A field opts out of a pointer with "pointer: false".
func fieldOptions(schema *ast.Schema, field *ast.Field) (options []string) {
	// A field that selects one fragment has that fragment's type.
	if len(field.SelectionSet) == 1 {
		if _, ok := field.SelectionSet[0].(*ast.FragmentSpread); ok {
			options = append(options, "flatten: true")
		}
	}
	// A null text, enum, list or JSON value is its type's zero value. Any other null is a nil pointer.
	typ := field.Definition.Type
	named := schema.Types[typ.Name()]
	hasZero := typ.Elem != nil || named.Kind == ast.Enum || slices.Contains([]string{"String", "ID", "Cursor", "JSON"}, named.Name)
	optsOut := field.Comment != nil && strings.Contains(field.Comment.Dump(), "pointer: false")
	if !typ.NonNull && !hasZero && !optsOut {
		options = append(options, "pointer: true")
	}
	if name := strings.ToUpper(field.Alias[:1]) + field.Alias[1:]; initialism.MatchString(name) {
		options = append(options, `alias: "`+initialism.ReplaceAllStringFunc(name, strings.ToUpper)+`"`)
	}
	return options
}

func readAll(pattern string) (string, error) {
	paths, err := filepath.Glob(pattern)
	var all []byte
	for _, path := range paths {
		content, unread := os.ReadFile(path)
		all, err = append(append(all, content...), '\n'), errors.Join(err, unread)
	}
	return string(all), err
}
