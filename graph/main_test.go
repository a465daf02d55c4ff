package graph_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// shop retries a failure once, and then passes it to a person.
const shop = `
format: 1
name: shop
agents:
  lead: {instructions: Keep it moving.}
  planner: {instructions: Cover what is unmet.}
planner: {agent: planner}
workflows:
  docs:
    supervisor: {agent: lead, limitPerPiece: 1}
    intakes: [write, publish]
    stations:
      write: {queue: writer, next: done}
      publish: {call: {intakes: [docs/write], within: 1m}, next: done}
`

const createOrder = `mutation ($input: WorkOrderCreateInput!) { workOrderCreate(input: $input) { workOrder { id } } }`

// ask returns an operation's data and its first error. The variables are JSON, or "".
func ask(t *testing.T, as *client.Client, query, variables string) (string, error) {
	t.Helper()
	if variables == "" {
		variables = "{}"
	}
	var data json.RawMessage
	err := as.Do(t.Context(), query, json.RawMessage(variables), &data)
	return string(data), err
}

func requireData(t *testing.T, as *client.Client, query, want string) {
	t.Helper()
	data, err := ask(t, as, query, "")
	require.NoError(t, err, query)
	require.JSONEq(t, want, data, query)
}

// items returns count items for [World.Place], whose keys are not in order of creation.
func items(count int) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf("k%d docs/write", count-i)
	}
	return all
}

// orderWith returns a mutation that orders one item, whose input is a GraphQL literal.
func orderWith(input string) string {
	return `workOrderCreate(input: {factory: "shop", goal: "g", items: [{key: "a", title: "a", intake: "docs/write", input: ` + input + `}]})
		{ workOrder { items { nodes { card { input } } } } }`
}
