package server_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/client"
	"github.com/andon/andon/graph"
	. "github.com/andon/andon/server/servertest"
)

const (
	persons = "OWNER OPERATOR"
	readers = persons + " VIEWER INTAKE"
	workers = "OWNER WORKER"
	agents  = "CREDENTIAL"
)

// rootFields lists every operation under those who may call it.
var rootFields = map[string]string{
	readers + " WORKER SERVICE CREDENTIAL": "me",
	readers + " CREDENTIAL":                "node run",
	readers: `factory factories factoryDiff factorySimulate agentTemplates policyReplay workOrder workOrders cards runs decisions scanAlerts inbox
		feedCursor decisionFeed stopContextFeed scanAlertFeed cardFeed inboxFeed`,
	persons + " INTAKE": "workOrderCreate cardSignal",
	persons: `factoryScan factoryPause factoryResume workOrderPause workOrderResume workOrderCancel workOrderReplan workOrderBudgetSet
		itemAccept itemReject cardEdit cardEscalate cardRestart cardDrop cardDelete decisionResolve decisionRefresh runRetry runClarify runRevoke
		runApprove runDecline runReconcile`,
	"OWNER": "tokens tokenCreate tokenRevoke factoryApply factoryRollback memorySet supervisorSet specialistSet plannerSet agentSet agentInstall",
	workers: "runClaim runAttach",
	agents:  "runHeartbeat runComplete runFail",
}

// everyOperation returns a well-formed request for each root field. A required argument has the literal
// given for "field.argument" or for "argument", and otherwise names nothing that exists.
func everyOperation(t *testing.T, literals map[string]string) map[string]call {
	t.Helper()
	schema := Must(gqlparser.LoadSchema(&ast.Source{Input: graph.SDL()}))(t)
	var operation string
	var required func(name string, of *ast.Type) string
	required = func(name string, of *ast.Type) string {
		declared := schema.Types[of.Name()]
		switch {
		case !of.NonNull:
			return ""
		case literals[operation+"."+name] != "" || literals[name] != "":
			return name + ": " + cmp.Or(literals[operation+"."+name], literals[name]) + " "
		case declared.Kind == ast.Enum:
			return name + ": " + declared.EnumValues[0].Name + " "
		case declared.Name == "Boolean":
			return name + ": true "
		case declared.Name == "Int":
			return name + ": 1 "
		case declared.Kind == ast.Scalar:
			return name + `: "x" `
		}
		var fields string
		for _, field := range declared.Fields {
			fields += required(field.Name, field.Type)
		}
		return name + ": {" + fields + "} "
	}

	calls := map[string]call{}
	for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
		for _, field := range root.Fields {
			var arguments, selection string
			operation = field.Name
			for _, argument := range field.Arguments {
				arguments += required(argument.Name, argument.Type)
			}
			if arguments != "" {
				arguments = "(" + arguments + ")"
			}
			if result := schema.Types[field.Type.Name()]; result.Fields.ForName("totalCount") != nil {
				selection = "{ totalCount }"
			} else if !result.IsLeafType() {
				selection = "{ __typename }"
			}
			query := fmt.Sprintf("%s { %s%s %s }", strings.ToLower(root.Name), field.Name, arguments, selection)
			if !strings.HasPrefix(field.Name, "__") {
				calls[field.Name] = call{route: "POST /graphql", body: string(Must(json.Marshal(map[string]string{"query": query}))(t))}
			}
		}
	}
	return calls
}

func TestEachRoleMayDoJustWhatIsItsOwn(t *testing.T) {
	t.Parallel()
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		held := w.Claim("writer")
		secrets := map[string]string{agents: held.Credential}
		for _, role := range strings.Fields(readers + " WORKER SERVICE") {
			secrets[role] = secretOf(t, w, client.TokenRole(role))
		}
		check := func(c call, holders string) {
			t.Helper()
			for role, secret := range secrets {
				c.token = secret
				got := c.to(t, w.Server)
				forbidden := got.code == "FORBIDDEN" && strings.Contains(got.body, " needs ")
				require.Equal(t, !slices.Contains(strings.Fields(holders), role), forbidden, "%s, %s %s: %s", role, c.route, c.body, got.body)
				require.NotContains(t, []string{"UNAUTHENTICATED", "INTERNAL"}, got.code)
			}
			c.token = ""
			got := c.to(t, w.Server)
			got.require(t, http.StatusUnauthorized, "UNAUTHENTICATED", c.route)
			require.Equal(t, "Bearer", got.header.Get("WWW-Authenticate"))
		}

		operations := everyOperation(t, nil)
		for holders, fields := range rootFields {
			for _, field := range strings.Fields(fields) {
				check(operations[field], holders)
				delete(operations, field)
			}
		}
		require.Empty(t, operations, "say in rootFields who may call these")
		for route, holders := range restRoutes {
			check(call{route: route}, holders)
		}
	})
}

func TestRESTRoutesKeepToATokensFactories(t *testing.T) {
	t.Parallel()
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write", "b docs/write")
		held, neighbour, outsider := w.Claim("writer"), w.Claim("writer"), secretOf(t, w, client.TokenRoleOwner, "other")

		call{route: "GET /api/v1/owner/runs/" + held.ID, token: secretOf(t, w, client.TokenRoleOperator, "shop")}.to(t, w.Server).require(t, http.StatusOK, "")
		for route, body := range map[string]string{
			"GET /api/v1/owner/runs/%s": "", "POST /api/v1/owner/runs/%s/retry": "", "POST /api/v1/owner/runs/%s/revoke": "",
			"POST /api/v1/owner/runs/%s/clarify": `{"message": "m"}`, "POST /api/v1/agent/runs/%s/attach": "",
		} {
			call{route: fmt.Sprintf(route, held.ID), token: outsider, body: body}.to(t, w.Server).require(t, http.StatusNotFound, "NOT_FOUND", route)
		}
		call{route: "POST /api/v1/agent/runs", token: outsider, body: `{"factory": "shop", "policy": "open", "task": "t"}`}.
			to(t, w.Server).require(t, http.StatusForbidden, "FORBIDDEN")
		call{route: "POST /api/v1/agent/runs/" + held.ID + "/complete", token: neighbour.Credential}.to(t, w.Server).require(t, http.StatusForbidden, "FORBIDDEN")
		require.Equal(t, []string{"a docs/write RUNNING", "b docs/write RUNNING"}, w.Board())
	})
}
