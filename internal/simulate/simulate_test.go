package simulate_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
	. "github.com/andon/andon/internal/test/servertest"
)

const oneItem = "items: [{key: a, intake: build/implement}]\n"

func TestAMissedExpectationIsShownBesideWhatHappened(t *testing.T) {
	t.Parallel()
	got := simulatetest.Play(t, SQLite, shop, oneItem+`
results: {build/implement: [{fail: TIMEOUT, times: 2}, {takes: 10m}]}
expect:
  order: open
  items: {a: finished, a-2: finished}
  paths: {a: [build/implement, hotfix/triage]}
  within: 9m
  decisions: [retry lead]
  inbox: [decision]
  cards: [a done done]
  alerts: []
`)
	require.False(t, got.Passed)
	var rows []string
	for _, e := range got.Expectations {
		rows = append(rows, fmt.Sprintf("%t | %s | %s | %s", e.Met, e.Subject, e.Expected, e.Actual))
	}
	require.Equal(t, []string{
		"false | order | OPEN | COMPLETED",
		"true | item a | FINISHED | FINISHED",
		"false | item a-2 | FINISHED | nothing",
		"false | path of a | build/implement → hotfix/triage | build/implement → done",
		"false | time | at most 9m | 10m",
		"true | decision 1 | RETRY lead | WORKFLOW lead RULES RETRY",
		"false | decision 2 | nothing | WORKFLOW lead RULES RETRY",
		"false | inbox entry 1 | DECISION | nothing",
		"false | card 1 | a DONE DONE | a build/implement DONE",
		"true | alerts | nothing | nothing",
	}, rows)
}

func TestWorkThatIsStillGoingMeetsNoLimitOfTime(t *testing.T) {
	t.Parallel()
	got := simulatetest.Play(t, SQLite, shop, `
items: [{key: a, intake: docs/write}]
results: {docs/write: {takes: 20m}}
until: 2m
expect: {within: 1m}
`)
	require.Equal(t, []simulate.Expectation{{Subject: "time", Expected: "at most 1m", Actual: "not at rest when it stopped"}}, got.Expectations)
	require.False(t, got.Passed)
}

func TestTheSameFilesGiveTheSameResult(t *testing.T) {
	t.Parallel()
	scenario := Must(simulatetest.Read(t, shop, `
items: [{key: a, intake: hotfix/triage}, {key: b, intake: hotfix/triage}, {key: c, intake: build/ci}, {key: d, intake: docs/publish}, {key: e, intake: build/ci}]
results:
  hotfix/triage: {worker: lost, times: always}
  build/ci: {signal: absent, times: always}
  docs/write: {worker: absent, times: always}
replies: {chief: [invalid, escalate, unavailable]}
`))(t)
	play := func() *simulate.Result {
		return Must(simulate.Run(t.Context(), scenario, simulate.Options{RealTime: time.Hour}))(t)
	}
	first := play()
	require.Greater(t, len(first.Path), 50)
	require.Equal(t, first, play())
}

func TestALoopIsCutShortAndDoesNotPass(t *testing.T) {
	t.Parallel()
	// Each retry is refused at once, so that jobs alone keep the loop going.
	definition := shopWith("intakes: [implement, review, ci]", "intakes: [deploy]", "{agent: lead}", "{agent: lead, limitPerPiece: 1000000}")
	scenario := Must(simulatetest.Read(t, definition, "items: [{key: a, intake: build/deploy}]"))(t)
	got := Must(simulate.Run(t.Context(), scenario, simulate.Options{Steps: 40, RealTime: time.Hour}))(t)
	require.Equal(t, simulate.CutShort, got.Ending)
	require.False(t, got.Passed)
	require.Contains(t, got.Summary, "limit of 40 steps")
	require.InDelta(t, 40, len(got.Path), 5)
}

func TestRealTimeIsBoundedAndNothingIsLeftBehind(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	scenario := Must(simulatetest.Read(t, shop, oneItem))(t)

	got := Must(simulate.Run(t.Context(), scenario, simulate.Options{RealTime: time.Nanosecond}))(t)
	require.Equal(t, simulate.CutShort, got.Ending)
	require.Contains(t, got.Summary, "limit of 1ns of real time")

	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := simulate.Run(interrupted, scenario, simulate.Options{})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, Must(os.ReadDir(dir))(t))
}

func TestCallsThatCouldRunAwayWithinOneChangeAreRefused(t *testing.T) {
	t.Parallel()
	manyItems := "items:\n"
	for i := range simulate.MaxItems {
		manyItems += fmt.Sprintf("  - {key: item%d, intake: docs/write}\n", i)
	}
	for _, definition := range []string{
		shopWith("name: shop", "name: shop\nloopLimit: 100", "intakes: [docs/write]", "intakes: [docs/publish]"),
		shopWith("publish: {", "publish: {retries: 100, retryOn: routing, "),
	} {
		_, err := simulate.Run(t.Context(), Must(simulatetest.Read(t, definition, manyItems))(t), simulate.Options{})
		require.True(t, fault.Is(err, fault.LimitExceeded), err)
	}
}
