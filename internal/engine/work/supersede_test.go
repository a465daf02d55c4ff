package work_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAChangeUnderARunSupersedesItUntilAPersonRestartsIt(t *testing.T) {
	definition := line("review: {crew: [style, security], memory: [rules], policy: tools, retries: 2, retryOn: [crew], fallback: senior, next: done}") +
		"policies: {tools: {actions: {read: {effect: read}}, rules: [{allow: 'true'}]}}\n"
	EachWorld(t, definition, func(t *testing.T, w *World) {
		id := w.Place("a w/review")
		cardID, current := w.CardAt("w/review").ID, definition
		redefine := func(before, after string) func() {
			return func() {
				current = strings.Replace(current, before, after, 1)
				w.Apply(current)
			}
		}
		for _, change := range []struct {
			name       string
			make       func()
			supersedes bool
		}{
			{"title", func() { w.Edit(cardID, "b", "") }, true},
			{"the same title", func() { w.Edit(cardID, "b", "") }, false},
			{"input", func() { w.Edit(cardID, "", `{"n":1}`) }, true},
			{"the same input", func() { w.Edit(cardID, "", `{ "n": 1 }`) }, false},
			{"note", func() { w.Remember("rules", "Be brief.") }, true},
			{"the same note", func() { w.Remember("rules", "Be brief.") }, false},
			{"another note", func() { w.Remember("other", "Be kind.") }, false},
			{"list of notes", redefine("[rules]", "[rules, other]"), true},
			{"policy", redefine("effect: read", "effect: write"), true},
			{"roster", redefine("style, security", "style, legal"), true},
			{"retries", redefine("retries: 2", "retries: 3"), false},
		} {
			run := w.Claim("style")
			change.make()
			if !change.supersedes {
				require.Equal(t, "RUNNING", outcome(t, w, run.ID), change.name)
				restart(t, w, cardID)
				continue
			}
			require.Equal(t, "BLOCKED SUPERSEDED", outcome(t, w, run.ID), change.name)
			require.Equal(t, "RUN_NOT_ACTIVE", Code(finish(t, run)))
			w.Advance(time.Hour)
			require.Equal(t, client.CardStatusSuperseded, w.CardAt("w/review").Status)
			require.Equal(t, []string{"SUPERSEDED_CARD"}, w.Waiting())
			require.Equal(t, []string{"a UNMET"}, w.Items(id))
			restart(t, w, cardID)
			require.Empty(t, w.Waiting())
		}
		require.Empty(t, w.Ladder())
	})
}

func TestAPausedRunKeepsItsStopThroughAnyChange(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, memory: [rules], next: done}"), func(t *testing.T, w *World) {
		id := w.Place("a w/code")
		run := w.Claim("coder")
		run.Ask("Which branch?")
		w.Edit(run.Card.ID, "b", "")
		w.Remember("rules", "Be brief.")
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		require.Equal(t, "PAUSED CLARIFICATION_REQUESTED", outcome(t, w, run.ID))
		require.Equal(t, []string{"PAUSED_RUN"}, w.Waiting())
	})
}

func TestAPauseHoldsAllWorkAndStopsItsClocks(t *testing.T) {
	t.Parallel()
	definition := line(
		"code: {queue: coder, startWithin: 10m, retries: 1, next: done}", "write: {queue: writer, startWithin: 10m, next: done}",
		"ci: {wait: {signal: green, within: 10m}, next: done}", "publish: {call: {intakes: [w/code], within: 10m}, next: done}",
	)
	for _, scope := range []string{"order", "factory"} {
		t.Run(scope, func(t *testing.T) {
			EachWorld(t, definition, func(t *testing.T, w *World) {
				id := w.Place("call w/publish", "queued w/write", "wait w/ci", "signalled w/ci")
				pause := func() string { return Code(w.PauseWorkOrder(t.Context(), id)) }
				resume := func() string { return Code(w.ResumeWorkOrder(t.Context(), id)) }
				if scope == "factory" {
					pause = func() string { return Code(w.PauseFactory(t.Context(), "shop")) }
					resume = func() string { return Code(w.ResumeFactory(t.Context(), "shop")) }
				}
				w.Advance(6 * time.Minute)
				run := w.Claim("coder")
				require.Equal(t, []string{"", "CONFLICT"}, []string{pause(), pause()})
				require.Equal(t, "BLOCKED SUPERSEDED", outcome(t, w, run.ID))
				signal(t, w, w.CardAt("w/ci").ID, "green")

				w.Advance(30 * time.Minute)
				w.Scan()
				require.Nil(t, w.Poll("coder"))
				require.Nil(t, w.Poll("writer"))
				require.Empty(t, slices.Concat(w.Ladder(), w.Findings()))
				require.ElementsMatch(t, []string{
					"call w/publish PAUSED", "call w/code SUPERSEDED", "queued w/write PAUSED", "wait w/ci PAUSED", "signalled w/ci PAUSED",
				}, w.Board())

				require.Equal(t, []string{"", "CONFLICT"}, []string{resume(), resume()})
				require.Empty(t, w.Waiting())
				require.Equal(t, w.Now().Add(4*time.Minute), *w.CardAt("w/publish").DueAt)
				w.Advance(3 * time.Minute)
				require.Empty(t, w.Ladder())
				w.Advance(time.Minute)
				require.ElementsMatch(t, []string{
					"call w/publish WAITING", "call w/code QUEUED", "queued w/write STUCK", "wait w/ci STUCK", "signalled w/ci DONE",
				}, w.Board())
			})
		})
	}
}

func TestWorkStaysHeldUntilBothItsOrderAndItsFactoryAreResumed(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		Must(w.PauseFactory(t.Context(), "shop"))(t)
		id := w.Place("a w/code")
		require.Nil(t, w.Poll("coder"))
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		Must(w.ResumeFactory(t.Context(), "shop"))(t)
		restart(t, w, w.CardAt("w/code").ID)
		require.Nil(t, w.Poll("coder"))
		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		require.NotNil(t, w.Poll("coder"))
	})
}
