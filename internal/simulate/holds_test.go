package simulate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

const (
	oneQueue   = `{format: 1, name: shop, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done}}}}}`
	threeItems = "items: [{key: a, intake: w/a}, {key: b, intake: w/a}, {key: c, intake: w/a}]\n"
	// heldOnce is what comes of a hold that ends well.
	heldOnce = "\nexpect: {order: COMPLETED, decisions: [], alerts: [QUEUE_HELD RESOLVED], inbox: []}"
)

func TestAQuotaHoldsTheQueueUntilAProbeGetsThrough(t *testing.T) {
	simulatetest.Each(t, oneQueue, threeItems+"results: {w/a: {fail: PROVIDER_FAILED, retryAfter: 2h}}"+heldOnce, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"0s a The card is excused, and spends no retry, turn or run on this.",
			"0s The queue q is held, since a quota is spent.",
			"2h b The queue q lets this card through, to try.",
			"2h The queue q resumes, since the card that it tried got through.",
		}, simulatetest.Steps(got, simulate.Held))
	})
}

func TestAPersonResumesAHeldQueue(t *testing.T) {
	const script = "results: {w/a: {fail: PROVIDER_FAILED, retryAfter: 2h}}\nperson: [{choose: resume, after: 5m}]"
	simulatetest.Each(t, oneQueue, threeItems+script+heldOnce, func(t *testing.T, got *simulate.Result) {
		require.Contains(t, simulatetest.Steps(got, simulate.Held), "5m The queue q resumes, since a person says so.")
	})
}

func TestAHeldQueueResumesWhenAWorkerComes(t *testing.T) {
	simulatetest.Each(t, oneQueue, threeItems+"results: {w/a: absent}"+heldOnce, nil)
}

func TestAQueueWhoseWorkerNeverComesRestsInTheInbox(t *testing.T) {
	const script = "results: {w/a: {worker: absent, times: always}}\nexpect: {decisions: [], inbox: [HELD_QUEUE]}"
	simulatetest.Each(t, oneQueue, threeItems+script, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, simulate.AtRest, got.Ending)
	})
}

func TestCardsThatAlwaysFailAlikeReachAPersonInTheEnd(t *testing.T) {
	const script = "results: {w/a: {fail: RUNTIME_ERROR, times: always}}\nexpect: {inbox: [DECISION, DECISION, DECISION]}"
	simulatetest.Each(t, oneQueue, threeItems+script, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"0s", "0s", "4h21m", "4h21m", "4h21m"}, simulatetest.Times(got, simulate.PersonAsked))
	})
}

func TestAFactorysCapHoldsItsQueuesUntilTheNextDay(t *testing.T) {
	const (
		factory = `{format: 1, name: shop, budget: {day: {cost: 10}}, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done}}}}}`
		script  = "items: [{key: a, intake: w/a}, {key: b, intake: w/a, dependsOn: [a]}]\nresults: {w/a: {cost: 10}}\nuntil: 2d\n" +
			"expect: {order: COMPLETED, decisions: [], inbox: []}"
	)
	simulatetest.Each(t, factory, script, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"0s The factory reaches its cap of 10.00 in cost for the day, which holds its queues.",
			"1d A new period begins, and the factory's queues resume.",
		}, simulatetest.Steps(got, simulate.Held))
	})
}
