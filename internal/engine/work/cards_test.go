package work_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestDroppingACardEndsAllThatIsUnderIt(t *testing.T) {
	EachWorld(t, line(caller, plain, writing), func(t *testing.T, w *World) {
		id := w.Place("a w/publish", "b w/code a")
		running := w.Claim("coder")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		decision, root := w.OpenDecision(), w.CardAt("w/publish")

		drop(t, w, root.ID)
		requireBoard(t, w, "a w/publish DROPPED", "a w/code DROPPED", "a w/write DROPPED")
		require.Equal(t, "REVOKED REVOKED", outcome(t, w, running.ID))
		require.Equal(t, client.DecisionStatusCancelled, Must(w.Decision(t.Context(), decision.ID))(t).Status)
		require.Equal(t, []string{"a UNMET", "b WAITING"}, w.Items(id))
		require.Equal(t, []string{"WORK_ORDER"}, w.Waiting(), "the order is open with no live card")

		require.Equal(t, "RUN_NOT_ACTIVE", Code(finish(t, running)))
		require.Equal(t, "CONFLICT", Code(w.DropCards(t.Context(), root.ID)))
		require.Equal(t, "CONFLICT", Code(w.RestartCards(t.Context(), root.ID)))
		require.Equal(t, "CONFLICT", Code(w.EditCard(t.Context(), client.CardEditInput{CardID: root.ID, Title: "b"})))
		Must(w.CancelWorkOrder(t.Context(), id))(t)
		require.Empty(t, w.Waiting())
	})
}

func TestADeletedCardIsHiddenAndKeepsItsHistory(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		id := w.Place("done w/code", "live w/code")
		done, live := w.Claim("coder").Complete(""), w.Claim("coder")
		Must(w.DeleteCards(t.Context(), done.Card.ID, live.Card.ID))(t)

		requireBoard(t, w)
		require.Equal(t, []string{"done FINISHED", "live UNMET"}, w.Items(id))
		require.True(t, Must(w.Card(t.Context(), live.Card.ID))(t).Deleted)
		runs := Must(client.Collect(w.CardRuns(t.Context(), live.Card.ID)))(t)
		require.Len(t, runs, 1)
		require.Equal(t, client.RunStatusRevoked, runs[0].Status)
		require.Equal(t, "CONFLICT", Code(w.DeleteCards(t.Context(), live.Card.ID)))
	})
}

func TestCardsOfSeveralOrdersChangeTogetherOrNotAtAll(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		w.Place("a w/code")
		w.Place("b w/code")
		w.Place("c w/code")
		a, b, c := w.Claim("coder"), w.Claim("coder"), w.Claim("coder").Complete("")

		require.Equal(t, "CONFLICT", Code(w.DropCards(t.Context(), a.Card.ID, c.Card.ID)))
		require.Equal(t, "NOT_FOUND", Code(w.DropCards(t.Context(), a.Card.ID, "card_0")))
		require.Equal(t, "INVALID_INPUT", Code(w.EditCard(t.Context(), client.CardEditInput{CardID: a.Card.ID, Title: " "})))
		requireBoard(t, w, "a w/code RUNNING", "b w/code RUNNING", "c w/code DONE")

		Must(w.RestartCards(t.Context(), b.Card.ID, a.Card.ID, b.Card.ID))(t)
		requireBoard(t, w, "a w/code QUEUED", "b w/code QUEUED", "c w/code DONE")
		require.Equal(t, "BLOCKED SUPERSEDED", outcome(t, w, a.ID))
	})
}

func TestEditingACardBetweenTurnsStartsItsCrewAgain(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/review")
		run := w.Claim("style").Complete(`{"style":"ok"}`)
		w.Edit(run.Card.ID, "b", "")
		require.Nil(t, w.Poll("security"))
		again := w.Claim("style")
		require.Equal(t, "b", again.Task)
		require.NotContains(t, string(again.Artifacts), "style")
	})
}
