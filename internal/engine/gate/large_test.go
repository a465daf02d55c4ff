package gate_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// relay has a station that leaves artifacts on the card, and then one with a policy that ends in the given lines.
const relay = `
format: 1
name: relay
workflows:
  w:
    intakes: [draft]
    stations:
      draft: {queue: drafter, next: pay}
      pay: {queue: payer, policy: paying, next: done}
policies:
  paying:
    onDeny: reject
`

const payOrAsk = `
    actions: {pay: {effect: write}, refund: {effect: write}}
    rules:
      - allow: action == "pay" && card.workflow + card.station == "wpay"
      - ask: action == "refund"
`

var (
	bulk = strings.Repeat("many words ", 10_000)
	// The input, the artifacts and the goal each hold the bulk.
	bulkyInput, bulkyArtifacts = fmt.Sprintf(`{"limit":5,"text":%q}`, bulk), fmt.Sprintf(`{"draft":%q}`, bulk)
	// bulkyColumn matches a statement that reads or writes one of them, or a row that has one.
	bulkyColumn = regexp.MustCompile(`\b(cards|items|goal)\b`)
)

func claimBulkyCard(t *testing.T, w *World) *Held {
	t.Helper()
	Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
		Factory: w.Factory, Goal: bulk, Budget: &client.BudgetInput{Steps: new(100)},
		Items: []client.WorkOrderItemInput{{Key: "a", Title: "Invoice", Intake: "w/draft", Input: json.RawMessage(bulkyInput)}},
	}))(t)
	w.Claim("drafter").Complete(bulkyArtifacts)
	return w.Claim("payer")
}

func bulkyAmong(statements []string) []string {
	return slices.DeleteFunc(statements, func(statement string) bool { return !bulkyColumn.MatchString(statement) })
}

func payment(amount int) client.Action {
	return client.Action{Name: "pay", Arguments: fmt.Appendf(nil, `{"amount":%d}`, amount)}
}

func TestAnActionAndAHeartbeatTouchNothingThatTheirCardCarries(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, relay+payOrAsk, statements.Keep)
		run := claimBulkyCard(t, w)
		require.NotEmpty(t, bulkyAmong(statements.Take()), "the pattern knows such statements")

		run.Report(run.Begin(payment(1)), client.ReceiptStatusSucceeded)
		Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID}))(t)
		require.Empty(t, bulkyAmong(statements.Take()))
	})
}

func TestACardThatFollowsAStopKeepsAllThatItCarries(t *testing.T) {
	EachWorld(t, relay+payOrAsk, func(t *testing.T, w *World) {
		run := claimBulkyCard(t, w)
		require.Equal(t, client.VerdictStopped, run.Begin(client.Action{Name: "refund"}).Verdict)

		card := Must(w.Card(t.Context(), run.Card.ID))(t)
		require.Equal(t, client.CardStatusPaused, card.Status)
		require.JSONEq(t, bulkyInput, string(card.Input))
		require.JSONEq(t, bulkyArtifacts, string(card.Artifacts))
		require.Equal(t, bulk, w.Order(card.WorkOrder.ID).Goal)
	})
}

func TestAPolicyThatReadsItsCardGetsTheTextAndNotTheArtifacts(t *testing.T) {
	const pay, allow = "    actions: {pay: {effect: write}}\n", "    rules: [allow: true]\n"
	for name, policy := range map[string]string{
		"a rule on the input":  pay + "    rules: [allow: arguments.amount < card.input.limit]\n",
		"a rule on the title":  pay + `    rules: [allow: 'arguments.amount < size(card.title) - 2']` + "\n",
		"a rule on a presence": pay + `    rules: [allow: true, deny: 'has(card.input) && arguments.amount > 4']` + "\n",
		"a rule on the whole":  pay + `    rules: [allow: '[card].all(c, arguments.amount < c.input.limit)']` + "\n",
		"a once key":           "    actions: {pay: {effect: write, once: card.input.limit}}\n" + allow,
		"a total's sum":        pay + allow + "    totals: {paid: {sum: card.input.limit, max: 7, per: 1h}}\n",
		"a total's key":        pay + allow + "    totals: {paid: {sum: arguments.amount, by: card.title, max: 7, per: 1h}}\n",
	} {
		t.Run(name, func(t *testing.T) {
			Each(t, func(t *testing.T, backend Backend) {
				var statements RequestStatements
				w := NewWorld(t, backend, relay+policy, statements.Keep)
				run := claimBulkyCard(t, w)
				statements.Take()

				first := run.Begin(payment(4))
				require.NotNil(t, first.Permit, first.Reason)
				read := bulkyAmong(statements.Take())
				require.Len(t, read, 1)
				require.NotContains(t, read[0], "artifacts")
				run.Report(first, client.ReceiptStatusSucceeded)
				require.Nil(t, run.Begin(payment(5)).Permit)
			})
		})
	}
}
