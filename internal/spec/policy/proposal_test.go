package policy_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/policy"
)

func propose(t testing.TB, action, arguments string) policy.Proposal {
	t.Helper()
	proposal, err := policy.NewProposal(action, json.RawMessage(arguments))
	require.NoError(t, err)
	return proposal
}

func TestDigestIsOfTheCanonicalForm(t *testing.T) {
	t.Parallel()
	const written = ` { "to": "<a&b>", "amount": 1.0e1 } `
	arguments := json.RawMessage(written)
	proposal, err := policy.NewProposal("pay", arguments)
	require.NoError(t, err)
	require.Equal(t, `{"action":"pay","arguments":{"amount":10,"to":"<a&b>"}}`, proposal.Canonical()) //nolint:testifylint // The spelling is the point.
	require.Equal(t, "8f189fcb3677c46b0831497475dadf7829c5a73c7c356cd195984b5ea8ab6789", proposal.Digest)
	require.True(t, bytes.Equal([]byte(written), arguments), "the caller's bytes are left alone")
}

func TestAbsentArgumentsAreAnEmptyObject(t *testing.T) {
	t.Parallel()
	for _, absent := range []string{"", " ", "null"} {
		require.Equal(t, propose(t, "a", "{}"), propose(t, "a", absent))
	}
}

var canonicalForms = map[string]string{
	// RFC 8785 section 3.2.2, but for 1E30 and 333333333.33333329, which are refused below.
	`{"numbers": [333333333.33333331, 4.50, 2e-3, 0.000000000000000000000000001],
	  "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/", "literals": [null, true, false]}`: `{"literals":[null,true,false],` +
		`"numbers":[333333333.3333333,4.5,0.002,1e-27],"string":"€$\u000f\nA'B\"\\\\\"/"}`,
	// Section 3.2.3: keys sort by UTF-16 unit.
	`{"\u20ac":5,"\r":1,"\ufb33":7,"1":2,"\ud83d\ude00":6,"\u0080":3,"\u00f6":4}`: "{\"\\r\":1,\"1\":2,\"\u0080\":3,\"\u00f6\":4,\"\u20ac\":5,\"\U0001f600\":6,\"\ufb33\":7}",

	`[0.1, 0.10000000000000001, 0.1000000000000000000000, 4.9e-324]`: `[0.1,0.1,0.1,5e-324]`,
	`[-0, 0e999999999999, -0.0e-400]`:                                `[0,0,0]`,
	`[9007199254740991, 9.007199254740992e15]`:                       `[9007199254740991,9007199254740992]`,
	`"\u2028\u007f"`: "\"\u2028\u007f\"",
}

func TestCanonicalForms(t *testing.T) {
	t.Parallel()
	for written, want := range canonicalForms {
		require.Equal(t, want, string(propose(t, "a", written).Arguments))
	}
}

// The rows are from RFC 8785 appendix B. Those past 2^53 are refused, and have no text here.
func TestNumbersOfRFC8785(t *testing.T) {
	t.Parallel()
	for bits, want := range map[uint64]string{
		0x0000000000000000: "0",
		0x8000000000000000: "0",
		0x0000000000000001: "5e-324",
		0x8000000000000001: "-5e-324",
		0x4340000000000000: "9007199254740992",
		0xc340000000000000: "-9007199254740992",
		0x3eb0c6f7a0b5ed8c: "9.999999999999997e-7",
		0x3eb0c6f7a0b5ed8d: "0.000001",
		0x41b3de4355555553: "333333333.3333332",
		0x41b3de4355555554: "333333333.33333325",
		0x41b3de4355555555: "333333333.3333333",
		0x41b3de4355555556: "333333333.3333334",
		0x41b3de4355555557: "333333333.33333343",
		0xbecbf647612f3696: "-0.0000033333333333333333",
		0x43143ff3c1cb0959: "1424953923781206.2",
		0x7fefffffffffffff: "",
		0xffefffffffffffff: "",
		0x4430000000000000: "",
		0x44b52d02c7e14af6: "",
		0x444b1ae4d6e2ef50: "",
	} {
		for _, digits := range []int{-1, 17} {
			written := strconv.FormatFloat(math.Float64frombits(bits), 'g', digits, 64)
			proposal, err := policy.NewProposal("a", json.RawMessage(written))
			require.Equal(t, want == "", err != nil, "%s: %v", written, err)
			require.Equal(t, want, string(proposal.Arguments), written)
		}
	}
}

var inexactArguments = map[string]string{
	`{"a":{"b":1,"b":1}}`:          "arguments.a.b: the key appears twice",
	`{"a":1,"\u0061":2}`:           "arguments.a: the key appears twice",
	`{"\n":1,"\n":2}`:              `arguments."\n": the key appears twice`,
	`{"n":[0,9007199254740993]}`:   "arguments.n.1: the number is too near 2^53 or past it",
	`{"n":-9007199254740993.0}`:    "arguments.n: the number is too near 2^53 or past it",
	`{"n":9007199254740992.5}`:     "arguments.n: the number is too near 2^53 or past it",
	`{"n":9007199254740994}`:       "arguments.n: the number is past 2^53",
	`{"n":1E30}`:                   "arguments.n: the number is past 2^53",
	`{"n":-1e999}`:                 "arguments.n: the number is past 2^53",
	`{"n":1e-999}`:                 "arguments.n: the number is too small",
	`{"n":333333333.33333329}`:     "arguments.n: the number has more digits",
	`{"n":3e-324}`:                 "arguments.n: the number has more digits",
	`{"n":0.10000000000000002001}`: "arguments.n: the number has more digits",
	`{"n":1000.00000000000001}`:    "arguments.n: the number has more digits",
	`{"s":"\ud800"}`:               "arguments.s: not valid JSON",
	"{\"s\":\"\xff\"}":             "arguments.s: not valid JSON",
	`{"a":`:                        "arguments.a: not valid JSON",
	`{} {}`:                        "arguments: not valid JSON",
	`NaN`:                          "arguments: not valid JSON",
	strings.Repeat("[", 101):       "arguments: nested more than 100 levels",
}

func TestRefusesArgumentsThatCannotBeCarriedExactly(t *testing.T) {
	t.Parallel()
	for arguments, want := range inexactArguments {
		_, err := policy.NewProposal("a", json.RawMessage(arguments))
		require.True(t, fault.Is(err, fault.InvalidInput), arguments)
		require.ErrorContains(t, err, want)
	}
}

func TestRefusesABadActionName(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"", " pay", "pay\n", "a\x00b", "\x1b[2J", "a\u202eb", "\xff", strings.Repeat("a", 129)} {
		_, err := policy.NewProposal(action, nil)
		require.True(t, fault.Is(err, fault.InvalidInput), "%q", action)
		require.ErrorContains(t, err, "action: a name must be")
	}
}

func FuzzNewProposal(f *testing.F) {
	for _, table := range []map[string]string{canonicalForms, inexactArguments} {
		for arguments := range table {
			f.Add(`a"é`, []byte(arguments))
		}
	}
	f.Fuzz(func(t *testing.T, action string, arguments []byte) {
		proposal, err := policy.NewProposal(action, arguments)
		if err != nil {
			require.True(t, fault.Is(err, fault.InvalidInput))
			return
		}
		sum := sha256.Sum256([]byte(proposal.Canonical()))
		require.Equal(t, hex.EncodeToString(sum[:]), proposal.Digest)
		require.Equal(t, proposal, propose(t, action, string(proposal.Arguments)), "the canonical form is its own")

		// Another JSON reader finds in the digested text just what was proposed.
		var digested struct {
			Action    string
			Arguments json.RawMessage
		}
		require.NoError(t, json.Unmarshal([]byte(proposal.Canonical()), &digested))
		require.Equal(t, action, digested.Action)
		if written := string(bytes.TrimSpace(arguments)); written != "" && written != "null" {
			require.JSONEq(t, written, string(digested.Arguments))
		}
	})
}
