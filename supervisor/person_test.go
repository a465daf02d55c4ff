package supervisor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestOfPeopleDecidingAtOnceOneWins(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		failOne(w)
		open, servers := w.OpenDecision(), w.Replicas()
		choices := []client.DecisionResolveInput{
			{DecisionID: open.ID, Action: "RETRY"},
			{DecisionID: open.ID, Action: "DROP"},
			{DecisionID: open.ID, Action: "REROUTE", Destination: "hotfix/triage"},
		}

		results := Race(24, func(i int) string { return Code(servers[i%2].ResolveDecision(t.Context(), choices[i%3])) })

		require.Equal(t, map[string]int{"": 1, "CONFLICT": 23}, results)
		card := map[client.DecisionAction]string{"RETRY": "a build/implement QUEUED", "DROP": "a build/implement DROPPED", "REROUTE": "a hotfix/triage QUEUED"}
		require.Equal(t, []string{card[Must(w.Decision(t.Context(), open.ID))(t).Action]}, w.Board())
	})
}

func TestAChoiceThatIsNotOnOfferChangesNothing(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		failOne(w)
		open := w.OpenDecision()
		for _, choice := range []client.DecisionResolveInput{
			{Action: "ESCALATE"},
			{Action: "WAIT"},
			{Action: "REPLAN"},
			{Action: "HANDOFF"},
			{Action: "HANDOFF", Destination: "build/review"},
			{Action: "HANDOFF", Destination: "done"},
			{Action: "HANDOFF", Destination: "other:x/y"},
			{Action: "RETRY", Destination: "hotfix/triage"},
		} {
			choice.DecisionID = open.ID
			_, err := w.ResolveDecision(t.Context(), choice)
			require.Equal(t, client.CodeNotOffered, client.CodeOf(err), choice)
			require.ErrorContains(t, err, "choose one of: RETRY, HANDOFF to hotfix/triage")
		}
		require.Equal(t, open, w.OpenDecision())
	})
}

func TestAPersonMaySettleADecisionAtAnyRung(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.HoldJobs = true
		failOne(w)
		w.Decide("ESCALATE")
		input := client.DecisionResolveInput{DecisionID: w.OpenDecision().ID, Action: "RETRY", Guidance: "Use the cache.", Reason: "It was a blip."}
		decided := Must(w.Token("OPERATOR").ResolveDecision(t.Context(), input))(t)
		w.RunJobs()

		requireLadder(t, w, "WORKFLOW lead PERSON ESCALATE RAISED", "FACTORY chief PERSON RETRY")
		require.Equal(t, []string{"operator", "It was a blip."}, []string{decided.Person, decided.Reason})
		require.Equal(t, "Use the cache.", w.Claim("coder").Guidance)
	})
}

func TestRaisingARunningCardByHand(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.HoldJobs = true
		w.Place("a build/implement")
		run := w.Claim("coder")
		first := Must(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: run.Card.ID, Reason: "It is going in circles."}))(t)
		require.Equal(t, client.DecisionTriggerManual, first.Trigger)
		require.Equal(t, []string{"a build/implement RUNNING"}, w.Board())

		Must(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: run.Card.ID, Reason: "Higher."}))(t)
		w.RunJobs()
		requireLadder(t, w, "WORKFLOW lead PERSON ESCALATE RAISED", "FACTORY chief RULES REROUTE hotfix/triage")
		require.Equal(t, "SUPERSEDED", Must(w.Run(t.Context(), run.ID))(t).StopContext.ReasonCode)

		Must(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: run.Card.ID, Reason: "Again."}))(t)
		w.Claim("senior").Complete("")
		require.Equal(t, "WORKFLOW CANCELLED", w.Ladder()[2], "its card moved on")
		require.Equal(t, "CONFLICT", Code(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: run.Card.ID, Reason: "Too late."})))
	})
}

func TestEndingWorkCancelsItsDecision(t *testing.T) {
	t.Parallel()
	endings := map[string]func(t *testing.T, w *World, d client.Decision) string{
		"dropping its parent": func(t *testing.T, w *World, d client.Decision) string {
			return Code(w.DropCards(t.Context(), d.RootCard.ID))
		},
		"restarting it": func(t *testing.T, w *World, d client.Decision) string {
			return Code(w.RestartCards(t.Context(), d.Card.ID))
		},
		"cancelling its order": func(t *testing.T, w *World, d client.Decision) string {
			return Code(w.CancelWorkOrder(t.Context(), d.WorkOrder.ID))
		},
	}
	EachCase(t, unsupervised(), endings, func(t *testing.T, w *World, end func(*testing.T, *World, client.Decision) string) {
		w.Place("a release/publish")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		open := w.OpenDecision()

		require.Empty(t, end(t, w, open))
		require.Equal(t, "PERSON CANCELLED", w.Ladder()[2])
		require.NotContains(t, w.Waiting(), "DECISION")
		require.Equal(t, "CONFLICT", Code(w.ResolveDecision(t.Context(), client.DecisionResolveInput{DecisionID: open.ID, Action: "RETRY"})))
	})
}
