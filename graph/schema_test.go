package graph_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/graph"
	. "github.com/andon/andon/internal/test/servertest"
)

func load(t *testing.T, sdl string) *ast.Schema {
	t.Helper()
	return Must(gqlparser.LoadSchema(&ast.Source{Input: sdl}))(t)
}

func TestTheSchemaHoldsAllOfTheCore(t *testing.T) {
	t.Parallel()
	served := load(t, graph.SDL())
	var absent []string
	for name, want := range load(t, string(Must(os.ReadFile("testdata/core.graphql"))(t))).Types {
		got := served.Types[name]
		if got == nil {
			absent = append(absent, name)
			continue
		}
		require.Equal(t, want.Kind, got.Kind, name)
		require.Subset(t, got.Interfaces, want.Interfaces, name)
		for _, value := range want.EnumValues {
			require.NotNil(t, got.EnumValues.ForName(value.Name), "%s.%s", name, value.Name)
		}
		for _, field := range want.Fields {
			if path, match := name+"."+field.Name, got.Fields.ForName(field.Name); match == nil {
				absent = append(absent, path)
			} else {
				requireSameField(t, path, field, match)
			}
		}
		for _, field := range got.Fields {
			if got.Kind == ast.InputObject && want.Fields.ForName(field.Name) == nil {
				require.False(t, field.Type.NonNull, "a client of the core does not send %s.%s", name, field.Name)
			}
		}
	}
	require.Empty(t, absent)
}

func requireSameField(t *testing.T, path string, want, got *ast.FieldDefinition) {
	t.Helper()
	require.Equal(t, want.Type.String(), got.Type.String(), path)
	for _, argument := range want.Arguments {
		match := got.Arguments.ForName(argument.Name)
		require.NotNil(t, match, "%s(%s)", path, argument.Name)
		require.Equal(t, argument.Type.String(), match.Type.String(), "%s(%s)", path, argument.Name)
	}
	for _, argument := range got.Arguments {
		require.True(t, want.Arguments.ForName(argument.Name) != nil || !argument.Type.NonNull, "a client of the core does not send %s(%s)", path, argument.Name)
	}
}

func TestEveryConnectionHasEdgesAndPagesBothWays(t *testing.T) {
	t.Parallel()
	served := load(t, graph.SDL())
	for name, object := range served.Types {
		for _, field := range object.Fields {
			node, paged := strings.CutSuffix(field.Type.Name(), "Connection")
			if !paged {
				continue
			}
			for _, argument := range []string{"first", "after", "last", "before"} {
				require.NotNil(t, field.Arguments.ForName(argument), "%s.%s(%s)", name, field.Name, argument)
			}
			edge := served.Types[served.Types[field.Type.Name()].Fields.ForName("edges").Type.Name()]
			require.Equal(t, "Cursor!", edge.Fields.ForName("cursor").Type.String())
			require.Equal(t, node+"!", edge.Fields.ForName("node").Type.String())
		}
	}
}

func TestEveryTypeFieldArgumentAndValueIsDescribed(t *testing.T) {
	t.Parallel()
	var bare []string
	check := func(description string, path ...string) {
		if description == "" && !slices.ContainsFunc(path, func(name string) bool { return strings.HasPrefix(name, "__") }) {
			bare = append(bare, strings.Join(path, "."))
		}
	}
	for name, declared := range load(t, graph.SDL()).Types {
		if declared.BuiltIn {
			continue
		}
		check(declared.Description, name)
		for _, value := range declared.EnumValues {
			check(value.Description, name, value.Name)
		}
		for _, field := range declared.Fields {
			check(field.Description, name, field.Name)
			for _, argument := range field.Arguments {
				check(argument.Description, name, field.Name, argument.Name)
			}
		}
	}
	slices.Sort(bare)
	require.Empty(t, bare)
}

func TestEveryRootFieldHasARuleOfAccess(t *testing.T) {
	t.Parallel()
	served := load(t, graph.SDL())
	for _, field := range slices.Concat(served.Query.Fields, served.Mutation.Fields, served.Subscription.Fields) {
		if !strings.HasPrefix(field.Name, "__") {
			require.NotNil(t, field.Directives.ForName("needs"), field.Name)
		}
	}
}
