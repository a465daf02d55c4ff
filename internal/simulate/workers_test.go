package simulate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

func TestWorkersThatGiveNoResultMeetTheStationsDeadlines(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: hotfix/triage}]
results:
  hotfix/triage: [lost, hangs, absent, {queue: expert, takes: 59m}]
expect: {order: COMPLETED, decisions: []}
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"30s a The run fails with WORKER_LOST: The worker sent no heartbeat for 30s.",
			"30s a The station tries again in 1m (retry 1 of 2).",
			"1h1m30s a The run fails with TIMEOUT: The run did not finish within 1h.",
			"1h1m30s a The station tries again in 2m (retry 2 of 2).",
			"1h13m30s a The run fails with NO_WORKER: No worker claimed it from senior within 10m.",
			"1h13m30s a The station falls back to the queue expert.",
			"2h12m30s a A worker from expert completes the run.",
		}, simulatetest.Steps(got, simulate.Failed, simulate.Retried, simulate.Completed))
	})
}

func TestOnlyAWorkerThatHangsFallsSilent(t *testing.T) {
	const quiet = `{format: 1, name: shop, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done, silence: 10m, retries: 2, backoff: 0s}}}}}`
	simulatetest.Each(t, quiet, `
items: [{key: a, intake: w/a}]
results:
  w/a: [hangs, {takes: 2h}, {takes: 30m}]
expect: {order: COMPLETED, decisions: []}
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"10m a The run fails with SILENT: The run showed no output and no action for 10m.",
			"1h10m a The run fails with TIMEOUT: The run did not finish within 1h.",
			"1h40m a A worker from q completes the run.",
		}, simulatetest.Steps(got, simulate.Failed, simulate.Completed))
	})
}

func TestACrewsMembersAreScriptedByQueueAndKeepEachOthersArtifacts(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: build/review}]
results:
  build/review:
    - {queue: auditor, fail: RUNTIME_ERROR}
    - {queue: reviewer, artifacts: {verdict: poor}, times: 2}
    - {queue: reviewer, artifacts: {verdict: fine}}
expect:
  decisions: [WORKFLOW lead RULES RETRY, WORKFLOW doctor RULES RETRY]
  order: COMPLETED
`, nil)
}

func TestWhatIsNotScriptedSucceedsWithPlaceholders(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: build/implement}, {key: b, intake: build/implement}, {key: c, intake: build/review, dependsOn: b}]
results:
  build/implement: {item: b, artifacts: {patch: null}}
  docs/write: lost
expect:
  paths: {a: [build/implement, done], c: [build/review, hotfix/triage, done]}
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, "0s b The run fails with MISSING_ARTIFACT: The run did not produce patch.", simulatetest.Steps(got, simulate.Failed)[0])
		require.Subset(t, got.Notes, []string{
			"A run at build/review had no scripted artifacts, so its checks saw only placeholders. Give it some under results.",
			"The scenario's results.docs/write was never used.",
		})
	})
}

func TestASignalCarriesItsDataOrNeverComes(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: build/ci}]
results:
  build/ci: [absent, {takes: 1h, data: {build: 7}}]
expect:
  decisions: [WORKFLOW lead RULES RETRY]
  paths: {a: [build/ci, build/deploy, done]}
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"1h a The card is stuck with WAIT_EXPIRED: The signal green did not come within 1h.", "2h a The signal green comes.",
		}, simulatetest.Steps(got, simulate.Stuck, simulate.Signalled), "one that comes on the stroke of its deadline is in time")
	})
}

func TestWeeksPassAtOnceAndTheScanKeepsItsBeat(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: docs/write}, {key: b, intake: docs/publish, dependsOn: a}]
results:
  docs/write: [{takes: 21d10s}, {takes: 5m}]
expect:
  alerts: [CALL_OVERDUE RESOLVED]
  decisions: [FACTORY chief RULES ESCALATE CHOSEN, PERSON CANCELLED]
  cards: [a docs/write DONE, b docs/publish DONE, b docs/write DONE]
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"21d2m"}, simulatetest.Times(got, simulate.Alerted), "the call was overdue at 21d1m40s")
		require.Equal(t, 2, *got.Cards[2].Parent)
	})
}

func TestBudgetsStopRuns(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ budget, result, stopsAt string }{
		"time":   {"time: 10m", "takes: 20m", "10m"},
		"tokens": {"tokens: 100", "tokens: 100, takes: 1m", "1m"},
		"cost":   {"cost: 1.50", "cost: 2, takes: 2m", "2m"},
		"runs":   {"runs: 1", "takes: 3m", "3m"},
	} {
		t.Run(name, func(t *testing.T) {
			simulatetest.Each(t, shop, `
items: [{key: a, intake: docs/write}, {key: b, intake: docs/write, dependsOn: a}]
budget: {`+test.budget+`}
results: {docs/write: {`+test.result+`}}
expect: {decisions: [PERSON PENDING]}
`, func(t *testing.T, got *simulate.Result) {
				require.Equal(t, []string{test.stopsAt}, simulatetest.Times(got, simulate.Stopped))
			})
		})
	}
}

func TestADoorTakesTheCardAndSaysThatNothingBehindItRan(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: build/implement}]
results:
  build/implement: {route: "other:deploy/ship"}
expect:
  paths: {a: [build/implement, "other:deploy/ship"]}
  cards: [a build/implement DONE]
  order: COMPLETED
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"The factory other was not simulated. Its doors were taken to exist and to accept any card."}, got.Notes)
	})
}
