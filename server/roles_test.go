package server_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// credentialRole stands for a run's credential, which has no role.
const credentialRole = "CREDENTIAL"

// userRole stands for a viewer's token that acts for a person.
const userRole = "USER"

var groups = map[string]string{
	"owner":      "OWNER",
	"persons":    "OWNER OPERATOR",
	"orderers":   "OWNER OPERATOR INTAKE",
	"readers":    "OWNER OPERATOR INTAKE VIEWER " + userRole,
	"user":       userRole,
	"workers":    "OWNER WORKER",
	"service":    "SERVICE",
	"credential": credentialRole,
	"all":        "OWNER OPERATOR INTAKE VIEWER WORKER SERVICE " + userRole + " " + credentialRole,
}

// holders are groups, joined by "+".
type holders string

func (h holders) include(role string) bool {
	return slices.ContainsFunc(strings.Split(string(h), "+"), func(group string) bool {
		return slices.Contains(strings.Fields(groups[group]), role)
	})
}

// require holds an answer to the rule. An allowed caller may be refused, but not for its role.
func (h holders) require(t *testing.T, role, about string, got answer) {
	t.Helper()
	forbidden := got.code == "FORBIDDEN" && strings.Contains(got.body, " needs ")
	require.Equal(t, !h.include(role), forbidden, "%s, %s: %s", role, about, got.body)
	require.NotContains(t, []string{"UNAUTHENTICATED", "INTERNAL", "LIMIT_EXCEEDED"}, got.code, "%s, %s: %s", role, about, got.body)
}

// everyRole returns a secret of each role, limited to the factory. Every token is named as the bank is.
func everyRole(t *testing.T, w *World, factory string) map[string]string {
	t.Helper()
	started, err := w.StartRun(t.Context(), client.RunStartInput{Factory: factory, Policy: "open", Task: "Look"})
	require.NoError(t, err)
	secrets := map[string]string{credentialRole: started.Credential}
	secrets[userRole] = Must(w.AddUser(t.Context(), client.UserAddInput{Name: "vi of " + factory, Role: client.TokenRoleViewer, Factories: []string{factory}}))(t).Secret
	for _, role := range client.TokenRoleValues() {
		secrets[string(role)] = Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "bank", Role: role, Factories: []string{factory}}))(t).Secret
	}
	return secrets
}

// fieldRules returns the holders of each "Type.field".
func fieldRules(t *testing.T) map[string]holders {
	t.Helper()
	rules := map[string]holders{}
	for line := range strings.Lines(string(Must(os.ReadFile("testdata/access.txt"))(t))) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			for _, field := range words[2:] {
				rules[words[0]+"."+field] = holders(words[1])
			}
		}
	}
	return rules
}

func TestEveryFieldHasARuleOfAccess(t *testing.T) {
	t.Parallel()
	rules := fieldRules(t)
	for name, declared := range loadSchema(t, nil).Types {
		if declared.IsCompositeType() && !declared.BuiltIn {
			for _, field := range fieldsOf(declared) {
				require.NotEmpty(t, rules[name+"."+field.Name], "say in testdata/access.txt who may select %s.%s", name, field.Name)
				delete(rules, name+"."+field.Name)
			}
		}
	}
	require.Empty(t, rules, "the schema has no such fields")
}

// Each role walks as far into the schema as its rules let it. What lies behind a field that it is
// refused, it has no way to select. The rules are applied before anything is read, so one store will do.
func TestEachRoleMaySelectJustItsOwnFields(t *testing.T) {
	t.Parallel()
	w, api, rules := NewWorld(t, SQLite, shop), loadSchema(t, nil), fieldRules(t)
	// stop is a type, and the way to select from it.
	type stop struct {
		object *ast.Definition
		ask    func(selection string) call
	}
	visited := map[string]bool{}
	for role, secret := range everyRole(t, w, "shop") {
		var queue []stop
		for _, root := range api.roots() {
			queue = append(queue, stop{root, func(selection string) call { return operation(root, selection).as(secret) }})
		}
		for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if seen[at.object.Name] {
				continue
			}
			seen[at.object.Name], visited[at.object.Name] = true, true
			var allowed string
			for _, field := range fieldsOf(at.object) {
				name, selection := at.object.Name+"."+field.Name, api.pick(field, "__typename")
				if slices.Contains(api.roots(), at.object) || !rules[name].include(role) {
					got := at.ask(selection).to(t, w.Server)
					rules[name].require(t, role, name, got)
					require.True(t, rules[name].include(role) || strings.Contains(got.body, name+" needs "), "%s, %s: %s", role, name, got.body)
				} else {
					allowed += selection
				}
				if result := api.Types[field.Type.Name()]; result.IsCompositeType() && rules[name].include(role) {
					for _, inner := range append([]*ast.Definition{result}, api.GetPossibleTypes(result)...) {
						queue = append(queue, stop{inner, func(selection string) call { return at.ask(api.pick(field, "... on "+inner.Name+" { "+selection+"}")) }})
					}
				}
			}
			if allowed != "" {
				ask := at.ask(allowed)
				_, invalid := gqlparser.LoadQueryWithRules(api.Schema, gjson.Get(ask.body, "query").Str, nil)
				require.Empty(t, invalid, "only a valid query gets as far as the rules")
				holders("all").require(t, role, at.object.Name, ask.to(t, w.Server))
			}
		}
	}
	for name := range rules {
		object, _, _ := strings.Cut(name, ".")
		require.True(t, visited[object], "no role reached %s", object)
	}
}

func TestEveryOperationNeedsATokenAndASocketKeepsTheRules(t *testing.T) {
	t.Parallel()
	w, api, rules := NewWorld(t, SQLite, shop), loadSchema(t, nil), fieldRules(t)
	for _, root := range api.roots() {
		for _, field := range fieldsOf(root) {
			operation(root, api.pick(field, "__typename")).to(t, w.Server).require(t, http.StatusUnauthorized, "UNAUTHENTICATED", field.Name)
		}
	}
	secrets := everyRole(t, w, "shop")
	for _, field := range fieldsOf(api.Subscription) {
		feed := operation(api.Subscription, api.pick(field, "__typename"))
		feed.header = http.Header{"Accept": {"text/event-stream"}}
		feed.to(t, w.Server).require(t, http.StatusUnauthorized, "UNAUTHENTICATED", field.Name)
		for role, secret := range secrets {
			s := dial(t, w.Server, secret)
			s.subscribe("feed", feed)
			rules["Subscription."+field.Name].require(t, role, field.Name, s.refusal())
		}
	}
	require.Equal(t, "UNAUTHENTICATED", dial(t, w.Server, "").next().code)
}
