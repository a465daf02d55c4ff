package supervisor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestRacingScansRaiseOneAlertForOneOverdueCall(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("finished release/publish")
		w.Claim("writer").Complete("")
		w.Claim("coder").Complete("")
		w.Place("overdue release/publish")
		w.Advance(time.Hour)
		servers := w.Replicas()

		require.Equal(t, map[string]int{"": 50}, Race(50, func(i int) string { return Code(servers[i%2].ScanFactory(t.Context(), w.Factory)) }))

		require.Equal(t, []string{"CALL_OVERDUE open"}, w.Findings())
		requireLadder(t, w, "FACTORY chief PENDING")
		require.Equal(t, client.DecisionTriggerAlert, w.OpenDecision().Trigger)
	})
}

func TestSettlingAnOverdueCallGivesItAFreshLimit(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a release/publish")
		w.Advance(time.Hour)
		w.Scan()
		require.Equal(t, []string{"CALL_OVERDUE open"}, w.Findings(), "passing it up resolves nothing")
		w.Decide("WAIT")
		w.Advance(59 * time.Minute)
		w.Scan()
		require.Equal(t, []string{"CALL_OVERDUE resolved"}, w.Findings())

		w.Advance(time.Minute)
		w.Scan()
		require.Equal(t, []string{"CALL_OVERDUE resolved", "CALL_OVERDUE open"}, w.Findings())

		w.Claim("writer").Complete("")
		w.Claim("coder").Complete("")
		require.Equal(t, []string{"CALL_OVERDUE resolved", "CALL_OVERDUE resolved"}, w.Findings(), "its cause is gone")
		require.Equal(t, "PERSON CANCELLED", w.Ladder()[3])
	})
}

func TestAnAlertCarriesUpAWorkflowsDecisionAndJoinsAHigherOne(t *testing.T) {
	EachWorld(t, shopWith("refusals: 3", "refusals: 1"), func(t *testing.T, w *World) {
		w.HoldJobs = true
		w.Place("a release/publish")
		w.Claim("coder").CompleteTo("review", "")
		w.Scan()
		requireLadder(t, w, "WORKFLOW lead SYSTEM ESCALATE RAISED", "FACTORY chief PENDING")

		w.Advance(time.Hour)
		w.Scan()
		requireLadder(t, w, "WORKFLOW lead SYSTEM ESCALATE RAISED", "FACTORY chief PENDING")
		alerts := Must(client.Collect(w.ScanAlerts(t.Context(), client.ScanAlertFilter{})))(t)
		require.Len(t, alerts, 2)
		for _, alert := range alerts {
			require.Equal(t, w.OpenDecision().ID, alert.Decision.ID)
		}

		w.RunJobs()
		w.Scan()
		require.Equal(t, []string{"HANDOFFS_REFUSED resolved", "CALL_OVERDUE resolved"}, w.Findings())
	})
}

func TestAnOrderStuckInSeveralWorkflowsIsRaisedOnceForEachNewCard(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		w.Place("a docs/write", "b docs/write", "c hotfix/triage", "d build/implement")
		aboutOrder := func() (found client.Decision) {
			for _, d := range w.OpenDecisions() {
				if d.Card == nil {
					found = d
				}
			}
			return found
		}
		w.Claim("writer").Fail("RUNTIME_ERROR")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		w.Scan()
		require.Empty(t, w.Findings(), "one workflow is not several")

		w.Claim("senior").Fail("RUNTIME_ERROR")
		w.HoldJobs = true
		require.Equal(t, map[string]int{"": 10}, Race(10, func(int) string { return Code(w.ScanFactory(t.Context(), w.Factory)) }))
		require.Equal(t, []string{"PAUSE_WORK_ORDER", "ESCALATE"}, Options(aboutOrder()))
		w.HoldJobs = false
		w.RunJobs()
		Must(w.ResolveDecision(t.Context(), client.DecisionResolveInput{DecisionID: aboutOrder().ID, Action: "WAIT"}))(t)
		w.Scan()
		require.Equal(t, []string{"ORDER_STUCK resolved"}, w.Findings())

		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Scan()
		require.Equal(t, []string{"ORDER_STUCK resolved", "ORDER_STUCK open"}, w.Findings())

		Must(w.RestartCards(t.Context(), w.CardAt("hotfix/triage").ID, w.CardAt("build/implement").ID))(t)
		require.Equal(t, []string{"ORDER_STUCK resolved", "ORDER_STUCK resolved"}, w.Findings())
		require.Empty(t, aboutOrder().ID)
	})
}

func TestWorkAtRestRaisesNothing(t *testing.T) {
	t.Parallel()
	rests := map[string]func(t *testing.T, w *World, orderID string){
		"a paused order":    func(t *testing.T, w *World, id string) { Must(w.PauseWorkOrder(t.Context(), id))(t) },
		"a paused factory":  func(t *testing.T, w *World, _ string) { Must(w.PauseFactory(t.Context(), w.Factory))(t) },
		"a paused run":      func(_ *testing.T, w *World, _ string) { w.Claim("coder").Ask("Which one?") },
		"a superseded card": func(_ *testing.T, w *World, _ string) { w.Edit(w.Claim("coder").Card.ID, "Something else", "") },
	}
	EachCase(t, shop, rests, func(t *testing.T, w *World, rest func(*testing.T, *World, string)) {
		id := w.Place("a release/publish")
		w.Claim("writer").Complete("")
		w.Advance(2 * time.Hour)
		rest(t, w, id)
		w.Scan()
		require.Empty(t, w.Findings())
		requireLadder(t, w)
	})
}

func TestAnInboxEntryThatWaitsTooLongGetsOneReminder(t *testing.T) {
	EachWorld(t, shopWith("remindAfter: 10d", "remindAfter: 1h"), func(t *testing.T, w *World) {
		w.Place("a build/implement")
		run := w.Claim("coder")
		Must(run.As.AskForAuthorization(t.Context(), "May I deploy?"))(t)
		w.Advance(59 * time.Minute)
		w.Scan()
		require.Empty(t, w.Findings())

		w.Advance(time.Minute)
		servers := w.Replicas()
		require.Equal(t, map[string]int{"": 20}, Race(20, func(i int) string { return Code(servers[i%2].ScanFactory(t.Context(), w.Factory)) }))
		w.Advance(5 * time.Hour)
		w.Scan()
		require.Equal(t, []string{"PERSON_OVERDUE open"}, w.Findings())
		requireLadder(t, w)

		Must(w.ClarifyRun(t.Context(), client.RunMessageInput{RunID: run.ID, Message: "Not today."}))(t)
		require.Equal(t, []string{"PERSON_OVERDUE resolved"}, w.Findings())
	})
}
