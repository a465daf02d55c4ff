package policy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/policy"
)

func TestATotalCountsEachAmountAsTheDecimalThatWasMeant(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ sum, arguments, want string }{
		{"arguments.n", `{"n":19.99}`, "19.99"},
		{"arguments.n", `{"n":9007199254740991}`, "9007199254740991"},
		{"arguments.n", `{"n":"123456789012345678901234567890.123456789012345678"}`, "123456789012345678901234567890.123456789012345678"},
		{"arguments.n", `{"n":1e-30}`, "0.000000000000000001"},
		{"arguments.n * 3.0", `{"n":0.1}`, "0.3"},
		{`action == "a" ? arguments.n : 0`, `{"n":49.5}`, "49.5"},
		{"size(arguments.n)", `{"n":[1,2]}`, "2"},
		{"arguments.n", `{"n":null}`, "it gives null_type, not a number"},
		{"arguments.n", `{"n":"1,000"}`, "plain decimal"},
		{"arguments.n", `{"n":""}`, "plain decimal"},
		{"arguments.n", `{"n":-1}`, "cannot be negative"},
		{"arguments.n", `{}`, "no such key"},
		{"arguments.n / 0.0", `{"n":1.5}`, "not a finite number"},
		{"arguments.n * 1e300", `{"n":1.5}`, "plain decimal"},
	} {
		ruling := valid(t, `{actions: {a: {}}, rules: [{allow: true}], totals: {t: {max: 1, per: 1h, sum: '`+c.sum+`'}}}`).Judge(propose(t, "a", c.arguments), policy.Situation{})
		if ruling.Verdict == policy.Deny {
			require.Contains(t, ruling.Reason, c.want, c)
		} else {
			require.Equal(t, c.want, ruling.Amounts[0].Value.String(), c)
		}
	}
}

func TestAFaultyTotalOrQuorumIsNamed(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`totals: {t: {sum: 1, max: 5}}`:                                                           "per",
		`totals: {t: {sum: 1, per: 1h}}`:                                                          "max",
		`totals: {t: {sum: 1, max: -5, per: 1h}}`:                                                 "cannot be negative",
		`totals: {t: {sum: 1, max: "1,000", per: 1h}}`:                                            "plain decimal",
		`totals: {t: {sum: 'action == "a"', max: 5, per: 1h}}`:                                    "must give a number",
		`rules: [{allow: true, approvals: 2}]`:                                                    `only an "ask" rule has approvers`,
		`rules: [{deny: true, group: finance}]`:                                                   `only an "ask" rule has approvers`,
		`{actions: {refund: }, totals: {t: {sum: 'action == "refnd" ? 1 : 0', max: 5, per: 1h}}}`: `no action "refnd"; did you mean "refund"?`,
		`{actions: {refund: }, rules: [{ask: '"Refund" == action'}]}`:                             `did you mean "refund"?`,
		`{actions: {pay: , wire: }, rules: [{deny: 'action in ["pay", "wirre"]'}]}`:               `did you mean "wire"?`,
		`rules: [{ask: true, approvals: 0}]`:                                                      "approvals",
	} {
		_, err := read(t, source)
		require.ErrorContains(t, err, want, source)
	}
}

func TestARuleMayNameAnUnlistedActionUnlessThatIsALikelySlip(t *testing.T) {
	t.Parallel()
	valid(t, `{actions: {refund: }, rules: [{ask: action == "deploy"}, {allow: action == "refnd"}]}`)
	valid(t, `{actions: {refund: , "*": }, rules: [{ask: action == "refunds"}]}`)

	stored, err := document.ReadStored("the policy", []byte(`{actions: {refund: }, rules: [{ask: action == "refnd"}]}`), 0)
	require.NoError(t, err)
	policy.Read(stored.Root(), (*document.Value).Text)
	require.NoError(t, stored.Err(), "what was accepted before still opens")
}
