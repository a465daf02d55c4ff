package work_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// countGoes fails the checks of every run until none is left, and counts the goes that each card had.
func countGoes(w *World) map[string]int {
	goes := map[string]int{}
	drain(w, func(run *Held) {
		goes[run.Task]++
		run.Fail("CHECK_FAILED")
	})
	return goes
}

func TestCardsHaveAllTheirRetriesAfterAHold(t *testing.T) {
	eachSoundWorld(t, coding("retries: 2, backoff: 0s, retryOn: [runtime, checks]"), func(t *testing.T, w *World) {
		placeMany(w, 4)
		require.Equal(t, 3, drain(w, crash))
		w.Advance(time.Minute)
		require.Equal(t, 1, drain(w, crash))
		w.Advance(4 * time.Minute)
		require.Equal(t, map[string]int{"item-0": 3, "item-1": 3, "item-2": 3, "item-3": 3}, countGoes(w))
	})
}

func TestACardThatClimbedJustBeforeAHoldGetsItsTurnsBack(t *testing.T) {
	supervised := strings.Replace(coding("retries: 1, backoff: 0s, retryOn: [runtime, checks]"), "  w:\n", "  w:\n    supervisor: {agent: lead, limitPerPiece: 1}\n", 1) +
		"agents: {lead: {instructions: Try again., prefer: [RETRY]}, chief: {instructions: Ask., prefer: [ESCALATE]}}\n" +
		"supervisor: {agent: chief, limitPerPiece: 1, limitPerOrder: 1}\n"
	eachSoundWorld(t, supervised, func(t *testing.T, w *World) {
		w.Place("first w/code")
		require.Equal(t, 3, drain(w, crash))
		climb := w.Ladder()
		require.Equal(t, []string{"DECISION"}, w.Waiting())

		others := w.Place("b w/code", "c w/code")
		failAlike(w, 2)
		requireHeld(t, w, "FAILURES 3")
		Must(w.CancelWorkOrder(t.Context(), others))(t)

		w.Advance(time.Minute)
		require.Equal(t, map[string]int{"first": 3}, countGoes(w))
		require.Equal(t, climb, w.Ladder()[len(climb):], "each rung is asked as if for the first time")
	})
}

func TestAHoldGivesBackNoRetryThatACardSpentOnItsOwnFault(t *testing.T) {
	eachSoundWorld(t, coding("retries: 2, backoff: 0s, retryOn: [runtime, checks]"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		w.Claim("coder").Fail("CHECK_FAILED")
		hitQuota(t, w, w.Claim("coder"), w.Now().Add(time.Hour))
		w.Advance(time.Hour)

		next := w.Claim("coder")
		require.Equal(t, "CHECK_FAILED", next.LastFailure.Code, "the next run is told what it can mend")
		next.Fail("CHECK_FAILED")
		w.Advance(0)
		require.Equal(t, map[string]int{"a": 1}, countGoes(w))
	})
}

func TestAHoldCostsAnOrderNoRunsAndNoTime(t *testing.T) {
	eachSoundWorld(t, coding("retries: 1, backoff: 0s"), func(t *testing.T, w *World) {
		id := placeWithin(t, w, client.BudgetInput{Runs: new(4), Time: "10m"}, 4)
		running := claimEach(w, 4)
		w.Advance(8 * time.Minute)
		for _, run := range running {
			crash(run)
		}
		for range 3 {
			requireHeld(t, w, "FAILURES 4")
			w.Advance(time.Hour)
			crash(w.Claim("coder"))
		}
		w.Advance(time.Hour)
		w.Claim("coder").Complete("")
		w.Advance(9 * time.Minute)
		requireFinishes(t, w, id)
	})
}

func TestTokensThatAnExcusedRunUsedStillCount(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id := placeWithin(t, w, client.BudgetInput{Tokens: new(int64(100))}, 1)
		usage := &client.UsageInput{InputTokens: new(int64(100))}
		failWith(t, w, w.Claim("coder"), client.RunFailInput{Code: "PROVIDER_FAILED", RetryAfter: w.Now().Add(time.Hour), Usage: usage})
		w.Advance(time.Hour)
		require.Nil(t, w.Poll("coder"))
		w.Advance(0)
		require.EqualValues(t, 100, *w.Order(id).Usage.InputTokens)
		requireStuck(t, w, "BUDGET_EXHAUSTED")
	})
}

func TestACallIsNotOverdueForTheTimeThatItsChildWasHeld(t *testing.T) {
	eachSoundWorld(t, line(plain, "all: {call: {intakes: [w/code], within: 1h}, next: done}"), func(t *testing.T, w *World) {
		id := w.Place("a w/all")
		hitQuota(t, w, w.Claim("coder"), w.Now().Add(5*time.Hour))
		for range 5 {
			w.Advance(time.Hour)
			w.Scan()
		}
		require.Equal(t, []string{"QUEUE_HELD open"}, w.Findings())
		requireFinishes(t, w, id)
	})
}
