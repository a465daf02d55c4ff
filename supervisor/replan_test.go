package supervisor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	. "github.com/andon/andon/internal/test/servertest"
)

// partlyMet orders a, b and c, which depends on b. It finishes a and fails b.
func partlyMet(w *World) string {
	id := w.Place("a docs/write", "b docs/write", "c hotfix/triage b")
	w.Claim("writer").Complete(`{"page": "intro"}`)
	w.Claim("writer").Fail("RUNTIME_ERROR")
	return id
}

func replan(t *testing.T, w *World, id string) {
	t.Helper()
	Must(w.ReplanWorkOrder(t.Context(), id))(t)
	w.RunJobs()
}

func proposed(t *testing.T, w *World, id string) (ids []string) {
	t.Helper()
	for _, item := range Must(client.Collect(w.WorkOrderItems(t.Context(), id)))(t) {
		if item.Status == "PROPOSED" {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

func TestAnAcceptedCoverMeetsTheOrder(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := partlyMet(w)
		stuck := w.CardAt("docs/write")
		require.True(t, w.Order(id).PartiallyMet)

		replan(t, w, id)
		require.Equal(t, []string{"a FINISHED", "b UNMET", "c WAITING", "b-2 PROPOSED"}, w.Items(id))
		require.Equal(t, []string{"DECISION", "PROPOSED_ITEMS"}, w.Waiting())
		require.Equal(t, "REPLAN_NOT_ALLOWED", Code(w.ReplanWorkOrder(t.Context(), id)))
		require.Nil(t, w.Poll("writer"))

		acceptAll(t, w, id)
		require.Equal(t, []string{"a FINISHED", "b COVERED", "c WAITING", "b-2 ACTIVE"}, w.Items(id))
		require.Equal(t, "PERSON CANCELLED", w.Ladder()[2])
		require.Empty(t, w.Waiting())
		require.Equal(t, "CONFLICT", Code(w.RestartCards(t.Context(), stuck.ID)), "an item and its cover never both run")
		require.Equal(t, "CONFLICT", Code(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: stuck.ID, Reason: "Try again."})))

		again := w.Claim("writer")
		require.Contains(t, again.Guidance, "RUNTIME_ERROR")
		again.Complete("")
		w.Claim("senior").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
		require.Equal(t, []string{"a FINISHED", "b COVERED", "c FINISHED", "b-2 FINISHED"}, w.Items(id))
		require.Equal(t, client.CardStatusDropped, Must(w.Card(t.Context(), stuck.ID))(t).Status)
	})
}

func TestTheFactorysSupervisorReplansUnderAct(t *testing.T) {
	EachWorld(t, shopWith("autonomy: suggest", "autonomy: act"), func(t *testing.T, w *World) {
		id := finishA(t, w, `{"page":7}`)
		for range 4 {
			run := w.Claim("writer")
			require.JSONEq(t, `{"page":7}`, string(run.Card.Input), "a cover inherits its input")
			run.FailAlone("RUNTIME_ERROR")
		}
		ladder := w.Ladder()
		require.Equal(t, "FACTORY chief RULES REPLAN", ladder[5])
		require.Equal(t, []string{"FACTORY chief RULES ESCALATE CHOSEN", "PERSON PENDING"}, ladder[7:], "three replans, and then a person")
		require.Zero(t, w.Order(id).ReplansLeft)

		w.Decide("RETRY")
		w.Claim("writer").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status, "a cover of a cover meets the original")
	})
}

func TestRacingRequestsGetThreeReplansInAll(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id, servers := partlyMet(w), w.Replicas()
		var granted []int
		for range 4 {
			results := Race(12, func(i int) string { return Code(servers[i%2].ReplanWorkOrder(t.Context(), id)) })
			require.Equal(t, 12, results[""]+results["REPLAN_NOT_ALLOWED"])
			granted = append(granted, results[""])
			w.Advance(jobPresumedLost) // The winner may be the other replica.
			if ids := proposed(t, w, id); ids != nil {
				Must(w.RejectItems(t.Context(), id, ids...))(t)
			}
		}
		require.Equal(t, []int{1, 1, 1, 0}, granted)
		require.Len(t, w.Order(id).Replans, 3)
	})
}

func TestOnlyAPartiallyMetOpenOrderIsReplanned(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := w.Place("a docs/write", "b docs/write")
		Must(w.DropCards(t.Context(), w.CardAt("docs/write").ID))(t)
		require.Equal(t, "REPLAN_NOT_ALLOWED", Code(w.ReplanWorkOrder(t.Context(), id)), "nothing has finished")

		w.Claim("writer").Complete("")
		require.Equal(t, []string{"WORK_ORDER"}, w.Waiting(), "it is open with no live card")
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		require.Equal(t, "REPLAN_NOT_ALLOWED", Code(w.ReplanWorkOrder(t.Context(), id)))

		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		replan(t, w, id)
		acceptAll(t, w, id)
		require.Empty(t, w.Waiting())
	})
}

func TestTheLowestAutonomyWins(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ organization, factory, order, want string }{
		{"ACT", "act", "", "b-2 ACTIVE"},
		{"SUGGEST", "act", "ACT", "b-2 PROPOSED"},
		{"ACT", "suggest", "ACT", "b-2 PROPOSED"},
		{"ACT", "act", "OFF", "b UNMET"},
		{"OFF", "act", "", "b UNMET"},
	} {
		t.Run(row.organization+" "+row.factory+" "+row.order, func(t *testing.T) {
			EachWorld(t, unsupervised("autonomy: suggest", "autonomy: "+row.factory), func(t *testing.T, w *World) {
				id := Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
					Factory: w.Factory, Goal: "Write it all", Autonomy: client.Autonomy(row.order),
					Items: []client.WorkOrderItemInput{{Key: "a", Title: "a", Intake: "docs/write"}, {Key: "b", Title: "b", Intake: "docs/write"}},
				}))(t).ID
				w.Claim("writer").Complete("")
				w.Claim("writer").Fail("RUNTIME_ERROR")
				off := row.want == "b UNMET"
				require.Equal(t, off, w.Order(id).ReplanRefusal != "", "it is offered exactly when it is allowed")
				require.Equal(t, off, Code(w.ReplanWorkOrder(t.Context(), id)) == "REPLAN_NOT_ALLOWED")
				w.RunJobs()
				items := w.Items(id)
				require.Equal(t, row.want, items[len(items)-1])
			}, func(d *Deployment) { d.Config.Settings.PlannerAutonomy = domain.Autonomy(row.organization) })
		})
	}
}

func TestRejectingACoverRaisesItsCardAgain(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := partlyMet(w)
		w.Decide("REPLAN")
		require.Equal(t, []string{"PROPOSED_ITEMS"}, w.Waiting())
		require.Contains(t, w.CardAt("docs/write").StatusReason, "A proposed item")

		Must(w.RejectItems(t.Context(), id, proposed(t, w, id)...))(t)
		require.Equal(t, []string{"PERSON PERSON REPLAN", "PERSON PENDING"}, w.Ladder()[2:])
		require.Equal(t, []string{"DECISION"}, w.Waiting())
	})
}

func TestACoverOfWorkThatHasRecoveredIsRefusedAndThenWithdrawn(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := partlyMet(w)
		replan(t, w, id)
		w.Decide("RETRY")
		require.Equal(t, "REPLAN_NOT_ALLOWED", Code(w.AcceptItems(t.Context(), id, proposed(t, w, id)...)))

		w.Claim("writer").Complete("")
		require.Equal(t, []string{"a FINISHED", "b FINISHED", "c ACTIVE", "b-2 REJECTED"}, w.Items(id), "it is withdrawn")
		require.Empty(t, w.Waiting())
		w.Claim("senior").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
	})
}

func TestAReplanThatNeverHappenedIsRefundedAndAPersonIsAsked(t *testing.T) {
	EachWorld(t, shopWith("autonomy: suggest", "autonomy: act", "  planner: {", "  planner: {enabled: false, "), func(t *testing.T, w *World) {
		after := w.Order(partlyMet(w))
		require.Equal(t, 3, after.ReplansLeft)
		require.Equal(t, client.ReplanStatusRefunded, after.Replans[0].Status)
		requireLadder(t, w, "WORKFLOW SYSTEM ESCALATE AGENT_MISSING", "FACTORY chief RULES REPLAN", "PERSON PENDING")
		require.Contains(t, w.OpenDecision().Situation, "The agent planner is disabled.")
	})
}

func TestCancellingAnOrderEndsItsReplan(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := partlyMet(w)
		Must(w.ReplanWorkOrder(t.Context(), id))(t)
		Must(w.CancelWorkOrder(t.Context(), id))(t)
		w.RunJobs()
		require.Equal(t, []string{"a FINISHED", "b CANCELLED", "c CANCELLED"}, w.Items(id))
		require.Empty(t, w.Waiting())
	})
}
