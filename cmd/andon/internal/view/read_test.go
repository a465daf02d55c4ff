package view_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	. "github.com/andon/andon/internal/test/servertest"
)

const shop = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}},
	policies: {open: {actions: {look: {effect: read}}, rules: [{allow: "true"}]}}}`

func TestABriefRunShowsItsLatestAttemptsAndHowToSeeTheRest(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"}))(t)
		for i := range 8 {
			look := client.Action{Name: "look", Arguments: fmt.Appendf(nil, `{"page":%d}`, i+1)}
			Must(w.WithToken(started.Credential).Propose(t.Context(), look, client.ProposeOptions{}))(t)
		}
		brief := Must(view.ReadRun(t.Context(), w.Client, started.ID, view.Brief))(t).Text()
		require.Contains(t, brief, "Not shown: 3 earlier attempts. To see all, run `andon run show "+started.ID+" --all`.\n\nAttempt 4,")
		require.Regexp(t, `Attempt 8, .*\n +action +look \{"page":8\}`, brief)
		require.Equal(t, 5, strings.Count(brief, "\nAttempt "))

		whole := Must(view.ReadRun(t.Context(), w.Client, started.ID, view.Whole))(t).Text()
		require.Equal(t, 8, strings.Count(whole, "\nAttempt "))
		require.NotContains(t, whole, "Not shown")
	})
}

func TestEveryStopSaysWhatToDoInASentence(t *testing.T) {
	t.Parallel()
	for _, action := range append([]client.RecoveryAction{"NEWER"}, client.RecoveryActionValues()...) {
		run := client.Run{StopContext: &client.StopContext{RecoveryAction: action}, UnresolvedDispatches: []client.Dispatch{{}}}
		require.Regexp(t, `what to do +[A-Z].*\.\n`, view.Run{Run: run}.Text(), action)
	}
}

func TestARunThatStoppedItsCardPointsToTheInboxAndNotToANewRun(t *testing.T) {
	t.Parallel()
	run := client.Run{Card: &client.Card{}, StopContext: &client.StopContext{RecoveryAction: client.RecoveryActionNewTask}}
	require.Regexp(t, "what to do .*`andon inbox`", view.Run{Run: run}.Text())
}

func TestABudgetThatIsStillSpentSaysSo(t *testing.T) {
	t.Parallel()
	var budget view.Budget
	budget.ID, budget.BudgetUse = "order_1", []client.CapUse{{Cap: "cost", Share: 1.1}}
	require.Contains(t, budget.Text(), "stays stopped. To raise it: andon order budget order_1 --max-cost")
}

func TestABriefStatusCountsEverythingInStatementsThatDoNotGrow(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var sent RequestStatements
		w := NewWorld(t, backend, shop, sent.Keep)
		since := w.Now()
		for range 16 {
			w.Place("stuck w/code")
			w.Claim("coder").FailAlone("TESTS")
		}
		finishOrders := func(n int) (text string, statements int) {
			for range n {
				w.Advance(time.Second)
				w.Place("done w/code")
				w.Claim("coder").Complete("")
			}
			sent.Take()
			text = Must(view.ReadStatus(t.Context(), w.Client, "", since, view.Brief))(t).Text()
			return text, len(sent.Take())
		}
		_, few := finishOrders(5)
		text, many := finishOrders(11)
		require.LessOrEqual(t, many, few)

		whole := Must(view.ReadStatus(t.Context(), w.Client, "", since, view.Whole))(t)
		require.Equal(t, []int{16, 16, 16}, []int{len(whole.Orders), len(whole.EndedOrders), len(whole.Inbox)})
		for _, want := range []string{
			"Waiting for a person: 16.", "Not shown: 6 earlier open orders.", "Not shown: 11 earlier ended orders.",
			fmt.Sprintf("16 orders ended, %d decisions", len(whole.Decisions)), "16 at the person rung", "16 TESTS",
			fmt.Sprintf("(%d earlier decisions)", len(whole.Decisions)/16*11), whole.Orders[15].ID, whole.EndedOrders[15].ID,
		} {
			require.Contains(t, text, want)
		}
	})
}

func TestABriefStatusShowsAHeldQueueBehindALongInbox(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	for range 52 {
		w.Place("a w/code")
		w.Claim("coder").FailAlone("TESTS")
	}
	w.Place("a w/code", "b w/code", "c w/code", "d w/code", "e w/code")
	for run := w.Poll("coder"); run != nil; run = w.Poll("coder") {
		run.Fail("OUTAGE")
	}
	text := Must(view.ReadStatus(t.Context(), w.Client, "", w.Now(), view.Brief))(t).Text()
	require.Regexp(t, fmt.Sprintf(`^Waiting for a person: %d\. .*\n +held queue `, len(w.Waiting())), text)
	require.Contains(t, text, "  and more\n")
}
