package supervisor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestStuckWorkClimbsEachRungWithinItsLimit(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/implement")
		w.Claim("coder").Fail("CHECK_FAILED")
		retried := w.Claim("coder")
		require.Contains(t, retried.Guidance, "CHECK_FAILED")
		retried.Fail("RUNTIME_ERROR")
		w.Claim("coder").Fail("CHECK_FAILED")
		w.Claim("senior").Fail("RUNTIME_ERROR")
		for range 100 {
			w.Scan()
		}

		requireLadder(t, w,
			"WORKFLOW doctor RULES RETRY",
			"WORKFLOW lead RULES RETRY",
			"WORKFLOW doctor LIMIT ESCALATE LIMIT_REACHED", // The specialist and the supervisor share one limit.
			"FACTORY chief RULES REROUTE hotfix/triage",
			"WORKFLOW SYSTEM ESCALATE AGENT_MISSING",
			"FACTORY chief RULES ESCALATE CHOSEN", // No supervisor sends it back into build.
			"PERSON PENDING",
		)
		require.Equal(t, []string{"DECISION"}, w.Waiting())
		require.Contains(t, w.CardAt("hotfix/triage").StatusReason, "open at the person rung")

		all := decisions(t, w)
		require.Nil(t, all[2].Run, "nobody is asked past a limit")
		rerouted := all[3]
		require.Equal(t, all[2].ID, rerouted.Parent.ID)
		require.Equal(t, client.DecisionTriggerEscalation, rerouted.Trigger)
		require.Equal(t, client.FailureClassChecks, rerouted.FailureClass)
		require.Equal(t, client.RunStatusCompleted, rerouted.Run.Status)
		require.Equal(t, []string{retried.Card.ID, retried.Card.ID, id}, []string{rerouted.Card.ID, rerouted.RootCard.ID, rerouted.WorkOrder.ID})

		w.Decide("RETRY")
		w.Claim("senior").Fail("RUNTIME_ERROR")
		require.Equal(t, []string{
			"PERSON PERSON RETRY", "WORKFLOW SYSTEM ESCALATE AGENT_MISSING", "FACTORY chief LIMIT ESCALATE LIMIT_REACHED", "PERSON PENDING",
		}, w.Ladder()[6:], "a person's retry resets no count")
	})
}

func TestAnOrderThatASupervisorPausedWaitsInTheInbox(t *testing.T) {
	EachWorld(t, shopWith(prefers("chief", "PAUSE_WORK_ORDER")), func(t *testing.T, w *World) {
		id := w.Place("a docs/write", "b docs/write")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		require.Equal(t, []string{"a docs/write STUCK", "b docs/write PAUSED"}, w.Board())
		require.Equal(t, []string{"WORK_ORDER"}, w.Waiting())
		require.Empty(t, w.OpenDecisions())

		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		require.Equal(t, "FACTORY chief PENDING", w.Ladder()[2], "it is raised at the rung that it last reached")
		require.Empty(t, w.Waiting())
	})
}

func TestNobodyIsAskedDuringAPause(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.HoldJobs = true
		id := failOne(w)
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		w.HoldJobs = false
		w.Advance(time.Hour)
		w.Advance(time.Hour)
		requireLadder(t, w, "WORKFLOW lead PENDING")

		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		w.RunJobs()
		requireLadder(t, w, "WORKFLOW lead RULES RETRY")
	})
}

func TestARevokedRunAndASpentBudgetSkipEverySupervisor(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/implement")
		Must(w.RevokeRun(t.Context(), w.Claim("coder").ID))(t)
		requireLadder(t, w, "PERSON PENDING")
		require.Equal(t, client.DecisionTriggerStop, w.OpenDecision().Trigger)

		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Runs: new(1)}}))(t)
		w.Decide("RETRY")
		requireLadder(t, w, "PERSON PERSON RETRY", "PERSON PENDING")
		require.Equal(t, "BUDGET_EXHAUSTED", w.OpenDecision().FailureCode)
		require.Equal(t, []string{"DECISION"}, w.Waiting())

		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id}))(t)
		w.Decide("RETRY")
		runs := Must(client.Collect(w.CardRuns(t.Context(), w.CardAt("build/implement").ID)))(t)
		require.Equal(t, client.RunStatusRevoked, runs[1].Status, "settling revokes the paused run")
		require.Equal(t, client.RunStatusQueued, runs[2].Status)
	})
}

func TestAJobThatWasLostIsEnqueuedAgain(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a build/implement")
		run := w.Claim("coder")
		doomed, elsewhere := w.Replica()
		Must(elsewhere.WithToken(run.Credential).FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR"}))(t)
		doomed.Stop()
		w.Advance(time.Second)
		requireLadder(t, w, "WORKFLOW lead PENDING")

		w.Advance(jobPresumedLost)
		requireLadder(t, w, "WORKFLOW lead RULES RETRY")
	})
}

func TestOutcomesAreSummedBySupervisorClassAndAction(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a build/implement")
		w.Claim("coder").Fail("CHECK_FAILED")
		w.Claim("coder").Fail("CHECK_FAILED")
		w.Claim("coder").Complete("")
		w.Place("b build/implement", "c build/implement")
		w.Claim("coder").Fail("TIMEOUT")
		w.Claim("coder").Fail("TIMEOUT")
		Must(w.DropCards(t.Context(), w.CardAt("build/implement").ID))(t)

		require.Equal(t, []client.OutcomeSum{
			{Supervisor: "doctor", FailureClass: "CHECKS", Action: "RETRY", Finished: 1, StuckAgain: 1},
			{Supervisor: "lead", FailureClass: "RUNTIME", Action: "RETRY", Dropped: 1, Open: 1},
		}, Must(w.Client.Factory(t.Context(), w.Factory))(t).Outcomes)
	})
}
