package definition_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

func changes(before, after *definition.Factory) string {
	var lines []string
	for _, change := range definition.Diff(before, after) {
		lines = append(lines, fmt.Sprintf("%s %s: %s => %s", change.Kind, change.Path, change.Before, change.After))
	}
	return strings.Join(lines, "\n")
}

func TestEqualMeaning(t *testing.T) {
	t.Parallel()
	original := parse(t, acme(t))
	doc, err := document.Read("the example", []byte(acme(t)), 0)
	require.NoError(t, err)
	for name, source := range map[string]string{
		"JSON":               string(doc.Root().JSON()),
		"line ends":          strings.ReplaceAll(acme(t), "\n", "\r\n"),
		"key order":          acme(t, "name: acme\n", "") + "name: acme\n",
		"letter case":        acme(t, "loopLimit", "LOOPLIMIT", "rules  ", "Rules", "suggest", "SUGGEST", "RETRY", "retry", "{checks", "{Checks", "next: done", "next: Done", "type: object", "Type: Object"),
		"defaults left out":  acme(t, "loopLimit: 3", "", "backoff: 2s", "", "retryOn: [runtime, worker]", "", "onDeny: stop", "", "receiptWithin: 5m", ""),
		"defaults spelled":   acme(t, "  chief:", "  chief:\n    enabled: true\n    prefer: [retry, reroute, replan, escalate]"),
		"durations":          acme(t, "60s", "1 min", "2h}", "120m}"),
		"long routes":        acme(t, "next: review", "next: build/review", "[implement]", "[build/implement]"),
		"white space in CEL": acme(t, `artifacts.tests == "pass"`, "|\n            (artifacts . tests\n              =='pass') // green", "amount > 1000", "amount>1000"),
		"sets":               acme(t, "[patch, tests]", "[tests, patch, tests]", "[runtime, worker]", "[worker, runtime]", "[invoice, to, amount]", "[to, amount, invoice]"),
		"a block of text":    acme(t, "instructions: Read", "instructions: |\n      Read"),
		"a list of one":      acme(t, "model: rules", "model: [rules]", "[patch]", "patch"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			factory := parse(t, source)
			require.Empty(t, changes(original, factory))
			require.Equal(t, original.Digest(), factory.Digest())
		})
	}
}

func TestEverySettingCounts(t *testing.T) {
	t.Parallel()
	original := parse(t, acme(t))
	const implement = "workflows.build.stations.implement."
	for _, test := range []struct{ old, new, want string }{
		{"name: acme", "name: Acme", "CHANGED name: acme => Acme"},
		{"model: rules", "", "REMOVED model: [rules] => "},
		{"loopLimit: 3", "loopLimit: 4", "CHANGED loopLimit: 3 => 4"},
		{"Cover what", "Do what", "CHANGED agents.planner.instructions: Cover what is unmet with as few new items as you can. => Do what is unmet with as few new items as you can."},
		{"  chief:", "  chief:\n    enabled: no\n    model: a/b", "CHANGED agents.chief.enabled: true => false\nADDED agents.chief.model:  => [a/b]"},
		{"  chief:", "  spare:\n  chief:", "ADDED agents.spare:  => {}"},
		{"[house-rules]", "[other]", "CHANGED agents.lead.memory: [house-rules] => [other]"},
		{"[RETRY, ESCALATE]", "[ESCALATE, RETRY]", "CHANGED agents.test-doctor.prefer: [RETRY, ESCALATE] => [ESCALATE, RETRY]"},
		{"agent: chief, limitPerPiece: 2, limitPerOrder: 5", "limitPerPiece: 1, limitPerOrder: 0",
			"REMOVED supervisor.agent: chief => \nCHANGED supervisor.limitPerOrder: 5 => 0\nCHANGED supervisor.limitPerPiece: 2 => 1"},
		{"planner, autonomy: suggest", "lead, autonomy: off", "CHANGED planner.agent: planner => lead\nCHANGED planner.autonomy: suggest => off"},
		{"60s, refusals: 3, remindAfter: 1h", "5s, refusals: 1, remindAfter: 24h", "CHANGED scan.every: 1m => 5s\nCHANGED scan.refusals: 3 => 1\nCHANGED scan.remindAfter: 1h => 1d"},
		{"lead, limitPerPiece: 2", "chief, limitPerPiece: 3", "CHANGED workflows.build.supervisor.agent: lead => chief\nCHANGED workflows.build.supervisor.limitPerPiece: 2 => 3"},
		{"checks: test-doctor", "checks: lead", "CHANGED workflows.build.specialists.checks: test-doctor => lead"},
		{"[implement]", "[implement, ci]", "CHANGED workflows.build.intakes: [build/implement] => [build/ci, build/implement]"},
		{"queue: coder", "crew: [coder]", "ADDED " + implement + "crew:  => [coder]\nREMOVED " + implement + "queue: coder => "},
		{"        memory: [house-rules]", "        policy: payments", "REMOVED " + implement + "memory: [house-rules] => \nADDED " + implement + "policy:  => payments"},
		{"produces: [patch, tests]", "requires: [plan]", "REMOVED " + implement + "produces: [patch, tests] => \nADDED " + implement + "requires:  => [plan]"},
		{`"pass"`, `"pass "`, "CHANGED " + implement + `checks.tests-pass: artifacts.tests == "pass" => artifacts.tests == "pass "`},
		{"retries: 1", "retries: 2", "CHANGED " + implement + "retries: 1 => 2"},
		{"backoff: 2s", "backoff: 0s", "CHANGED " + implement + "backoff: 2s => 0s"},
		{"[runtime, worker]", "[]", "REMOVED " + implement + "retryOn: [runtime, worker] => "},
		{"fallback: senior-coder", "", "REMOVED " + implement + "fallback: senior-coder => "},
		{"lease: 30s", "lease: 1m", "CHANGED " + implement + "lease: 30s => 1m"},
		{"startWithin: 10m", "startWithin: 1m", "CHANGED " + implement + "startWithin: 10m => 1m"},
		{"timeout: 1h", "timeout: 90m", "CHANGED " + implement + "timeout: 1h => 1h30m"},
		{"next: review", "next: ci", "CHANGED " + implement + "next: build/review => build/ci"},
		{"[hotfix/triage]", "[docs/write]", "CHANGED " + implement + "routes: [hotfix/triage] => [docs/write]"},
		{"ci-green, within: 30m", "go", "CHANGED workflows.build.stations.ci.wait.signal: ci-green => go\nCHANGED workflows.build.stations.ci.wait.within: 30m => 1d"},
		{", billing/charge], within: 2h", "]", "CHANGED workflows.build.stations.publish.call.intakes: [docs/write, billing/charge] => [docs/write]\nCHANGED workflows.build.stations.publish.call.within: 2h => 1d"},
		{`accepts: card.title != ""`, "", `REMOVED workflows.hotfix.stations.triage.accepts: card.title != "" => `},
		{"      write:", "      proof: {queue: editor, retries: 2, next: write}\n      write:", "ADDED workflows.docs.stations.proof:  => {next: docs/write, queue: editor, retries: 2}"},
		{"steps: 50", "steps: 5", "CHANGED policies.payments.budget.steps: 50 => 5"},
		{"    rules:\n", "    rules:\n      - ask: action == 'wire'\n", `ADDED policies.payments.rules[0]:  => {ask: action == "wire"}`},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			factory := parse(t, acme(t, test.old, test.new))
			require.Equal(t, test.want, changes(original, factory))
			require.NotEqual(t, original.Digest(), factory.Digest())
		})
	}
}

func TestOrderCountsOnlyWhereItChangesBehaviour(t *testing.T) {
	t.Parallel()
	const (
		x = "  x: {intakes: a, stations: {a: {queue: q, next: done}}}\n"
		y = "  y: {intakes: a, stations: {a: {queue: q, next: done}}}\n"
		w = "  w:\n    intakes: a\n    stations:\n"
		a = "      a: {queue: q, routes: [x/a]}\n"
		b = "      b: {queue: q, routes: [y/a]}\n"
		c = "      c: {queue: q, next: done}\n"
	)
	for _, test := range []struct{ prefer, before, after, want string }{
		{"retry", x + y + w + a + b + c, y + x + w + c + a + b, ""},
		{"retry", x + y + w + a + b, x + y + w + b + a, "CHANGED workflows.w.(order of exits): [x/a, y/a] => [y/a, x/a]"},
		{"reassign", x + y, y + x, "CHANGED (order of intakes): [x/a, y/a] => [y/a, x/a]"},
		{"reassign", x + y, y, "REMOVED workflows.x: {intakes: [x/a], stations: {a: {next: done, queue: q}}} => "},
	} {
		head := "format: 1\nname: f\nagents: {chief: {prefer: " + test.prefer + "}}\nworkflows:\n"
		before, after := parse(t, head+test.before), parse(t, head+test.after)
		require.Equal(t, test.want, changes(before, after))
		require.Equal(t, test.want == "", before.Digest() == after.Digest())
	}
}

func TestANewFactoryAddsWhatIsNotDefault(t *testing.T) {
	t.Parallel()
	factory := parse(t, "format: 1\nname: f\nloopLimit: 3\nscan: {refusals: 1}\nagents: {lead: {memory: rules}}")
	require.Equal(t, "ADDED agents.lead:  => {memory: [rules]}\nADDED name:  => f\nADDED scan.refusals:  => 1", changes(nil, factory))
}
