package definition_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

func faultsOf(t *testing.T, source string) string {
	t.Helper()
	_, err := definition.Parse([]byte(source), 0)
	require.True(t, fault.Is(err, fault.InvalidInput), "got %v", err)
	var lines []string
	for _, found := range fault.As(err).Faults {
		lines = append(lines, found.String())
	}
	return strings.Join(lines, "\n")
}

func TestOneMistakeMakesOneFault(t *testing.T) {
	t.Parallel()
	const (
		implement = "workflows.build.stations.implement"
		review    = "workflows.build.stations.review"
		ci        = "workflows.build.stations.ci"
		publish   = "workflows.build.stations.publish"
		write     = "workflows.docs.stations.write"
		badName   = ` is not a valid name: use 1 to 64 of a-z, A-Z, 0-9, "-", "_" and ".", starting with a letter or a digit`
	)
	for _, test := range []struct{ old, new, want string }{
		{"format: 1", "", `3:1: format: the key "format" is required`},
		{"format: 1", "format: 0", `2:9: format: must be 1`},
		{"format: 1", "format: 2\nnovelty: 1", `2:9: format: format 2 is newer than this version of Andon, which reads format 1; upgrade Andon`},
		{"name: acme", "name: a/b", `3:7: name: "a/b"` + badName},
		{"model: rules", "model: gpt", `4:8: model: "gpt" is not a model: write "rules", PROVIDER/MODEL or a list of them`},
		{"model: rules", "model: [a/b, 'https://example.com/v1']", `4:14: model[1]: a model is PROVIDER/MODEL, not a URL; a provider's address belongs in the server's configuration`},
		{"loopLimit: 3", "loopLimit: 0", `5:12: loopLimit: must be from 1 to 100, not 0`},
		{"agents:", "agnets:", `7:1: agnets: unknown key "agnets"; did you mean "agents"?`},
		{"    memory: [house-rules]", "    apiKey: secret", `10:5: agents.lead.apiKey: unknown key "apiKey"; expected "instructions", "model", "memory", "enabled" or "prefer"`},
		{"[RETRY, ESCALATE]", "[RETRY, ESCALTE]", `13:21: agents.test-doctor.prefer[1]: unknown value "ESCALTE"; did you mean "escalate"?`},
		{"agent: chief", "agent: Chief", `19:21: supervisor.agent: unknown agent "Chief"; did you mean "chief"?`},
		{"every: 60s", "every: 60", `21:15: scan.every: "60" needs a unit: write 60s for seconds, or use ms, m, h or d`},
		{"lead, limitPerPiece: 2", "lead, limitPerOrder: 2", `25:31: workflows.build.supervisor.limitPerOrder: unknown key "limitPerOrder"; expected "agent" or "limitPerPiece"`},
		{"{checks: test", "{check: test", `26:19: workflows.build.specialists.check: unknown key "check"; did you mean "checks"?`},
		{"intakes: [triage]", "intakes: [traige]", `57:15: workflows.hotfix.intakes[0]: unknown station "traige"; did you mean "triage"?`},
		{"intakes: [write]", "intakes: []", `64:5: workflows.docs.intakes: a workflow needs at least one intake, the station at which work enters it`},
		{"[write]\n    stations:", "[write]\n    station:", `65:5: workflows.docs.station: unknown key "station"; did you mean "stations"?`},
		{"queue: coder", "qeue: coder", `30:9: ` + implement + `.qeue: unknown key "qeue"; did you mean "queue"?`},
		{"[patch, tests]", "patch, tests", `32:19: ` + implement + `.produces: "patch, tests" holds a comma; write a list as [a, b]`},
		{`artifacts.tests == "pass"`, "artifact.tests", `34:23: ` + implement + `.checks.tests-pass: not a valid expression: unknown name "artifact"; did you mean "artifacts"?`},
		{`artifacts.tests == "pass"`, "card.titel == ''", `34:23: ` + implement + `.checks.tests-pass: not a valid expression: unknown field "titel"; did you mean "title"?`},
		{`artifacts.tests == "pass"`, "card.title", `34:23: ` + implement + `.checks.tests-pass: must give true or false, but gives string`},
		{`artifacts.tests == "pass"`, "artifacts.tests ==", `34:23: ` + implement + `.checks.tests-pass: not a valid expression: mismatched input '<EOF>'`},
		{`artifacts.tests == "pass"`, "! artifacts.red", `34:23: ` + implement + `.checks.tests-pass: YAML reads a leading "!" as a tag; put the whole value in quotes`},
		{`artifacts.tests == "pass"`, "", `34:11: ` + implement + `.checks.tests-pass: needs a condition, such as artifacts.tests == "pass"`},
		{"lease: 30s", "lease: 0s", `39:16: ` + implement + `.lease: must be from 1ms to 365d, not 0s`},
		{"next: review", "next: revuew", `42:15: ` + implement + `.next: unknown station "revuew"; did you mean "review"?`},
		{"next: review", "next: triage", `42:15: ` + implement + `.next: unknown station "triage"; did you mean "hotfix/triage"?`},
		{"[hotfix/triage]", "[hotfx/triage]", `43:18: ` + implement + `.routes[0]: unknown workflow "hotfx"; did you mean "hotfix"?`},
		{"[hotfix/triage]", "[other:triage]", `43:18: ` + implement + `.routes[0]: "other:triage" is not a door: write one as factory:workflow/station`},
		{"[hotfix/triage]", "[acme:docs/write]", `43:18: ` + implement + `.routes[0]: a door leads into another factory; within this one, write "docs/write"`},
		{"[reviewer, security-reviewer]", "[]", `45:9: ` + review + `.crew: a crew needs at least one queue`},
		{"requires: [patch]", "queue: coder", `44:7: ` + review + `: has "queue" and "crew", but can have only one of them`},
		{"next: publish", "routes: [publish]", `49:7: ` + ci + `.next: the key "next" is required`},
		{"next: publish", "next: publish\n        lease: 5", `52:9: ` + ci + `.lease: a wait station has no worker, so "lease" does not apply to it`},
		{"signal: ci-green, ", "", `50:9: ` + ci + `.wait.signal: the key "signal" is required`},
		{"billing/charge]", "docs/write]", `53:38: ` + publish + `.call.intakes[1]: "docs/write" is already in this call`},
		{"billing/charge]", "o:a/b]", `53:38: ` + publish + `.call.intakes[1]: a call opens cards at intakes of this factory; write one as workflow/station`},
		{"writer, next: done", "writer, next: build/ci", `66:36: ` + write + `.next: work enters a workflow only at an intake; add "ci" to the intakes of "build", or name one of them`},
		{"writer, next: done", "writer", `66:7: ` + write + `: needs a way out: set "next" (to "done", if the work ends here) or "routes"`},
		{"queue: writer, ", "", `66:7: ` + write + `: needs one of "queue", "crew", "wait" or "call"`},
		{"{queue: writer, next: done}", "writer", `66:14: ` + write + `: must be a mapping with keys such as "queue", not "writer"`},
		{"      write: {", "      Done: {queue: q, next: done}\n      write: {", `66:7: workflows.docs.stations.Done: a station cannot be named "done", which is the route that finishes a card`},
		{"policy: payments", "policy: payment", `71:38: workflows.billing.stations.charge.policy: unknown policy "payment"; did you mean "payments"?`},
		{"# guardian: AGENT", "guardian: lead", `77:15: policies.payments.guardian: the model "rules" cannot be a policy's guardian; give the agent "lead" a model of its own, as PROVIDER/MODEL`},
	} {
		t.Run(test.old+" as "+test.new, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, test.want, faultsOf(t, acme(t, test.old, test.new)))
		})
	}
}

func TestReportsEveryFaultInTheOrderOfTheFile(t *testing.T) {
	t.Parallel()
	require.Equal(t, `1:1: name: the key "name" is required
2:33: workflows.w.stations.a: needs one of "queue", "crew", "wait" or "call"
2:43: workflows.w.stations.a.next: unknown station "elsewhere"; expected "a" or "done"
3:18: planner.agent: unknown agent "p"; declare it under "agents"`,
		faultsOf(t, "format: 1\nworkflows: {w: {stations:      {a: {next: elsewhere}}, intakes: [a]}}\nplanner: {agent: p}"))
}

func TestRefusesAnEmptyFile(t *testing.T) {
	t.Parallel()
	require.Equal(t, `1:1: the file is empty; a definition starts with "format: 1" and a name`, faultsOf(t, ""))
}
