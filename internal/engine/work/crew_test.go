package work_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACrewTakesTurnsWithinOneRun(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], produces: [style, security], next: done}"), func(t *testing.T, w *World) {
		id := w.Place("a w/review")
		require.Nil(t, w.Poll("security"))
		first := w.Claim("style")
		Must(beat(t, first, &client.UsageInput{InputTokens: new(int64(30)), Cost: "0.25"}))(t)
		require.Equal(t, client.RunStatusQueued, first.Complete(`{"style":"ok"}`).Status)

		second := w.Claim("security")
		require.Equal(t, first.ID, second.ID)
		require.JSONEq(t, `{"style":"ok"}`, string(second.Artifacts))
		require.Equal(t, "UNAUTHENTICATED", Code(finish(t, first)), "one member cannot take another's turn")
		Must(beat(t, second, &client.UsageInput{InputTokens: new(int64(12)), Cost: "0.5"}))(t)
		require.Equal(t, client.RunStatusCompleted, second.Complete(`{"security":"ok"}`).Status)
		require.Equal(t, client.Usage{InputTokens: new(int64(42)), Cost: "0.75"}, w.Order(id).Usage)
	})
}

func TestAFailureInATurnIsTheCrewsAndTheNextGoStartsAtTheTop(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], next: done, routes: [code]}", plain), func(t *testing.T, w *World) {
		w.Place("a w/review")
		for failure, fail := range map[string]func(){
			"RUNTIME_ERROR CREW":           func() { w.Claim("security").Fail("RUNTIME_ERROR") },
			"EVALUATION_FAILED EVALUATION": func() { w.Claim("security").Fail("EVALUATION_FAILED") },
			"NO_WORKER CREW":               func() { w.Advance(10 * time.Minute) },
			"WORKER_LOST CREW": func() {
				w.Claim("security")
				w.Advance(30 * time.Second)
			},
		} {
			w.Claim("style").Complete("")
			fail()
			requireStuck(t, w, failure)
			w.Decide("RETRY")
		}

		w.Claim("style").CompleteTo("code", "")
		w.Claim("security").CompleteTo("done", "")
		requireBoard(t, w, "a w/code QUEUED")
	})
}

func TestNoMemberIsSkippedWhenTheCrewChanges(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], retryOn: [crew], fallback: senior, next: done}"), func(t *testing.T, w *World) {
		w.Place("alone w/review")
		w.Claim("style").Fail("RUNTIME_ERROR")
		w.Claim("senior").Complete("")
		requireBoard(t, w, "alone w/review DONE")

		w.Place("midway w/review", "fallen w/review")
		w.Claim("style").Complete("")
		w.Claim("style").Fail("RUNTIME_ERROR")
		w.Apply(line("review: {crew: [legal, security], next: done}"))
		require.Nil(t, w.Poll("security"))
		for _, queue := range []string{"legal", "legal", "security", "security"} {
			w.Claim(queue).Complete("")
		}
		requireBoard(t, w, "alone w/review DONE", "midway w/review DONE", "fallen w/review DONE")
	})
}

func TestACrewsTurnsShareTheTimeoutOfTheirRun(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], lease: 2h, timeout: 1h, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/review")
		first := w.Claim("style")
		w.Advance(40 * time.Minute)
		first.Complete("")
		w.Advance(5 * time.Minute)
		w.Claim("security")
		w.Advance(19 * time.Minute)
		requireBoard(t, w, "a w/review RUNNING")
		w.Advance(time.Minute)
		requireStuck(t, w, "TIMEOUT CREW")
	})
}
