package policy_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/policy"
)

func read(t testing.TB, source string) (*policy.Policy, error) {
	t.Helper()
	doc, err := document.Read("the policy", []byte(source), 0)
	require.NoError(t, err)
	return policy.Read(doc.Root(), (*document.Value).Text), doc.Err()
}

func valid(t testing.TB, source string) *policy.Policy {
	t.Helper()
	p, err := read(t, source)
	require.NoError(t, err)
	return p
}

func withSchema(schema string) string { return "actions: {a: {arguments: " + schema + "}}" }

func TestReadsAPolicy(t *testing.T) {
	t.Parallel()
	p := valid(t, `
budget: {runs: 0, steps: 2, tokens: 5_000_000_000, cost: 1.10, time: 1h}
actions:
  Bash:
    arguments: {type: object, Required: [command], x-note: any, properties: {command: {$ref: "#/$defs/text"}}, $defs: {text: {type: string}}}
rules:
  - deny: shell(arguments.command).commands.exists(c, c.name == "rm" && "-rf" in c.args)
    reason: Too broad.
  - allow: path(arguments.file).within(workspace) && card.title != ""
    effect: local
    guardian: false
  - ask: url(observation.url).origin != "https://example.com"
`)
	require.Equal(t, domain.Budget{Runs: new(0), Steps: new(2), Tokens: new(int64(5e9)), Cost: new(domain.Money(1.1e9)), Time: new(time.Hour)}, p.Budget)
	require.Equal(t, policy.EffectWrite, p.Actions["Bash"].Effect, "an action reaches outside unless it says otherwise")
	anyone := domain.Quorum{Approvals: 1}
	require.Equal(t, policy.Rule{Verdict: policy.Deny, When: p.Rules[0].When, Reason: "Too broad.", Guardian: true, Quorum: anyone}, p.Rules[0])
	require.Equal(t, policy.Rule{Verdict: policy.Allow, When: p.Rules[1].When, Effect: policy.EffectLocal, Quorum: anyone}, p.Rules[1])

	schema := p.Actions["Bash"].Arguments.Validator
	require.NoError(t, schema.Validate(map[string]any{"command": "ls"}))
	require.Error(t, schema.Validate(map[string]any{"command": true}))
	require.Error(t, schema.Validate(map[string]any{}))
}

func TestLists(t *testing.T) {
	t.Parallel()
	named := valid(t, "actions: {pay: }")
	require.True(t, named.Lists("pay"))
	require.False(t, named.Lists("Pay"))
	require.True(t, valid(t, `actions: {"*": }`).Lists("anything"))
	require.False(t, (*policy.Policy)(nil).Lists("pay"))
}

func TestDigestIgnoresSpelling(t *testing.T) {
	t.Parallel()
	for one, other := range map[string]string{
		"":                                  "{mode: Grants, onDeny: stop, maxDenials: 10, enforce: true, receiptWithin: 300s, budget: {}, rules: []}",
		"permitLifetime: 60s":               "approvalLifetime: 15m",
		"budget: {cost: 1.50}":              "budget: {cost: '1.5'}",
		"rules: [allow: action=='a']":       `rules: [{guardian: true, allow: ' action == "a"'}]`,
		withSchema("{maximum: 1e3}"):        withSchema("{Maximum: 1000.0}"),
		withSchema("{type: [null, array]}"): withSchema(`{type: [array, "null"]}`),
	} {
		require.Equal(t, valid(t, one).Digest(), valid(t, other).Digest(), other)
	}
	require.Empty(t, (*policy.Policy)(nil).Digest())
}

func TestDigestTellsMeaningsApart(t *testing.T) {
	t.Parallel()
	seen := map[string]string{}
	for _, source := range []string{
		"{}", "mode: exact", "onDeny: reject", "maxDenials: 1", "enforce: false", "guardian: g", "receiptWithin: 1s",
		"permitLifetime: 1s", "approvalLifetime: 1s", "abandonAfter: 1s", "askIn: conversation",
		"budget: {runs: 0}", "budget: {steps: 0}", "budget: {tokens: 0}", "budget: {cost: 0}", "budget: {time: 0s}",
		"actions: {a: }", "actions: {A: }", "actions: {a: {effect: read}}", "actions: {a: {once: action}}", "actions: {a: {service: s}}",
		withSchema("false"), withSchema("{const: null}"), withSchema("{const: 1}"), withSchema("{const: '1'}"),
		withSchema("{const: 9007199254740992}"), withSchema("{const: 9007199254740993}"), withSchema("{const: [1, 2]}"), withSchema("{const: [2, 1]}"),
		"rules: [allow: true]", "rules: [ask: true]", "rules: [allow: false]", "rules: [{allow: true, reason: r}]",
		"rules: [{allow: true, guardian: false}]", "rules: [{allow: true, effect: read}]",
	} {
		digest := valid(t, source).Digest()
		require.NotContains(t, seen, digest, "%s and %s", source, seen[digest])
		seen[digest] = source
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"mode: exakt":                         `1:7: mode: unknown value "exakt"; did you mean "exact"?`,
		"budget: {cost: $5}":                  `1:16: budget.cost: must be a decimal such as "12.50"`,
		"permitLifetime: 0s":                  `1:17: permitLifetime: must be from 1ms to 365d, not 0s`,
		"budget: {steps: -1}":                 `1:17: budget.steps: must be from 0 to 1000000000, not -1`,
		"actions: {git_*: }":                  `1:11: actions.git_*: a name is not a pattern; list "*" alone, and match names in a rule`,
		"actions: {a: {once: argument.id}}":   `1:21: actions.a.once: not a valid expression: unknown name "argument"; did you mean "arguments"?`,
		"rules: [reason: r]":                  `1:9: rules[0]: needs one of "allow", "ask" or "deny"`,
		"rules: [{allow: true, deny: true}]":  `1:9: rules[0]: has "allow" and "deny", but can have only one of them`,
		"rules: [alow: true]":                 `1:9: rules[0].alow: unknown key "alow"; did you mean "allow"?`,
		"rules: [allow: action]":              `1:16: rules[0].allow: must give true or false, but gives string`,
		"rules: [deny: action > 1]":           `1:15: rules[0].deny: not a valid expression: found no matching overload for '_>_' applied to '(string, int)'`,
		"rules: [ask: url('').orign == '']":   `1:14: rules[0].ask: not a valid expression: unknown field "orign"; did you mean "origin"?`,
		"rules: [ask: action.matches('(')]":   `1:14: rules[0].ask: not a valid expression: invalid matches argument`,
		withSchema("object"):                  `1:26: actions.a.arguments: must be a JSON Schema, such as {type: string}`,
		withSchema("{requird: [a]}"):          `1:27: actions.a.arguments.requird: unknown key "requird"; did you mean "required"?`,
		withSchema("{items: {type: strng}}"):  `1:41: actions.a.arguments.items.type: unknown value "strng"; did you mean "string"?`,
		withSchema("{items: {minLength: x}}"): `1:46: actions.a.arguments.items.minLength: not valid in a JSON Schema: got string, want integer`,
		withSchema("{$ref: '#/$defs/gone'}"):  `1:15: actions.a.arguments: not a valid JSON Schema: json-pointer in "#/$defs/gone" not found`,
		withSchema("{$ref: other.json}"):      `1:15: actions.a.arguments: refers to "other.json", but a schema cannot load a file or a URL; put what it needs under "$defs"`,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			_, err := read(t, source)
			require.Error(t, err)
			require.Len(t, fault.As(err).Faults, 1, "%v", fault.As(err).Faults)
			require.Equal(t, want, fault.As(err).Faults[0].String())
		})
	}
}

func TestASchemaNeverLoadsAFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(file, []byte("{}"), 0o600))
	for _, keyword := range []string{"$ref", "$schema"} {
		_, err := read(t, withSchema("{"+keyword+": 'file://"+filepath.ToSlash(file)+"'}"))
		require.ErrorContains(t, err, "cannot load a file or a URL")
	}
}
