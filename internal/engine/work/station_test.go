package work_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestRetriesBackOffAndThenTheFallbackGetsOneGo(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, retries: 2, backoff: 10s, fallback: senior, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		for _, backoff := range []time.Duration{10 * time.Second, 20 * time.Second} {
			w.Claim("coder").Fail("NEVER_HEARD_OF")
			w.Advance(backoff - time.Second)
			require.Nil(t, w.Poll("coder"))
			w.Advance(time.Second)
		}
		w.Claim("coder").Fail("TIMEOUT")
		require.Empty(t, w.Ladder(), "the station's own rules come first")

		fallback := w.Claim("senior")
		require.Equal(t, "TIMEOUT", fallback.LastFailure.Code)
		fallback.Fail("RUNTIME_ERROR")
		requireStuck(t, w, "RUNTIME_ERROR RETRIES")

		w.Decide("RETRY")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		requireStuck(t, w, "RUNTIME_ERROR RETRIES")
	})
}

func TestOnlyTheClassesInRetryOnAreRetried(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, retries: 1, backoff: 0s, retryOn: [checks], fallback: senior, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		requireStuck(t, w, "RUNTIME_ERROR RUNTIME")
		w.Decide("RETRY")
		w.Claim("coder").Fail("CHECK_FAILED")
		w.Claim("coder").Fail("SECURITY_REVIEW_FAILED")
		requireStuck(t, w, "SECURITY_REVIEW_FAILED EVALUATION")
	})
}

func TestRetryAfterDelaysARetryByADayAtMostAndDoesNotSpendIt(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, retries: 2, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		for asked, delay := range map[time.Duration]time.Duration{3 * time.Hour: 3 * time.Hour, 900 * time.Hour: 24 * time.Hour} {
			run := w.Claim("coder")
			Must(run.As.FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: "PROVIDER_FAILED", RetryAfter: w.Now().Add(asked)}))(t)
			w.Advance(delay - time.Second)
			require.Nil(t, w.Poll("coder"))
			requireBoard(t, w, "a w/code QUEUED")
			w.Advance(time.Second)
		}
		for range 3 {
			w.Claim("coder").FailAlone("PROVIDER_FAILED")
			w.Advance(time.Minute)
		}
		requireStuck(t, w, "PROVIDER_FAILED RETRIES")
	})
}

func TestATimeoutLeavesOutTheTimeThatARunWasPaused(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, lease: 2h, timeout: 1h, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		run := w.Claim("coder")
		w.Advance(40 * time.Minute)
		run.Ask("Which branch?")
		w.Advance(10 * time.Hour)
		run.Clarify("main")

		w.Advance(19 * time.Minute)
		require.Equal(t, "RUNNING", outcome(t, w, run.ID))
		w.Advance(time.Minute)
		requireStuck(t, w, "TIMEOUT RUNTIME")
	})
}

func TestAnUnclaimedRunFailsUnlessItsQueueIsBusy(t *testing.T) {
	definition := line("code: {queue: coder, lease: 9h, timeout: 9h, startWithin: 10m, next: done}", "write: {queue: writer, startWithin: 10m, next: done}")
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("long w/code", "behind w/code", "alone w/write")
		long := w.Claim("coder")
		w.Advance(9 * time.Minute)
		require.Empty(t, w.Ladder())
		w.Advance(time.Minute)
		requireStuck(t, w, "NO_WORKER WORKER")
		w.Decide("DROP")

		w.Advance(time.Hour)
		w.Advance(5 * time.Minute)
		long.Complete("")
		w.Advance(9 * time.Minute)
		requireBoard(t, w, "long w/code DONE", "behind w/code QUEUED", "alone w/write DROPPED")
		w.Advance(time.Minute)
		requireStuck(t, w, "NO_WORKER WORKER")
	})
}

func TestTheExampleFactoryRunsAnOrderThroughEveryKindOfStation(t *testing.T) {
	EachWorld(t, string(Must(os.ReadFile("../../../examples/acme.yaml"))(t)), func(t *testing.T, w *World) {
		id := w.Place("a build/implement")
		w.Claim("coder").Complete(`{"patch":"p","tests":"pass"}`)
		w.Claim("reviewer").Complete(`{"review":"fine"}`)
		w.Claim("security-reviewer").Complete("")
		signal(t, w, w.CardAt("build/ci").ID, "ci-green")
		requireBoard(t, w, "a build/publish WAITING", "a docs/write QUEUED", "a billing/charge QUEUED")

		w.Claim("writer").Complete(`{"page":"d"}`)
		clerk := w.Claim("clerk")
		require.Equal(t, "payments", clerk.Policy)
		clerk.Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
		require.JSONEq(t, `{"patch":"p","tests":"pass","review":"fine","page":"d"}`, string(w.CardAt("build/publish").Artifacts))
		require.Empty(t, w.Ladder())
		require.Empty(t, w.Waiting())
	})
}
