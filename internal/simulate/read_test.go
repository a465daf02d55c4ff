package simulate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

func TestEveryFaultComesAtOnceWithItsLine(t *testing.T) {
	t.Parallel()
	// Each line that has a fault says in its comment what the message holds.
	const scenario = `items:
  - {key: first, intake: build/implment}       # did you mean "build/implement"?
  - {key: second, intake: docs/write, dependsOn: frist} # did you mean "first"?
  - {key: second, intake: docs/write}          # already the key
  - {key: third}                               # "intake" is required
budget: {cost: lots}                           # budget.cost
untl: 1h                                       # did you mean "until"?
results:
  build/revew:  [ok]                           # did you mean "build/review"?
  docs/publish: [ok]                           # a call has no result
  build/ci:
    - lost                                     # expected "ok" or "absent"
    - {signal: absent, takes: 1h}              # does not go with
  build/review:
    - hang                                     # did you mean "hangs"?
    - {queue: auditer}                         # did you mean "auditor"?
    - {item: secnod}                           # did you mean "second"?
    - {fail: X, route: done}                   # does not go with a failure
    - {fail: }                                 # needs a value
    - {message: Why}                           # without "fail"
    - {worker: lost, takes: 1m}                # does not go with
    - {route: deplyo}                          # did you mean "build/deploy"?
    - {takes: 5}                               # needs a unit
    - {times: 0}                               # must be from 1
replies:
  chef:  [escalate]                            # did you mean "chief"?
  lead:
    - retyr                                    # did you mean "retry"?
    - handoff                                  # needs a destination
    - retry escalate                           # takes no destination
    - handoff hotfix/triag                     # did you mean "hotfix/triage"?
    - {choose: retry, text: x}                 # only one of them
    - {reason: Because}                        # needs one of
    - accept                                   # unknown choice
person:
  - {after: 1h}                                # "choose" is required
expect:
  order: complete                              # did you mean "completed"?
  items: {forth: finished}                     # unknown item
  paths: {first: [build/nowhere]}              # unknown station
  decisions: [factory chef escalate]           # did you mean "chief"?
  inbox:                                       # an empty list is written []
`
	_, err := simulatetest.Read(t, shop, scenario)
	found := map[int]string{}
	for _, each := range fault.As(err).Faults {
		require.Empty(t, found[each.Line], "a second fault: %s", each)
		found[each.Line] = each.String()
	}
	for i, line := range strings.Split(scenario, "\n") {
		_, want, faulty := strings.Cut(line, "# ")
		require.Equal(t, faulty, found[i+1] != "", "%s\n%s", line, found[i+1])
		require.Contains(t, found[i+1], want)
	}
}

func TestAScenarioOrdersSomeItemsButNotTooMany(t *testing.T) {
	t.Parallel()
	for scenario, want := range map[string]string{
		"":          `"items" is required`,
		"items: []": "from 1 to 100 items",
		"items: [" + strings.Repeat("{key: a, intake: docs/write}, ", simulate.MaxItems+1) + "]": "from 1 to 100 items",
	} {
		_, err := simulatetest.Read(t, shop, scenario)
		require.ErrorContains(t, err, want)
	}
}

func TestAScenarioTakesTheBudgetsAndSpellingsOfOtherFiles(t *testing.T) {
	t.Parallel()
	_, err := simulatetest.Read(t, shop, `
items: [{key: first, intake: build/implement}]
budget: {tokens: 5000000000, cost: " 1.50"}
replies: {chief: [pause-work-order, Reroute TO hotfix/triage]}
expect: {decisions: [factory pause-work-order]}
`)
	require.NoError(t, err)
}
