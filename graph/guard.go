package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/simulate"
)

// What a field costs each time that it could be resolved.
const (
	scalarCost     = 1
	objectCost     = 10
	connectionCost = 100
)

// maxDrafts is how many simulations, diffs and replays one operation may ask for, by aliases.
// Each reads a whole definition, and they do so side by side.
const maxDrafts = 3

// unpagedLength is how long a list with no page size is taken to be.
const unpagedLength = 10

// guard refuses a whole operation, before any of it runs, if it selects a field that the
// caller may not, or is too deep or too costly. Aliases count, and so do page sizes.
type guard struct {
	schema *ast.Schema
	limits Limits
	// parsed has only texts that the guard has let through.
	parsed queryCache
	rules  map[*ast.FieldDefinition]fieldRule
}

// fieldRule is what the schema says of a field, worked out once.
type fieldRule struct {
	name    string
	anyOf   []access.Ability
	columns columnSet
}

func rulesOf(schema *ast.Schema) map[*ast.FieldDefinition]fieldRule {
	rules := map[*ast.FieldDefinition]fieldRule{}
	for _, object := range schema.Types {
		for _, field := range object.Fields {
			name := object.Name + "." + field.Name
			rules[field] = fieldRule{name, needs(object, field), columnsByField[name]}
		}
	}
	return rules
}

func (guard) ExtensionName() string { return "Guard" }

func (guard) Validate(graphql.ExecutableSchema) error { return nil }

func (g guard) MutateOperationContext(ctx context.Context, operation *graphql.OperationContext) *gqlerror.Error {
	for _, variable := range operation.Operation.VariableDefinitions {
		if value, given := operation.Variables[variable.Variable]; given {
			operation.Variables[variable.Variable] = g.withEnumsInUpperCase(variable.Type, value)
		}
	}
	walk := inspection{guard: g, caller: access.From(ctx), variables: operation.Variables, used: map[string]bool{}}
	if err := walk.selections(operation.Operation.SelectionSet, position{depth: 1, times: 1}); err != nil {
		return transport.AsGraphQL(fault.As(err))
	}
	operation.Stats.SetExtension(neededColumns, walk.columns)
	return nil
}

// withEnumsInUpperCase finishes what the validator began: it accepts a variable's enum values
// in any letter case, and passes them on as they came.
func (g guard) withEnumsInUpperCase(of *ast.Type, value any) any {
	declared := g.schema.Types[of.Name()]
	switch value := value.(type) {
	case string:
		if declared.Kind == ast.Enum {
			return strings.ToUpper(value)
		}
	case []any:
		for i, element := range value {
			value[i] = g.withEnumsInUpperCase(of, element)
		}
	case map[string]any:
		for _, field := range declared.Fields {
			if inner, given := value[field.Name]; given {
				value[field.Name] = g.withEnumsInUpperCase(field.Type, inner)
			}
		}
	}
	return value
}

type inspection struct {
	guard
	caller    access.Caller
	variables map[string]any
	cost      int
	columns   columnSet

	drafts int
	// used holds the variables met so far, and repeatedBytes what their later uses add up to.
	used          map[string]bool
	repeatedBytes int
}

// position is where a selection stands in an operation.
type position struct {
	depth int
	// times is how often it could be resolved, and page how many nodes its connection could have.
	times, page   int
	introspecting bool
}

func (in *inspection) selections(set ast.SelectionSet, at position) error {
	for _, selection := range set {
		// Every step costs something, which also bounds this walk through fragments.
		if in.cost += at.times * scalarCost; in.cost > in.limits.QueryCost {
			return fault.New(fault.LimitExceeded, "the query could cost more than the limit of %d; ask for smaller pages or fewer nested lists", in.limits.QueryCost)
		}
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			err = in.field(selection, at)
		case *ast.InlineFragment:
			err = in.fragment(selection.Directives, selection.SelectionSet, at)
		case *ast.FragmentSpread:
			err = in.fragment(selection.Directives, selection.Definition.SelectionSet, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fragment refuses @defer, which gqlgen always declares: only a stream could carry the deferred
// part, and a mutation would have run by the time that was found out.
func (in *inspection) fragment(directives ast.DirectiveList, set ast.SelectionSet, at position) error {
	if directives.ForName("defer") != nil {
		return fault.New(fault.InvalidInput, "this server does not support @defer; leave it out")
	}
	return in.selections(set, at)
}

func (in *inspection) field(field *ast.Field, at position) error {
	at.introspecting = at.introspecting || strings.HasPrefix(field.Name, "__")
	if !at.introspecting {
		if at.depth > in.limits.QueryDepth {
			return in.tooDeep()
		}
		rule := in.rules[field.Definition]
		if err := in.caller.Require(rule.name, rule.anyOf...); err != nil {
			return err
		}
		in.columns |= rule.columns
	}
	for _, argument := range field.Arguments {
		if err := in.value(argument.Value); err != nil {
			return err
		}
	}
	if len(field.SelectionSet) == 0 {
		return nil
	}
	if slices.Contains([]string{"factorySimulate", "factoryDiff", "policyReplay"}, field.Name) {
		if in.drafts++; in.drafts > maxDrafts {
			return fault.New(fault.LimitExceeded, "one operation may ask for at most %d simulations, diffs and replays; send the others separately", maxDrafts)
		}
	}
	if field.Definition.Type.Elem != nil {
		at.times *= cmp.Or(at.page, lengthOf(field))
	}
	at.depth, at.page = at.depth+1, 0
	in.cost += at.times * objectCost
	if field.Definition.Arguments.ForName("first") != nil {
		at.page = in.pageSize(field)
		in.cost += at.times * connectionCost
	}
	return in.selections(field.SelectionSet, at)
}

func (g guard) tooDeep() error {
	return fault.New(fault.LimitExceeded, "the query is nested deeper than the limit of %d; split it", g.limits.QueryDepth)
}

// value keeps aliases from turning one large variable into the work of many requests.
func (in *inspection) value(value *ast.Value) error {
	if value.Kind == ast.Variable {
		if in.used[value.Raw] {
			encoded, _ := json.Marshal(in.variables[value.Raw]) // It was read from JSON or from a literal.
			in.repeatedBytes += len(encoded)
		}
		in.used[value.Raw] = true
	}
	if in.repeatedBytes > in.limits.BodyBytes {
		return fault.New(fault.LimitExceeded, "the variables that are used more than once add up to more than the limit of %d bytes; split the operation", in.limits.BodyBytes)
	}
	for _, child := range value.Children {
		if err := in.value(child.Value); err != nil {
			return err
		}
	}
	return nil
}

// lengthOf is how long a list with no page size is taken to be.
func lengthOf(list *ast.Field) int {
	if list.ObjectDefinition.Name == "Simulation" && list.Name != "workflows" {
		return simulate.MaxSteps
	}
	return unpagedLength
}

// pageSize leaves it to the pager to refuse a size that is out of range.
func (in *inspection) pageSize(field *ast.Field) int {
	for _, name := range []string{"first", "last"} {
		if argument := field.Arguments.ForName(name); argument != nil {
			if value, err := argument.Value.Value(in.variables); err == nil && value != nil {
				size, _ := graphql.UnmarshalInt(value)
				return min(max(size, 1), in.limits.MaxPageSize)
			}
		}
	}
	return in.limits.PageSize
}

// needs returns the abilities of which a field needs one. A field follows its type unless it
// says otherwise, and a root field that says nothing is closed to everyone.
func needs(object *ast.Definition, field *ast.FieldDefinition) []access.Ability {
	rule := field.Directives.ForName("needs")
	if rule == nil {
		rule = object.Directives.ForName("needs")
	}
	if rule == nil {
		if object.Name == "Query" || object.Name == "Mutation" || object.Name == "Subscription" {
			return nil
		}
		return []access.Ability{access.Read}
	}
	var abilities []access.Ability
	for _, child := range rule.Arguments.ForName("anyOf").Value.Children {
		abilities = append(abilities, access.Ability(child.Value.Raw))
	}
	return abilities
}
