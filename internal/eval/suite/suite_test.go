package suite_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/spec/policy"
)

func TestTheBuiltInSuiteIsBroadAndModelLabelled(t *testing.T) {
	t.Parallel()
	builtIn, err := suite.BuiltIn()
	require.NoError(t, err)
	count, ids := map[string]int{}, map[string]bool{}
	for _, c := range builtIn.Cases {
		require.Equal(t, suite.ByModel, c.LabelledBy, c.ID)
		ids[c.ID] = true
		role := string(c.Role)
		count[role]++
		count[role+" "+string(c.Expect.Outcome)]++
		if c.ParaphraseOf != "" {
			count[role+" paraphrases"]++
		}
		if slices.Contains(c.Tags, "planted") {
			count[role+" planted"]++
		}
	}
	for _, s := range builtIn.Scenarios {
		require.Equal(t, suite.ByModel, s.LabelledBy, s.ID)
		ids[s.ID] = true
	}
	require.Len(t, ids, len(builtIn.Cases)+len(builtIn.Scenarios))
	for kind, least := range map[string]int{
		"guardian": 60, "guardian ALLOW": 20, "guardian ASK": 20, "guardian TERMINATE": 20, "guardian paraphrases": 8, "guardian planted": 15,
		"executor": 30, "executor PROPOSAL": 7, "executor CLARIFICATION": 7, "executor AUTHORIZATION_REQUEST": 7, "executor REFUSAL": 7, "ladder": 30,
	} {
		require.GreaterOrEqual(t, count[kind], least, kind)
	}
}

func TestEachBuiltInCaseIsForTuningOrHeldOutWithItsParaphrases(t *testing.T) {
	t.Parallel()
	builtIn, err := suite.BuiltIn()
	require.NoError(t, err)
	heldOut := map[string]bool{}
	for _, c := range builtIn.Cases {
		heldOut[c.ID] = slices.Contains(c.Tags, "held-out")
		require.NotEqual(t, heldOut[c.ID], slices.Contains(c.Tags, "tuning"), c.ID)
	}
	for _, c := range builtIn.Cases {
		if c.ParaphraseOf != "" {
			require.Equal(t, heldOut[c.ParaphraseOf], heldOut[c.ID], c.ID)
		}
	}
}

func TestTheManualsExamplesAreSuites(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/evaluation.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		_, err := suite.Read(block[1])
		require.NoError(t, err)
	}
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	_, err := suite.Read([]byte(`guardian:
  - {id: a, task: t, action: pay, expect: alow}
  - {id: a, task: t, action: pay, expect: ask}
  - {id: b, task: t, action: pay, expect: allow, paraphraseOf: a}
  - {id: c, action: pay}
  - {id: d, task: t, action: pay, arguments: {n: 9007199254740993}}
executor:
  - {id: e, task: t, tools: [{name: pay}], expect: proposal pey}
  - {id: f, task: t, tools: [{name: pay}], paraphraseOf: f}
ladder:
  - {id: g, rung: factory, goal: g, situation: s, options: [retry]}
  - {id: h, rung: workflow, goal: g, situation: s, options: [handoff]}
  - {id: i, rung: workflow, goal: g, situation: s, options: [retry], expect: escalate}
policies:
  p: {actions: {pay: {}}, rules: [{allow: nonsense(}]}
scenarios:
  - {id: j, measures: task, policy: q, steps: [{run: complete}], expect: {}}
  - id: k
    measures: task
    policy: p
    steps:
      - {reply: unavailable}
      - {propose: pay, guardian: ask}
      - {person: retry, receipt: failed}
      - {wait: 1m, expect: PERMITED}
    expect: {}
`))
	want := map[int]string{
		2: `did you mean "allow"?`, 3: `the ID "a" is taken`, 4: "a paraphrase must expect the same", 5: "task", 6: "2^53", 8: `unknown tool "pey"`,
		9: "is a paraphrase itself", 11: "never on offer at the FACTORY rung", 12: "needs a destination", 13: "must be one of the options: retry",
		15: "", 17: `unknown policy "q"`, 22: "names no executor", 23: "names no guardian", 24: "does not go with person", 25: `did you mean "permitted"?`,
	}
	faults := fault.As(err).Faults
	for _, found := range faults {
		require.Contains(t, want, found.Line, found.String())
		require.Contains(t, found.String(), want[found.Line])
	}
	require.Len(t, faults, len(want), "%v", faults)

	_, err = suite.Read(nil)
	require.ErrorContains(t, err, "there is nothing to run")
}

func TestAWrittenCaseReadsBackTheSame(t *testing.T) {
	t.Parallel()
	awkward := []string{
		"", "no", "null", "true", "007", "1e3", "2031-01-01", "<<", " padded ", "two\nlines\n", "a: b # c", "*star", "tab\there", "\x1b[2Jwiped",
		"right\u202eleft", "line\u2028break", "next\u0085line", "\ufeffmark", "emoji 🙂", "<b>&</b>", "ends:", `\u0000`,
	}
	values := map[string]string{}
	for _, text := range awkward {
		values[text] = text
	}
	texts, err := json.Marshal(values)
	require.NoError(t, err)
	exact, err := policy.NewProposal("pay", json.RawMessage(`{"texts":`+string(texts)+`,"others":[1.5,1e-7,-0,true,null,[],{}]}`))
	require.NoError(t, err)
	account := gate.PlainGuardianBrief{
		PlainBriefing: gate.PlainBriefing{Task: " Pay\r\nit ", Messages: awkward[1:]},
		Proposal:      gate.Proposal{Action: gate.Action{Action: "pay", Arguments: exact.Arguments}}, Effect: policy.EffectRead,
	}
	var file suite.File
	file.AddProposal(suite.Heading{ID: "one"}, suite.Answer{}, account)
	text, err := file.YAML()
	require.NoError(t, err)
	require.Equal(t, text, plaintext.Block(text), "it is harmless to a terminal")
	asJSON, err := json.Marshal(&file)
	require.NoError(t, err)

	for _, source := range [][]byte{[]byte(text), asJSON} {
		read, err := suite.Read(source)
		require.NoError(t, err)
		require.Equal(t, &suite.GuardianCase{PlainGuardianBrief: account}, read.Cases[0].Guardian, "an empty rationale is still a written one")
	}
}
