package graph_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	. "github.com/andon/andon/internal/test/servertest"
)

const failsOnce = `
items: [{key: a, intake: docs/write}]
results: {docs/write: {fail: RUNTIME_ERROR, takes: 90s}}
expect: {decisions: [workflow lead retry]}
`

func TestAViewerSimulatesAnAppliedFactoryAndNothingLiveChanges(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		before := Must(w.FeedCursor(t.Context()))(t)
		got := Must(w.Token(client.TokenRoleViewer, "shop").SimulateFactory(t.Context(), client.FactorySimulateInput{Factory: "shop", Scenario: failsOnce}))(t)

		require.True(t, got.Passed)
		require.Equal(t, client.SimulationStep{
			Elapsed: "1m30s", ElapsedSeconds: 90, Kind: "DECIDED", Item: "a", Card: 1, Station: "docs/write", Tier: "WORKFLOW", Agent: "lead", Action: "RETRY",
			Message: "At the workflow rung, lead chooses RETRY, by rules.",
		}, got.Path[2])
		require.Equal(t, client.WorkOrderStatusCompleted, got.Order)
		require.Empty(t, w.Board())
		require.Empty(t, w.Ladder())
		require.Equal(t, before, Must(w.FeedCursor(t.Context()))(t))
	})
}

func TestADraftIsSimulatedWithItsOwnWorkflows(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	draft := strings.NewReplacer("limitPerPiece: 1", "limitPerPiece: 0", "publish", "release").Replace(shop)
	requireData(t, w.Client, fmt.Sprintf(`{ factorySimulate(input: {definition: %q, scenario: %q}) {
		passed workflows { stations { name } } expectations { met } } }`, draft, failsOnce), `{"factorySimulate": {
		"passed": false, "workflows": [{"stations": [{"name": "write"}, {"name": "release"}]}],
		"expectations": [{"met": false}, {"met": false}, {"met": false}]}}`)
}

func TestASimulationKeepsToTheOrganizationsAutonomy(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings.PlannerAutonomy = domain.AutonomyOff })
	got := Must(w.SimulateFactory(t.Context(), client.FactorySimulateInput{Factory: "shop", Scenario: `
items: [{key: a, intake: docs/write}, {key: b, intake: docs/write}]
results: {docs/write: {item: b, fail: RUNTIME_ERROR, times: always}}
person: replan
`}))(t)
	require.Len(t, got.Items, 2)
	require.Contains(t, fmt.Sprint(got.Path), "REPLAN is not on offer")
}

func TestWhatCannotBeSimulatedIsRefused(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	outsider := w.Token(client.TokenRoleOwner, "other")
	refusal := func(as *client.Client, factory, draft string) string {
		return Code(as.SimulateFactory(t.Context(), client.FactorySimulateInput{Factory: factory, Definition: draft, Scenario: failsOnce}))
	}
	require.Equal(t, "FORBIDDEN", refusal(outsider, "shop", ""))
	require.Equal(t, "FORBIDDEN", refusal(outsider, "", shop))
	require.Equal(t, "NOT_FOUND", refusal(w.Client, "nowhere", ""))
	require.Equal(t, "INVALID_INPUT", refusal(w.Client, "", ""))
	require.Equal(t, "INVALID_INPUT", refusal(w.Client, "shop", shop))

	var checks, aliases strings.Builder
	for i := range 251 {
		fmt.Fprintf(&checks, `c%d: "true", `, i)
	}
	require.Equal(t, "LIMIT_EXCEEDED", refusal(w.Client, "", strings.Replace(shop, "queue: writer", "checks: {"+checks.String()+"}, queue: writer", 1)))
	for i := range 4 {
		fmt.Fprintf(&aliases, "a%d: factorySimulate(input: {factory: %q, scenario: %q}) { passed } ", i, "shop", failsOnce)
	}
	_, err := ask(t, w.Client, "{"+aliases.String()+"}", "")
	require.ErrorContains(t, err, "at most 3 simulations")
}

func TestAFaultSaysWhichFileItIsIn(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	for document, files := range map[string][2]string{
		"definition": {strings.Replace(shop, "next: done", "next: nowhere", 1), failsOnce},
		"scenario":   {shop, strings.Replace(failsOnce, "lead", "laed", 1)},
	} {
		query := fmt.Sprintf(`{ factorySimulate(input: {definition: %q, scenario: %q}) { passed } }`, files[0], files[1])
		body := Must(json.Marshal(map[string]string{"query": query}))(t)
		request := Must(http.NewRequestWithContext(t.Context(), http.MethodPost, w.Server.URL+"/graphql", strings.NewReader(string(body))))(t)
		request.Header = http.Header{"Authorization": {"Bearer " + w.Server.OwnerToken}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var reply struct {
			Errors []struct {
				Message    string
				Extensions struct {
					Document string
					Faults   []client.Fault
				}
			}
		}
		require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
		require.NoError(t, response.Body.Close())
		require.Equal(t, document, reply.Errors[0].Extensions.Document)
		require.Len(t, reply.Errors[0].Extensions.Faults, 1)
		require.Contains(t, reply.Errors[0].Message, "the "+document+" has a fault")
	}
}
