package work_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnEarlySignalCountsAndIsUsedOnce(t *testing.T) {
	definition := line("code: {queue: coder, next: ci}", "ci: {wait: {signal: green}, next: again}", "again: {wait: {signal: green}, next: done}",
		"alarm: {wait: {signal: red}, next: done}")
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/code")
		green := client.CardSignalInput{CardID: w.CardAt("w/code").ID, Signal: "green", Data: json.RawMessage(`{"build":7}`), IdempotencyKey: "k"}
		for range 2 {
			Must(w.SignalCard(t.Context(), green))(t)
		}
		signal(t, w, green.CardID, "red")
		w.Claim("coder").Complete("")
		requireBoard(t, w, "a w/again WAITING")
		require.JSONEq(t, `{"green":{"build":7}}`, string(w.CardAt("w/again").Artifacts))

		signal(t, w, green.CardID, "green")
		requireBoard(t, w, "a w/again DONE")
		green.IdempotencyKey = ""
		require.Equal(t, "CONFLICT", Code(w.SignalCard(t.Context(), green)))
	})
}

func TestASignalThatCouldNeverBeUsedIsRefused(t *testing.T) {
	definition := line("code: {queue: coder, next: release/ci}", "publish: {call: {intakes: [legal/sign]}, next: done}") + `
  release: {intakes: [ci], stations: {ci: {wait: {signal: ci-green}, next: done}}}
  legal: {intakes: [sign], stations: {sign: {wait: {signal: signed}, next: done}}}
`
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("a w/code", "b w/publish")
		for _, row := range []struct{ station, signal, message string }{
			{"w/code", "ci-gren", `did you mean "ci-green"?`},
			{"w/publish", "signed", `expected "ci-green"`}, // It is the child that waits.
			{"legal/sign", "ci-green", `expected "signed"`},
		} {
			_, err := w.SignalCard(t.Context(), client.CardSignalInput{CardID: w.CardAt(row.station).ID, Signal: row.signal})
			require.Equal(t, client.CodeInvalidInput, client.CodeOf(err), row.signal)
			require.ErrorContains(t, err, row.message)
		}

		signal(t, w, w.CardAt("w/code").ID, "ci-green")
		w.Claim("coder").Complete("")
		require.Equal(t, "a release/ci DONE", w.Board()[0], "one for a later workflow is kept")
	})
}

func TestASignalIsDroppedWhenItsCardGoesBack(t *testing.T) {
	definition := line("code: {queue: coder, next: review}", "review: {queue: reviewer, next: ci, routes: [code]}", "ci: {wait: {signal: green}, next: done}")
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("stale w/code")
		w.Claim("coder").Complete("")
		signal(t, w, w.CardAt("w/review").ID, "green")
		w.Claim("reviewer").CompleteTo("code", "")
		w.Claim("coder").Complete("")
		w.Claim("reviewer").Complete("")

		w.Place("fresh w/code")
		w.Claim("coder").Complete("")
		w.Claim("reviewer").CompleteTo("code", "")
		signal(t, w, w.CardAt("w/code").ID, "green")
		w.Claim("coder").Complete("")
		w.Claim("reviewer").Complete("")
		requireBoard(t, w, "stale w/ci WAITING", "fresh w/ci DONE")
	})
}

func TestAnExpiredWaitCanBeExtendedAndTakesALateSignal(t *testing.T) {
	EachWorld(t, line("ci: {wait: {signal: green, within: 30m}, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/ci")
		w.Advance(30 * time.Minute)
		requireStuck(t, w, "WAIT_EXPIRED ROUTING")
		w.Decide("WAIT")
		card := w.CardAt("w/ci")
		require.Equal(t, w.Now().Add(30*time.Minute), *card.DueAt)

		w.Advance(30 * time.Minute)
		requireStuck(t, w, "WAIT_EXPIRED ROUTING")
		signal(t, w, card.ID, "green")
		requireBoard(t, w, "a w/ci DONE")
		require.Empty(t, w.Waiting())
	})
}

func TestARetriedWaitGetsItsBackoffAndThenAFullTerm(t *testing.T) {
	EachWorld(t, line("ci: {wait: {signal: green, within: 30m}, retries: 1, retryOn: [routing], backoff: 5m, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/ci")
		w.Advance(30 * time.Minute)
		require.Equal(t, w.Now().Add(35*time.Minute), *w.CardAt("w/ci").DueAt)
	})
}
