package simulate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

func TestScriptedRepliesAreHandledAsAModelsWouldBe(t *testing.T) {
	t.Parallel()
	const (
		obeyed   = "WORKFLOW lead MODEL RETRY"
		failed   = "WORKFLOW lead FAILED SUPERVISOR_FAILED, PERSON PENDING"
		rerouted = ", FACTORY chief RULES REROUTE hotfix/triage"
	)
	for name, test := range map[string]struct {
		models, replies, decisions string
		unusable                   int
	}{
		"one on offer":             {"rules", "handoff to hotfix/triage", "WORKFLOW lead MODEL HANDOFF hotfix/triage", 0},
		"an action not on offer":   {"a/b", "replan", "WORKFLOW lead MODEL REPLAN NOT_OFFERED" + rerouted, 0},
		"a station not on offer":   {"a/b", "handoff docs/write", "WORKFLOW lead MODEL HANDOFF docs/write NOT_OFFERED" + rerouted, 0},
		"its own text":             {"a/b", `{text: '{"action": "FLY", "reason": ""}'}`, "WORKFLOW lead MODEL ESCALATE NOT_OFFERED" + rerouted, 0},
		"invalid twice":            {"a/b", "invalid", failed, 2},
		"invalid, then repaired":   {"a/b", "invalid, retry", obeyed, 1},
		"a refusal":                {"a/b, c/d", "refusal, retry", failed, 1},
		"an outage":                {"a/b", "unavailable, retry", failed, 1},
		"an outage and a fallback": {"a/b, c/d", "unavailable, retry", obeyed, 1},
		"an outage and then rules": {"a/b, c/d, rules", "unavailable", "WORKFLOW lead RULES RETRY", 2},
	} {
		t.Run(name, func(t *testing.T) {
			simulatetest.Each(t, shopWith("name: shop", "name: shop\nmodel: ["+test.models+"]"), `
items: [{key: a, intake: build/implement}]
results: {build/implement: {fail: RUNTIME_ERROR}}
replies: {lead: [`+test.replies+`]}
expect: {decisions: [`+test.decisions+`]}
`, func(t *testing.T, got *simulate.Result) {
				require.Len(t, simulatetest.Steps(got, simulate.Unusable), test.unusable)
			})
		})
	}
}

func TestAnAgentWithNoReplyLeftFollowsRulesAndTheResultSaysSo(t *testing.T) {
	simulatetest.Each(t, shopWith("  lead: {", "  lead: {model: openai/big, "), `
items: [{key: a, intake: build/implement}]
results: {build/implement: {fail: RUNTIME_ERROR, times: always}}
replies: {lead: retry}
expect:
  decisions:
    - WORKFLOW lead MODEL RETRY
    - WORKFLOW lead RULES RETRY
    - WORKFLOW lead LIMIT ESCALATE LIMIT_REACHED
    - FACTORY chief RULES REROUTE hotfix/triage
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"The agent lead ran out of scripted replies, so it followed rules in place of openai/big.",
			"The agent chief has no scripted replies, so it followed rules.",
		}, got.Notes)
	})
}

const partlyMet = `
items: [{key: a, intake: docs/write}, {key: b, intake: docs/write}]
results: {docs/write: {item: b, fail: RUNTIME_ERROR}}
`

func TestAPersonReplansAndAcceptsAScriptedPlan(t *testing.T) {
	simulatetest.Each(t, shop, partlyMet+`
replies:
  planner:
    - plan: {key: wrong, intake: docs/write, covers: a}
    - plan: {key: unwanted, intake: docs/write, covers: b}
    - plan: [{key: fix, intake: hotfix/triage, covers: b}]
person: [replan, replan, reject, replan, {choose: accept, after: 20m}]
expect:
  items: {b: COVERED, unwanted: REJECTED, fix: FINISHED}
  order: COMPLETED
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			`0s The replan adds nothing. The plan broke a rule: items[0].covers: "a" is not an unmet item.`,
			"0s unwanted planner proposes this item at docs/write, to cover b.",
			"0s The new items are rejected.",
			"0s fix planner proposes this item at hotfix/triage, to cover b.",
			"20m The new items are accepted.",
		}, simulatetest.Steps(got, simulate.Replanned))
	})
}

func TestAPersonReplansAnOrderThatHasNoLiveCard(t *testing.T) {
	simulatetest.Each(t, shop, partlyMet+`
person: [drop, replan]
expect:
  inbox: [WORK_ORDER, PROPOSED_ITEMS]
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{
			"0s A person asks for a replan.", "0s b-2 planner proposes this item at docs/write, to cover b.",
		}, simulatetest.Steps(got, simulate.Replanned))
	})
}

func TestTheFactorysSupervisorReplansByRules(t *testing.T) {
	simulatetest.Each(t, shopWith("suggest", "act"), partlyMet+`
expect:
  decisions: [WORKFLOW SYSTEM ESCALATE AGENT_MISSING, FACTORY chief RULES REPLAN]
  cards: [a docs/write DONE, b docs/write DROPPED, b-2 docs/write DONE]
`, nil)
}

func TestAPersonResumesIsRefusedAndCancels(t *testing.T) {
	simulatetest.Each(t, shop, partlyMet+`
replies: {chief: [pause_work_order, escalate]}
person: [{choose: resume, after: 2h}, {choose: wait, times: always}, cancel]
expect:
  order: CANCELLED
  alerts: [PERSON_OVERDUE RESOLVED]
  inbox: []
`, func(t *testing.T, got *simulate.Result) {
		require.Equal(t, []string{"0s The order is paused.", "2h The order is resumed.", "2h The order is cancelled."}, simulatetest.Steps(got, simulate.OrderChanged))
		require.Len(t, simulatetest.Steps(got, simulate.Unusable), 1)
		require.Contains(t, simulatetest.Steps(got, simulate.Unusable)[0], "WAIT is not on offer; choose one of: RETRY")
	})
}

func TestAPersonChoosesForOneItemWhileTheScanRaisesTheOrder(t *testing.T) {
	simulatetest.Each(t, shopWith("supervisor: {agent: chief}", ""), `
items: [{key: a, intake: docs/write}, {key: b, intake: hotfix/triage}]
results:
  docs/write: {fail: CHECK_FAILED}
  hotfix/triage: {fail: CHECK_FAILED}
person: {choose: drop, item: b, after: 5m}
until: 30m
expect:
  cards: [a docs/write STUCK, b hotfix/triage DROPPED]
  alerts: [ORDER_STUCK RESOLVED]
  inbox: [DECISION]
`, func(t *testing.T, got *simulate.Result) { require.Equal(t, simulate.TimeUp, got.Ending) })
}
