package supervisor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// fanOut has a station that calls n intakes, all served by one queue.
func fanOut(n int) string {
	var intakes, called, stations []string
	for i := range n {
		intakes, called = append(intakes, fmt.Sprintf("s%d", i)), append(called, fmt.Sprintf("part/s%d", i))
		stations = append(stations, fmt.Sprintf("s%d: {queue: part, next: done}", i))
	}
	return fmt.Sprintf(`{format: 1, name: fan, workflows: {
  whole: {intakes: [split], stations: {split: {call: {intakes: [%s]}, next: done}}},
  part: {intakes: [%s], stations: {%s}}}}`, strings.Join(called, ", "), strings.Join(intakes, ", "), strings.Join(stations, ", "))
}

func TestCardsOfOnePieceThatFailAtOnceHaveOneOpenDecision(t *testing.T) {
	const children = 12
	EachWorld(t, fanOut(children), func(t *testing.T, w *World) {
		w.Place("a whole/split")
		var runs []*Held
		for range children {
			runs = append(runs, w.Claim("part"))
		}
		servers := w.Replicas()

		results := Race(children, func(i int) string {
			return Code(servers[i%2].WithToken(runs[i].Credential).FailRun(t.Context(), client.RunFailInput{RunID: runs[i].ID, Code: "RUNTIME_ERROR"}))
		})

		require.Equal(t, map[string]int{"": children}, results)
		requireLadder(t, w, "WORKFLOW PENDING")
		raised := map[string]bool{}
		for range children {
			raised[w.Decide("DROP").Card.ID] = true
		}
		require.Len(t, raised, children, "each is raised in its turn")
		require.Equal(t, "CALL_FAILED", w.OpenDecision().FailureCode)
	})
}

func TestTheClaimLastsUntilWhatTheDecisionStartedRests(t *testing.T) {
	t.Parallel()
	rests := map[string]func(retry *Held){
		"it ends":   func(retry *Held) { retry.Complete("") },
		"it pauses": func(retry *Held) { retry.Ask("Which one?") },
	}
	EachCase(t, shop, rests, func(t *testing.T, w *World, rest func(*Held)) {
		w.Place("a release/publish")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Claim("writer").Fail("CHECK_FAILED")
		retry := w.Claim("coder")
		requireLadder(t, w, "WORKFLOW lead RULES RETRY")
		require.Contains(t, w.CardAt("docs/write").StatusReason, "waits behind the claim")

		w.HoldJobs = true
		rest(retry)
		open := w.OpenDecision()
		require.Equal(t, []string{"write", "CHECK_FAILED"}, []string{open.Card.Station, open.FailureCode})
	})
}

func TestAClaimThatAnAlertTookOverStillWaitsForItsRetry(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a release/publish")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Claim("writer").Fail("CHECK_FAILED")
		w.Advance(time.Hour)
		w.Scan()
		w.Decide("WAIT")
		require.Empty(t, w.OpenDecisions())

		w.Claim("coder").Complete("")
		require.Equal(t, "write", w.OpenDecision().Card.Station)
	})
}
