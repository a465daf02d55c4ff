package graph_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func onlyEntry(t *testing.T, w *World) string {
	t.Helper()
	var data struct {
		Inbox struct{ Nodes []struct{ ID string } }
	}
	require.NoError(t, w.Do(t.Context(), `{ inbox { nodes { id } } }`, nil, &data))
	require.Len(t, data.Inbox.Nodes, 1)
	return data.Inbox.Nodes[0].ID
}

func requireSettlement(t *testing.T, w *World, entryID, by, how string) {
	t.Helper()
	requireData(t, w.Client, fmt.Sprintf(`{ node(id: %q) { ... on InboxEntry { settlement { by how } } } }`, entryID),
		fmt.Sprintf(`{"node": {"settlement": {"by": %q, "how": %q}}}`, by, how))
}

func TestEachEntryOfARunSaysWhoSettledItAndHow(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada, bob := w.Person("ada", "OPERATOR"), w.Person("bob", "OPERATOR")
		w.Place("a docs/write")
		run := w.Claim("writer")
		answer := client.RunMessageInput{RunID: run.ID, Message: "The first.", StopID: run.Ask("Which?")}
		first := onlyEntry(t, w)
		Must(ada.ClarifyRun(t.Context(), answer))(t)
		_, err := bob.ClarifyRun(t.Context(), answer)
		require.ErrorContains(t, err, "already answered by ada")

		w.Advance(time.Second)
		run.Attach()
		run.Ask("And then?")
		second := onlyEntry(t, w)
		Must(bob.RevokeRun(t.Context(), run.ID))(t)
		third, choice := onlyEntry(t, w), client.DecisionResolveInput{DecisionID: w.OpenDecision().ID, Action: "RETRY"}
		w.Advance(time.Second)
		Must(ada.ResolveDecision(t.Context(), choice))(t)
		_, err = bob.ResolveDecision(t.Context(), choice)
		require.ErrorContains(t, err, "ada chose RETRY")

		requireSettlement(t, w, first, "ada", "The run was answered.")
		requireSettlement(t, w, second, "bob", "The run was revoked.")
		requireSettlement(t, w, third, "ada", "The choice was: retry.")
		requireData(t, w.Client, `{ cards { nodes { acts { kind by detail } } } }`,
			`{"cards": {"nodes": [{"acts": [{"kind": "RESTARTED", "by": "ada", "detail": "docs/write"}]}]}}`)
	})
}

func TestABudgetRetriesWhatItStoppedOnlyIfAskedAndThereIsRoom(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a docs/write", "b docs/write", "c docs/write")
		w.Claim("writer").Complete("")
		w.Claim("writer").Complete("")
		set := func(runs int, retry bool) {
			_, err := ask(t, w.Client, fmt.Sprintf(`mutation { workOrderBudgetSet(input: {workOrderId: %q, budget: {runs: %d}, retry: %t}) { __typename } }`, id, runs, retry), "")
			require.NoError(t, err)
		}
		set(1, false)
		require.Nil(t, w.Poll("writer"))

		set(2, true)
		require.Contains(t, Must(ask(t, w.Client, `{ inbox { nodes { summary } } }`, ""))(t), "2 of 2 runs")
		requireData(t, w.Client, `{ workOrders { nodes { standstill { kind } } } }`, `{"workOrders": {"nodes": [{"standstill": {"kind": "BUDGET_SPENT"}}]}}`)

		set(3, false)
		require.Contains(t, Must(ask(t, w.Client, `{ inbox { nodes { summary } } }`, ""))(t), "has since been raised")
		requireData(t, w.Client, `{ workOrders { nodes { standstill { kind } } } }`, `{"workOrders": {"nodes": [{"standstill": null}]}}`)

		set(3, true)
		require.Empty(t, w.Waiting())
		w.Claim("writer").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
	})
}

func TestLeadingCardsAreTheOldestThreeOfEachStatusAtAStation(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place(items(5)...)
		w.Claim("writer")
		requireData(t, w.Client, `{ factory(name: "shop") { leadingCards { status } } }`,
			`{"factory": {"leadingCards": [{"status": "RUNNING"}, {"status": "QUEUED"}, {"status": "QUEUED"}, {"status": "QUEUED"}]}}`)
	})
}

func TestAnOrderAndARunSayWhichControlsAreOpen(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a docs/write")
		run := w.Claim("writer")
		const controls = `{ workOrders { nodes { controls { pauseRefusal resumeRefusal cancelRefusal } } } }`
		revoke := fmt.Sprintf(`{ run(id: %q) { revokeRefusal } }`, run.ID)
		requireData(t, w.Client, revoke, `{"run": {"revokeRefusal": null}}`)
		requireData(t, w.Client, controls, `{"workOrders": {"nodes": [{"controls":
			{"pauseRefusal": null, "resumeRefusal": "the work order is OPEN, not paused", "cancelRefusal": null}}]}}`)

		Must(w.PauseWorkOrder(t.Context(), id))(t)
		requireData(t, w.Client, controls, `{"workOrders": {"nodes": [{"controls":
			{"pauseRefusal": "the work order is already paused", "resumeRefusal": null, "cancelRefusal": null}}]}}`)

		Must(w.CancelWorkOrder(t.Context(), id))(t)
		require.NotContains(t, Must(ask(t, w.Client, controls, ""))(t), "null")
		require.Contains(t, Must(ask(t, w.Client, revoke, ""))(t), "the run has already ended")
	})
}

func TestARestartOpensEscalateAtOnce(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		const controls = `{ cards { nodes { status controls { escalateRefusal } } } }`
		w.Place("a docs/write")
		run := w.Claim("writer")
		run.FailAlone("LINT")
		w.Claim("writer").FailAlone("LINT")
		require.Contains(t, Must(ask(t, w.Client, controls, ""))(t), "already waits for a person")

		Must(w.RestartCards(t.Context(), run.Card.ID))(t)
		requireData(t, w.Client, controls, `{"cards": {"nodes": [{"status": "QUEUED", "controls": {"escalateRefusal": null}}]}}`)
	})
}

func TestAFactorySaysWhoBeganItsLatestOwnPause(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		const ownPause = `{ factory(name: "shop") { ownPause { author } } }`
		ada, bob := w.Person("ada", "OPERATOR"), w.Person("bob", "OPERATOR")
		Must(ada.PauseFactory(t.Context(), "shop"))(t)
		Must(ada.ResumeFactory(t.Context(), "shop"))(t)
		Must(ada.PauseAll(t.Context()))(t)
		requireData(t, w.Client, ownPause, `{"factory": {"ownPause": null}}`)

		Must(bob.PauseFactory(t.Context(), "shop"))(t)
		requireData(t, w.Client, ownPause, `{"factory": {"ownPause": {"author": "bob"}}}`)
	})
}

func TestRunsAreListedByTheirFailure(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place(items(3)...)
		w.Claim("writer").FailAlone("LINT")
		w.Claim("writer").FailAlone("TESTS")
		requireData(t, w.Client, `{ runs(filter: {failureCode: "LINT"}) { nodes { failureCode } } }`, `{"runs": {"nodes": [{"failureCode": "LINT"}]}}`)
		requireData(t, w.Client, `{ runs(filter: {failureCode: "LINT", status: [QUEUED]}) { totalCount } }`, `{"runs": {"totalCount": 0}}`)
	})
}
