package supervisor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

func TestTheFactoryRungHasALimitForTheWholeOrder(t *testing.T) {
	simulatetest.Each(t, shopWith("limitPerOrder: 5", "limitPerOrder: 1"), `
items: [{key: a, intake: docs/write}, {key: b, intake: docs/write}]
results:
  docs/write: {fail: RUNTIME_ERROR, times: 2}
expect:
  decisions:
    - WORKFLOW SYSTEM ESCALATE AGENT_MISSING
    - FACTORY chief RULES ESCALATE CHOSEN
    - PERSON PENDING
    - WORKFLOW SYSTEM ESCALATE AGENT_MISSING
    - FACTORY chief LIMIT ESCALATE LIMIT_REACHED
    - PERSON PENDING
`, nil)
}

func TestADisabledSpecialistPassesTheDecisionUpAndSaysWhy(t *testing.T) {
	simulatetest.Each(t, shopWith("doctor: {", "doctor: {enabled: false, "), `
items: [{key: a, intake: build/implement}]
results:
  build/implement: {fail: CHECK_FAILED}
expect:
  decisions: [WORKFLOW doctor SYSTEM ESCALATE AGENT_MISSING, FACTORY chief RULES REROUTE hotfix/triage]
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, "0s a At the workflow rung, nobody is asked, and it passes up. The agent doctor is disabled.", simulatetest.Steps(got, simulate.Decided)[0])
	})
}

func TestARefusedHandoffPassesTheDecisionUp(t *testing.T) {
	simulatetest.Each(t, shopWith(prefers("lead", "HANDOFF")), `
items: [{key: a, intake: build/implement}]
results:
  build/implement: {fail: RUNTIME_ERROR}
expect:
  decisions: [WORKFLOW lead RULES HANDOFF build/review HANDOFF_REFUSED, FACTORY chief RULES REROUTE hotfix/triage]
  paths: {a: [build/implement, hotfix/triage, done]}
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"0s a build/review refuses the card: it requires patch."}, simulatetest.Steps(got, simulate.Refused))
	})
}

func TestASupervisorExtendsAnExpiredWaitByItsWholeLimit(t *testing.T) {
	simulatetest.Each(t, shopWith(prefers("lead", "WAIT")), `
items: [{key: a, intake: release/ci}]
results:
  release/ci: {takes: 150m}
expect:
  decisions: [WORKFLOW lead RULES WAIT, WORKFLOW lead RULES WAIT]
  order: COMPLETED
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"0s", "1h", "2h"}, simulatetest.Times(got, simulate.Waiting))
	})
}

func TestNoSupervisorIsAskedAboutAQuotaThatWillReset(t *testing.T) {
	simulatetest.Each(t, shop, `
items: [{key: a, intake: build/implement}]
results:
  build/implement: {fail: QUOTA, retryAfter: 1h}
expect:
  decisions: []
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"1h"}, simulatetest.Times(got, simulate.Completed))
	})
}

func TestTheScanRunsByItself(t *testing.T) {
	simulatetest.Each(t, shopWith("every: 100d", "every: 90m"), `
items: [{key: a, intake: release/publish}]
results:
  docs/write: absent
until: 2h
expect:
  alerts: [CALL_OVERDUE OPEN]
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"1h30m"}, simulatetest.Times(got, simulate.Alerted))
	})
}

func TestRefusalsCountFromWhenTheirAlertWasSettled(t *testing.T) {
	// The card is refused at 0s, 10m, 20m and 30m.
	simulatetest.Each(t, unsupervised("refusals: 3", "refusals: 2", "every: 100d", "every: 3m"), `
items: [{key: a, intake: build/implement}]
results:
  build/implement: {route: review, times: always}
person: {choose: retry, after: 10m, times: 3}
until: 1h
expect:
  alerts: [HANDOFFS_REFUSED RESOLVED, HANDOFFS_REFUSED OPEN]
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"12m", "30m"}, simulatetest.Times(got, simulate.Alerted))
	})
}
