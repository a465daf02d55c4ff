package policy_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/policy"
)

func TestOriginsHoldTheObservationAndAnyURLArgument(t *testing.T) {
	t.Parallel()
	p, err := read(t, "origins: ['HTTPS://Shop.example:443/', http://shop.example:8080]\nactions: {go: }\nrules: [allow: true]")
	require.NoError(t, err)
	for fields, want := range map[string]policy.Verdict{
		`{}`:                                           policy.Allow,
		`{"url":"about:blank"}`:                        policy.Allow,
		`{"url":"https://shop.example/a"}`:             policy.Allow,
		`{"url":"http://shop.example:8080"}`:           policy.Allow,
		`{"url":"http://shop.example"}`:                policy.Deny,
		`{"url":"https://a.shop.example"}`:             policy.Deny,
		`{"url":"https://shop.example@other.example"}`: policy.Deny,
		`{"url":"shop.example"}`:                       policy.Deny,
		`{"url":["https://shop.example"]}`:             policy.Deny,
	} {
		asArguments := p.Judge(policy.Proposal{Action: "go", Arguments: json.RawMessage(fields)}, policy.Situation{})
		asObservation := p.Judge(policy.Proposal{Action: "go", Arguments: json.RawMessage("{}")}, policy.Situation{Observation: json.RawMessage(fields)})
		require.Equal(t, []policy.Verdict{want, want}, []policy.Verdict{asArguments.Verdict, asObservation.Verdict}, fields)
		require.Equal(t, want == policy.Allow, asArguments.ByRules, "a denial for its origin is never waived")
	}
}

func TestAManagedPolicyThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	for source, why := range map[string]string{
		"origins: [shop.example]":             "is not an origin",
		"origins: ['https://*.shop.example']": "with no wildcard",
		"origins: [https://shop.example/pay]": `write "https://shop.example"`,
		"executor: clerk":                     `ends with the action "finish"`,
	} {
		_, err := read(t, source)
		require.ErrorContains(t, err, why)
	}
}
