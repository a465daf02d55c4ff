package inbox_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
policies:
  p:
    actions: {pay: {effect: transaction}, refund: {effect: transaction}, wire: {effect: transaction}}
    rules:
      - {allow: action == "wire"}
      - {ask: arguments.amount > 500, reason: A large sum needs approval.}
      - {ask: action != "wire", reason: It needs approval.}
workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}
`

// propose has a new run, whose task is its name in a test, propose an action.
func propose(t *testing.T, w *World, factory, task, action string, amount int) (*client.Client, client.Answer) {
	t.Helper()
	started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: factory, Policy: "p", Task: task}))(t)
	run, arguments := w.WithToken(started.Credential), json.RawMessage(fmt.Sprintf(`{"amount":%d}`, amount))
	return run, Must(run.Propose(t.Context(), client.Action{Name: action, Arguments: arguments}, client.ProposeOptions{Claim: true}))(t)
}

func list(t *testing.T, w *World, filter client.InboxFilter) []client.InboxEntry {
	t.Helper()
	return Must(client.Collect(w.Inbox(t.Context(), filter)))(t)
}

// sizes names each entry by the task or title that its summary quotes, with the size of its group.
func sizes(entries []client.InboxEntry) (names []string) {
	for _, entry := range entries {
		names = append(names, fmt.Sprint(strings.Split(entry.Summary, `"`)[1], ":", entry.GroupSize))
	}
	return names
}

func TestHeldActionsAreAlikeInOneFactoryForOneReasonWhateverTheirArguments(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: bank", 1))
		propose(t, w, "shop", "a", "pay", 1)
		propose(t, w, "shop", "large", "pay", 900)
		propose(t, w, "shop", "b", "pay", 2)
		propose(t, w, "shop", "refund", "refund", 1)
		propose(t, w, "bank", "elsewhere", "pay", 1)
		propose(t, w, "shop", "c", "pay", 3)

		all := list(t, w, client.InboxFilter{})
		require.Equal(t, []string{"a:3", "large:1", "b:3", "refund:1", "elsewhere:1", "c:3"}, sizes(all))
		group := client.InboxFilter{GroupKey: all[0].GroupKey}
		require.Equal(t, []string{"a:3", "b:3", "c:3"}, sizes(list(t, w, group)))
		require.Equal(t, []string{"a:3", "large:1", "refund:1", "elsewhere:1"}, sizes(list(t, w, client.InboxFilter{Folded: true})))
		require.Empty(t, Must(client.Collect(w.Token(client.TokenRoleViewer, "bank").Inbox(t.Context(), group)))(t))

		Must(w.RevokeRun(t.Context(), all[0].Run.ID))(t)
		require.Equal(t, []string{"large:1", "b:2", "refund:1", "elsewhere:1", "c:2"}, sizes(list(t, w, client.InboxFilter{Folded: true})))
		require.Empty(t, Must(w.Server.Engine().Store.Read.InboxEntry.Get(t.Context(), all[0].ID))(t).GroupKey, "no digest of its cause stays")
	})
}

func TestUnknownOutcomesAreNeverGrouped(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for amount := range 3 {
			run, answer := propose(t, w, "shop", "wire", "wire", amount)
			Must(run.SendReceipt(t.Context(), answer.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))(t)
		}
		entries := list(t, w, client.InboxFilter{Folded: true})
		require.Equal(t, []string{"wire:1", "wire:1", "wire:1"}, sizes(entries))
		require.Empty(t, entries[0].GroupKey)
	})
}

func TestCardsThatFailedAlikeAreAGroup(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("one w/code", "two w/code", "odd w/code")
		for _, message := range []string{"one cannot open /work/1/go.mod", "two cannot open /work/2/go.mod", "The disk is full."} {
			run := w.Claim("coder")
			Must(run.As.FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR", Message: message}))(t)
			w.RunJobs()
		}
		require.Equal(t, []string{"one:2", "two:2", "odd:1"}, sizes(list(t, w, client.InboxFilter{})))
	})
}

func TestCardsThatOneSpentBudgetStoppedAreAGroup(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for _, keys := range []string{"abcd", "xyz"} {
			order := client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Budget: &client.BudgetInput{Runs: new(1)}}
			for key := range strings.SplitSeq(keys, "") {
				order.Items = append(order.Items, client.WorkOrderItemInput{Key: key, Title: key, Intake: "w/code"})
			}
			Must(w.CreateWorkOrder(t.Context(), order))(t)
			w.Claim("coder").Complete("")
			require.Nil(t, w.Poll("coder"))
			w.RunJobs()
		}
		require.ElementsMatch(t, []string{"b:3", "c:3", "d:3", "y:2", "z:2"}, sizes(list(t, w, client.InboxFilter{})))
	})
}
