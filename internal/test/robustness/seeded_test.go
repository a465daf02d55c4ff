package robustness

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/test/testenv"
)

var (
	firstSeed     = flag.Uint64("seed", 1, "the first seed to play")
	seeds         = flag.Uint64("seeds", 16, "how many seeds to play")
	operations    = flag.Int("operations", 200, "how many operations each seed makes before its faults stop")
	postgresEvery = flag.Uint64("postgres-every", 8, "play each seed that this divides on PostgreSQL, which is slower")
)

// seedsToReachEverything is a run long enough to be held to the list in everything.
const seedsToReachEverything = 500

var eventsToReach = []string{
	"queue.probed", "queue.resumed", "card.excused", "cap.reached", "all.paused", "loop.warned", "grant.used", "approval.given", "factory.restored",
}

var everything = append([]string{
	"action RETRY", "action HANDOFF", "action WAIT", "action REROUTE", "action REASSIGN", "action PAUSE_WORK_ORDER",
	"action REPLAN", "action DROP", "action ESCALATE",
	"alert CALL_OVERDUE", "alert ORDER_STUCK", "alert HANDOFFS_REFUSED", "alert PERSON_OVERDUE", "alert QUEUE_HELD",
	"stop EXECUTOR_REFUSED", "stop GUARDIAN_REFUSED", "stop CLARIFICATION_REQUESTED", "stop APPROVAL_REQUIRED",
	"stop AUTHORIZATION_REQUESTED", "stop POLICY_DENIED", "stop GUARDIAN_TERMINATED", "stop CAPABILITY_MISSING",
	"stop PROVIDER_UNAVAILABLE", "stop PROVIDER_INCOMPLETE", "stop PROVIDER_MISCONFIGURED", "stop INVALID_OUTPUT",
	"stop UNKNOWN_ACTION", "stop DISPATCH_UNCONFIRMED", "stop RUN_FAILED", "stop SUPERSEDED", "stop REVOKED", "stop BUDGET_EXHAUSTED",
	"stop APPROVAL_UNUSED", "stop ABANDONED", "stop LOOPING",
	"erase an order", "erase a run", "erasure refused over a dispatch", "erasure interrupted",
	"fault before a statement", "fault before a commit", "fault after a commit", "stale decision",
	"batch", "batch with an unknown outcome",
	"grant revoked after use", "grant used up", "settled by a grant",
	"held for a total", "approved by a quorum", "approver removed",
}, eventsToReach...)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestNothingIsLostDoubledOrLeftStuckWhateverTheSeed(t *testing.T) {
	t.Parallel()
	var (
		mu      sync.Mutex
		reached = map[string]int{}
	)
	// Parallel subtests would each be kept, with its world, until the last had ended.
	var players errgroup.Group
	players.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		players.Go(func() error {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				w := play(t, seed, seed%*postgresEvery == 0)
				mu.Lock()
				defer mu.Unlock()
				for what, times := range w.reached {
					reached[what] += times
				}
			})
			return nil
		})
	}
	require.NoError(t, players.Wait())
	for _, what := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%9d  %s", reached[what], what)
	}
	if *seeds >= seedsToReachEverything {
		require.Empty(t, slices.DeleteFunc(slices.Clone(everything), func(what string) bool { return reached[what] > 0 }), "never reached")
	}
}

func TestASeedPlaysTheSameWayEachTime(t *testing.T) {
	t.Parallel()
	// A test has one folder, and so one database.
	var first, second *world
	require.True(t, t.Run("first", func(t *testing.T) { first = play(t, *firstSeed, false) }))
	require.True(t, t.Run("second", func(t *testing.T) { second = play(t, *firstSeed, false) }))
	require.Equal(t, first.trace, second.trace)
	require.Equal(t, first.reached, second.reached)
}

// play makes a seed's operations under faults, then lets the work come to rest without a person, and then has a person end it.
func play(t *testing.T, seed uint64, onPostgres bool) *world {
	t.Helper()
	w := newWorld(t, seed, onPostgres)
	for i := range *operations {
		w.operate()
		if i%10 == 0 {
			w.checkLive()
		}
	}
	w.heal()
	w.checkOnlyPeopleAreAwaited()
	w.clearInbox()
	w.eraseTheRest()
	w.checkEverything()
	return w
}
