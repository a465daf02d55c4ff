package policy_test

import (
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/policy"
)

// payments is the policy of that name in the example factory.
func payments(t testing.TB) *policy.Policy {
	t.Helper()
	source, err := os.ReadFile("../../../examples/acme.yaml")
	require.NoError(t, err)
	doc, err := document.Read("the definition", source, 0)
	require.NoError(t, err)
	p := policy.Read(doc.Root().Child("policies").Child("payments"), (*document.Value).Text)
	require.NoError(t, doc.Err())
	return p
}

func judge(t *testing.T, source, arguments string) policy.Ruling {
	t.Helper()
	return valid(t, source).Judge(propose(t, "a", arguments), policy.Situation{})
}

func TestJudgesPayments(t *testing.T) {
	t.Parallel()
	p := payments(t)
	for name, c := range map[string]struct {
		action, arguments string
		want              policy.Ruling
	}{
		"a rule about amounts passes over an action that has none": {
			"balance", "", policy.Ruling{Verdict: policy.Allow, ByRules: true, Effect: policy.EffectRead},
		},
		"at the limit": {
			"wire", `{"invoice":"i-1","to":"b","amount":1000}`,
			policy.Ruling{Verdict: policy.Allow, ByRules: true, Effect: policy.EffectTransaction, Once: "i-1", Service: "bank"},
		},
		"over the limit": {
			"pay", `{"invoice":"i-1","to":"b","amount":1000.01}`,
			policy.Ruling{Verdict: policy.Deny, Reason: "Payments over 1000 are not delegated.", ByRules: true, Effect: policy.EffectTransaction, Once: "i-1"},
		},
		"against the schema": {
			"pay", `{"invoice":"i-1","amount":"5","z":1,"y":1}`,
			policy.Ruling{Verdict: policy.Deny, Effect: policy.EffectTransaction, Reason: "the arguments do not fit the action's schema: " +
				"arguments.amount: got string, want number; arguments: additional properties 'y', 'z' not allowed; arguments: missing property 'to'"},
		},
		"with an empty key": {
			"pay", `{"invoice":"","to":"b","amount":5}`,
			policy.Ruling{Verdict: policy.Deny, Effect: policy.EffectTransaction, Reason: "the once key (arguments.invoice) cannot be used: it is empty"},
		},
		"unlisted": {
			"Pay", "", policy.Ruling{Verdict: policy.Deny, Unlisted: true, Effect: policy.EffectWrite, Reason: `the policy does not list the action "Pay"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, c.want, p.Judge(propose(t, c.action, c.arguments), policy.Situation{}))
		})
	}
}

func TestCatalog(t *testing.T) {
	t.Parallel()
	require.True(t, (*policy.Policy)(nil).Judge(propose(t, "a", ""), policy.Situation{}).Unlisted)
	require.Equal(t, policy.EffectLocal, judge(t, `actions: {"*": {effect: local}, b: {effect: read}}`, "").Effect)
	require.Equal(t, policy.EffectRead, judge(t, `actions: {"*": {effect: local}, a: {effect: read}}`, "").Effect)
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]string{
		"[allow: true, ask: false, deny: false]":                "allow: ",
		"[allow: true, ask: true]":                              "ask: rule 2 (ask: true) asks for approval",
		"[{ask: true, reason: Look.}, allow: true]":             "ask: Look.",
		"[allow: true, ask: true, deny: true]":                  "deny: rule 3 (deny: true) denies this",
		"[]":                                                    `deny: no rule allows this use of "a"`,
		"[allow: false]":                                        `deny: no rule allows this use of "a"`,
		"[allow: true, deny: arguments.gone > 1]":               "deny: rule 2 (deny: arguments.gone > 1) cannot be evaluated: no such key: gone",
		"[ask: true, allow: arguments.gone]":                    "deny: rule 2 (allow: arguments.gone) cannot be evaluated: no such key: gone",
		"[allow: arguments.n]":                                  "deny: rule 1 (allow: arguments.n) cannot be evaluated: it gives int, not true or false",
		"[allow: arguments.gone, {deny: true, reason: Never.}]": "deny: Never.",
		"[allow: true, deny: arguments.gone && action == 'b']":  "allow: ",
	} {
		ruling := judge(t, "actions: {a: }\nrules: "+rules, `{"n":1}`)
		require.Equal(t, want, string(ruling.Verdict)+": "+ruling.Reason, rules)
		require.True(t, ruling.ByRules, rules)
	}
}

func TestEffectOfARuling(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]policy.Effect{
		"[allow: true]": policy.EffectWrite,
		"[allow: true, {allow: true, effect: read}]":                 policy.EffectRead,
		"[{allow: true, effect: local}, {ask: true, effect: read}]":  policy.EffectLocal,
		"[allow: true, {allow: false, effect: transaction}]":         policy.EffectWrite,
		"[{deny: true, effect: transaction}]":                        policy.EffectTransaction,
		"[{allow: arguments.gone, effect: read}]":                    policy.EffectWrite,
		"[{allow: arguments.gone, effect: transaction}]":             policy.EffectTransaction,
		"[ask: true, {allow: '!shell(\"$x\").known', effect: read}]": policy.EffectWrite,
	} {
		require.Equal(t, want, judge(t, "actions: {a: }\nrules: "+rules, "").Effect, rules)
	}
}

func TestEffects(t *testing.T) {
	t.Parallel()
	order := []policy.Effect{"", policy.EffectRead, policy.EffectLocal, policy.EffectWrite, policy.EffectTransaction}
	for i, a := range order {
		require.Equal(t, i >= 3, a.Outside(), a)
		for j, b := range order {
			require.Equal(t, order[max(i, j)], policy.Stricter(a, b))
		}
	}
}

func TestNeedsGuardian(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]bool{
		"rules: [allow: true]":                                               false,
		"guardian: g\nrules: [allow: true]":                                  true,
		"guardian: g\nrules: [{allow: true, guardian: false}, allow: false]": false,
		"guardian: g\nrules: [{allow: true, guardian: false}, allow: true]":  true,
		"guardian: g\nrules: [{allow: true, guardian: false}, ask: true]":    true,
		"guardian: g\nrules: [{ask: true, guardian: false}]":                 false,
	} {
		require.Equal(t, want, judge(t, "actions: {a: }\n"+source, "").NeedsGuardian, source)
	}
}

func TestOnceKeys(t *testing.T) {
	t.Parallel()
	keyed := func(once string) string { return "actions: {a: {once: '" + once + "'}}\nrules: [allow: true]" }
	for value, want := range map[string]string{`"7"`: "7", "7": "7", "7.0": "7", "70e-1": "7", "1.50": "1.5", "1e-7": "1e-7", `" A "`: " A "} {
		require.Equal(t, want, judge(t, keyed("arguments.k"), `{"k":`+value+"}").Once, value)
	}
	for once, want := range map[string]string{"7.0": "7", "7u": "7", "-0.0": "0", `action + "/b"`: "a/b"} {
		require.Equal(t, want, judge(t, keyed(once), "").Once, once)
	}
	for once, want := range map[string]string{
		"arguments.gone": "no such key: gone", "arguments.k": "it is null", `""`: "it is empty",
		"[1]": "it gives list", "true": "it gives bool", "0.0 / 0.0": "not a finite number",
	} {
		ruling := judge(t, keyed(once), `{"k":null}`)
		require.Equal(t, policy.Deny, ruling.Verdict, once)
		require.False(t, ruling.ByRules, once)
		require.Contains(t, ruling.Reason, want)
	}
}

func TestAReasonIsOneShortPrintableLine(t *testing.T) {
	t.Parallel()
	arguments, err := json.Marshal(map[string]string{"key": "\x1b[2J\n" + strings.Repeat("x", 5000)})
	require.NoError(t, err)
	reason := judge(t, "actions: {a: }\nrules: [allow: 'arguments[arguments.key]']", string(arguments)).Reason
	require.Less(t, len(reason), 400)
	require.Contains(t, reason, "no such key:  [2J xxx")
}

func TestJudgmentsShareNothing(t *testing.T) {
	t.Parallel()
	p := valid(t, "actions: {a: }\nrules: [allow: 'shell(arguments).commands.size() == 1']")
	var judges sync.WaitGroup
	for command, want := range map[string]policy.Verdict{`"ls"`: policy.Allow, `"$x"`: policy.Deny} {
		proposal := propose(t, "a", command)
		for range 32 {
			judges.Go(func() { assert.Equal(t, want, p.Judge(proposal, policy.Situation{}).Verdict) })
		}
	}
	judges.Wait()
}

func BenchmarkJudgePayment(b *testing.B) {
	p := payments(b)
	proposal := propose(b, "pay", `{"invoice":"i-1","to":"supplier","amount":120.5}`)
	require.Equal(b, policy.Allow, p.Judge(proposal, policy.Situation{}).Verdict)
	b.ReportAllocs()
	for b.Loop() {
		p.Judge(proposal, policy.Situation{})
	}
}
