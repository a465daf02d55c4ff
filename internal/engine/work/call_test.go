package work_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const (
	caller  = "publish: {call: {intakes: [w/code, w/write]}, next: done}"
	writing = "write: {queue: writer, next: done}"
)

func TestACallFailsOnlyOnceNoChildIsLiveAndReopensOnlyTheUnfinished(t *testing.T) {
	EachWorld(t, line(caller, plain, writing)+"loopLimit: 1\n", func(t *testing.T, w *World) {
		w.Place("a w/publish")
		parent, child := w.CardAt("w/publish"), w.CardAt("w/code")
		require.Equal(t, []string{parent.ID, parent.ID}, []string{child.Parent.ID, child.RootCard.ID})

		drop(t, w, child.ID)
		require.Empty(t, w.Ladder())
		require.Equal(t, "CONFLICT", Code(w.RestartCards(t.Context(), parent.ID)), "it has a live child")
		w.Claim("writer").Complete("")
		requireStuck(t, w, "CALL_FAILED ROUTING")

		w.Decide("RETRY")
		requireBoard(t, w, "a w/publish WAITING", "a w/code DROPPED", "a w/write DONE", "a w/code QUEUED")
		w.Claim("coder").Complete("")
		require.Equal(t, client.CardStatusDone, w.CardAt("w/publish").Status)
	})
}

func TestACallOpensNoChildIfOneIntakeRefuses(t *testing.T) {
	EachWorld(t, line(caller, plain, "write: {queue: writer, requires: [outline], next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/publish")
		requireBoard(t, w, "a w/publish STUCK")
		requireStuck(t, w, "HANDOFF_REFUSED ROUTING")
	})
}

func TestACallOfItselfEndsAtTheLoopLimit(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, next: again}", "again: {call: {intakes: [w/code]}, next: done}")+"loopLimit: 2\n", func(t *testing.T, w *World) {
		id := w.Place("a w/code")
		w.Claim("coder").Complete("")
		w.Claim("coder").Complete("")
		requireBoard(t, w, "a w/again WAITING", "a w/again STUCK")
		require.Equal(t, []string{"a UNMET"}, w.Items(id))
	})
}

func TestWhatAChildOnlyInheritedNeverUndoesItsSiblingsWork(t *testing.T) {
	definition := line(
		"plan: {queue: planner, next: publish}", "publish: {call: {intakes: [w/code, w/write]}, next: ship}", plain, writing,
		`ship: {queue: shipper, accepts: card.title == "ready", next: done}`,
	)
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/plan")
		w.Claim("planner").Complete(`{"patch":"draft"}`)
		w.Claim("coder").Complete(`{"patch":"final"}`)
		w.Claim("writer").Complete(`{"page":"p"}`)
		requireStuck(t, w, "HANDOFF_REFUSED ROUTING")

		parent := w.CardAt("w/publish")
		require.JSONEq(t, `{"patch":"final","page":"p"}`, string(parent.Artifacts))
		w.Edit(parent.ID, "ready", "")
		restart(t, w, parent.ID)
		require.JSONEq(t, `{"patch":"final","page":"p"}`, string(w.Claim("shipper").Card.Artifacts))
	})
}

func TestARetriedCallsChildrenStartAfterItsBackoff(t *testing.T) {
	definition := line("publish: {call: {intakes: [w/code]}, retries: 1, retryOn: [routing], backoff: 5m, next: done}", plain)
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/publish")
		drop(t, w, w.CardAt("w/code").ID)
		require.Nil(t, w.Poll("coder"))
		w.Advance(5 * time.Minute)
		w.Claim("coder").Complete("")
		require.Equal(t, client.CardStatusDone, w.CardAt("w/publish").Status)
	})
}
