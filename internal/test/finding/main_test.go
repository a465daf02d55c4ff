// Package finding_test follows the lists' filters from the API down to each database's indexes.
package finding_test

import (
	"encoding/json"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: payer, policy: money, next: done, lease: 100d, startWithin: 100d}
policies:
  money:
    actions:
      pay: {effect: transaction}
      refund: {effect: transaction}
      look: {effect: read}
    rules: [{allow: "true"}]
`

var depot = strings.Replace(shop, "shop", "depot", 1)

// place orders one item, which has its ticket as its key.
func place(t testing.TB, as *client.Client, factory, goal, ticket, title string) string {
	t.Helper()
	return Must(as.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: factory, Goal: goal, Items: []client.WorkOrderItemInput{
		{Key: ticket, Ticket: ticket, Title: title, Intake: "w/pay", Input: json.RawMessage(`{"note":"inputword"}`)},
	}}))(t).ID
}

func each[T any](t *testing.T, list iter.Seq2[T, error], pick func(T) string) (picked []string) {
	t.Helper()
	for _, node := range Must(client.Collect(list))(t) {
		picked = append(picked, pick(node))
	}
	return picked
}

func orders(t *testing.T, as *client.Client, filter client.WorkOrderFilter) []string {
	t.Helper()
	return each(t, as.WorkOrders(t.Context(), filter), func(o client.WorkOrder) string { return o.ID })
}

func titles(t *testing.T, as *client.Client, filter client.CardFilter) []string {
	t.Helper()
	return each(t, as.Cards(t.Context(), filter), func(c client.Card) string { return c.Title })
}

func tasks(t *testing.T, as *client.Client, filter client.RunFilter) []string {
	t.Helper()
	return each(t, as.Runs(t.Context(), filter), func(r client.Run) string { return r.Task })
}

func decisions(t *testing.T, as *client.Client, filter client.DecisionFilter) []string {
	t.Helper()
	return each(t, as.Decisions(t.Context(), filter), func(d client.Decision) string { return d.ID })
}
