package work_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAResultMustMeetItsStationsContract(t *testing.T) {
	definition := line(
		"plan: {queue: planner, next: code}",
		`code: {queue: coder, produces: [patch], checks: {green: artifacts.tests == "pass"}, next: done}`,
	)
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/plan")
		// What an earlier run made does not count for this one.
		w.Claim("planner").Complete(`{"patch":"old","tests":"pass"}`)
		for _, miss := range []struct{ artifacts, code, class string }{
			{`{"tests":"fail"}`, "MISSING_ARTIFACT", "CONTRACT"},
			{`{"patch":null,"tests":"pass"}`, "MISSING_ARTIFACT", "CONTRACT"},
			{`{"patch":"new","tests":"fail"}`, "CHECK_FAILED", "CHECKS"},
			{`{"patch":"new"}`, "CHECK_FAILED", "CHECKS"},
		} {
			run := w.Claim("coder").Complete(miss.artifacts)
			require.Equal(t, client.RunStatusFailed, run.Status, miss.artifacts)
			requireStuck(t, w, miss.code+" "+miss.class)
			require.JSONEq(t, `{"patch":"old","tests":"pass"}`, string(w.CardAt("w/code").Artifacts))
			w.Decide("RETRY")
		}

		run := w.Claim("coder")
		require.Equal(t, "INVALID_INPUT", Code(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Artifacts: json.RawMessage(`[1]`)})))
		require.Equal(t, "INVALID_INPUT", Code(run.As.FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: " "})))
		run.Complete(`{"patch":"new","tests":"pass"}`)
		requireBoard(t, w, "a w/code DONE")
		require.Equal(t, "RUN_NOT_ACTIVE", Code(finish(t, run)))
	})
}

func TestEachRefusedHandoffIsRecorded(t *testing.T) {
	definition := line(
		`code: {queue: coder, routes: [review, audit, "absent:w/code"]}`,
		"review: {queue: reviewer, requires: [patch], next: done}",
		"audit: {queue: auditor, accepts: artifacts.risk > 3, next: done}",
		"ship: {queue: shipper, next: done}",
	)
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/code")
		require.Equal(t, "NO_ROUTE", w.Claim("coder").Complete("").FailureCode)
		requireStuck(t, w, "NO_ROUTE ROUTING")

		for i, refused := range []struct{ route, artifacts, destination, reason string }{
			{"ship", "", "w/ship", "not a route"},
			{"done", "", "done", "not a route"},
			{"review", "", "w/review", "requires patch"},
			{"audit", "", "w/audit", "has no answer"},
			{"w/audit", `{"risk":1}`, "w/audit", "does not hold"},
			{"absent:w/code", "", "absent:w/code", "no such intake"},
		} {
			w.Decide("RETRY")
			w.Claim("coder").CompleteTo(refused.route, refused.artifacts)
			requireStuck(t, w, "HANDOFF_REFUSED ROUTING")
			refusals := w.CardAt("w/code").Refusals
			require.Len(t, refusals, i+1)
			require.Equal(t, refused.destination, refusals[i].Destination)
			require.Contains(t, refusals[i].Reason, refused.reason)
		}
		w.Decide("RETRY")
		w.Claim("coder").CompleteTo("audit", `{"risk":5}`)
		requireBoard(t, w, "a w/audit QUEUED")
	})
}

func TestAnIntakeRefusesAnItemUntilItIsAcceptable(t *testing.T) {
	EachWorld(t, line(`code: {queue: coder, accepts: card.title != "vague", next: done}`), func(t *testing.T, w *World) {
		w.Place("vague w/code")
		requireStuck(t, w, "HANDOFF_REFUSED ROUTING")
		card := w.CardAt("w/code")
		restart(t, w, card.ID)
		require.Nil(t, w.Poll("coder"))

		w.Edit(card.ID, "clear", "")
		restart(t, w, card.ID)
		requireBoard(t, w, "clear w/code QUEUED")
	})
}

func TestTheLoopCheckCountsEntriesAndOnlyAnEntryRenewsRetries(t *testing.T) {
	definition := line("code: {queue: coder, retries: 1, backoff: 0s, next: review}", "review: {queue: reviewer, next: done, routes: [code]}")
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/code")
		for range 3 {
			w.Claim("coder").Fail("RUNTIME_ERROR")
			w.Claim("coder").Fail("RUNTIME_ERROR")
			w.Decide("RETRY")
			w.Claim("coder").Fail("RUNTIME_ERROR")
			requireStuck(t, w, "RUNTIME_ERROR RETRIES")
			w.Decide("RETRY")
			w.Claim("coder").Complete("")
			w.Claim("reviewer").CompleteTo("code", "")
		}
		requireStuck(t, w, "HANDOFF_REFUSED ROUTING")
		require.Contains(t, w.CardAt("w/review").Refusals[0].Reason, "loop limit")
	})
}

func TestADoorOpensAnOrderInTheOtherFactoryAndKeepsTheLoopCount(t *testing.T) {
	EachWorld(t, line(`code: {queue: coder, next: "lab:w/test"}`)+"loopLimit: 1\n", func(t *testing.T, w *World) {
		lab := line(`test: {queue: tester, requires: [patch], next: done, routes: ["shop:w/code"]}`)
		w.Apply(strings.Replace(lab, "name: shop", "name: lab", 1))
		Must(w.PauseFactory(t.Context(), "lab"))(t)
		id := placeWithin(t, w, client.BudgetInput{Runs: new(5)}, 1)
		w.Claim("coder").Complete(`{"patch":"p"}`)
		requireBoard(t, w, "item-0 w/code DONE", "item-0 w/test PAUSED")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)

		Must(w.ResumeFactory(t.Context(), "lab"))(t)
		w.Factory = "lab"
		run := w.Claim("tester")
		require.JSONEq(t, `{"patch":"p"}`, string(run.Card.Artifacts))
		continued := w.Order(run.Card.WorkOrder.ID)
		require.Equal(t, []any{"lab", "Ship it", 5}, []any{continued.Factory.Name, continued.Goal, *continued.Budget.Runs})

		require.Equal(t, "HANDOFF_REFUSED", run.CompleteTo("shop:w/code", "").FailureCode)
		require.NotContains(t, strings.Join(Options(w.OpenDecision()), " "), "shop:", "no decision offers a door")
	})
}
