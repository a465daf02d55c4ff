package coder

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

func TestAPromptHasWhatIsKnownOfTheTicket(t *testing.T) {
	t.Parallel()
	brief := Brief{
		Title: "Add {{.Goal}} login", Goal: "Ship it", Input: json.RawMessage(`{"description": "With <b>a</b> form.", "labels": ["ui"], "owner": null}`),
		Dependencies: []Dependency{{Key: "db", Title: "Add users", Summary: json.RawMessage(`"There is a table."`)}},
		Guidance:     "Use the old form.", Answers: []Exchange{{"Which port?", "8080"}}, Base: "abc123", TestCommand: "make test",
		LastFailure: &client.Failure{Code: "CHECK_FAILED", Message: "FAIL: TestLogin"},
	}
	shared := []string{"Add {{.Goal}} login\n\nWith <b>a</b> form.\n\nlabels: [\"ui\"]\n\n", "Ship it", "- db: Add users\n  There is a table.", "Use the old form.", "Asked: Which port?\nAnswer: 8080"}
	for prompt, own := range map[Prompt][]string{
		Implement: {"`make test`", "CHECK_FAILED:\n\nFAIL: TestLogin", "`QUESTION:`"},
		Review:    {"`git diff abc123 HEAD`", "VERDICT: REFUSE"},
	} {
		text, err := brief.Render(prompt)
		require.NoError(t, err)
		for _, want := range append(own, shared...) {
			require.Contains(t, text, want)
		}
	}

	brief.LastFailure = &client.Failure{Code: "PROVIDER_FAILED", Message: "The quota is spent."}
	text, err := brief.Render(Implement)
	require.NoError(t, err)
	require.Contains(t, text, "cut short")
	require.NotContains(t, text, "quota", "no agent can mend that")
}

func TestOnlyAVerdictAloneOnItsLineApproves(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]Verdict{
		"Fine.\nVERDICT: APPROVE":                  Approved,
		"Fine.\r\n**Verdict: approved.**\r\n":      Approved,
		"## VERDICT: `APPROVE`\nFine.":             Approved,
		"VERDICT: REFUSE because it leaks":         Refused,
		"**VERDICT:** Rejected":                    Refused,
		"VERDICT: APPROVE\nVERDICT: REFUSE":        Refused,
		"VERDICT: REFUSE\nVERDICT: APPROVE":        Refused,
		"VERDICT: APPROVE once the leak is mended": NoVerdict,
		"I cannot say VERDICT: APPROVE":            NoVerdict,
		"> VERDICT: APPROVE":                       NoVerdict,
		"VERDICT: APPROVE\nFinal verdict: REFUSE":  NoVerdict,
		"VERDICT: APPROVE\nVERDICT: NEEDS CHANGES": NoVerdict,
		"## Verdict:\nFine.\nVERDICT: APPROVE":     Approved,
		"Looks good to me!":                        NoVerdict,
		"":                                         NoVerdict,
	} {
		verdict, _ := VerdictOf(answer)
		require.Equal(t, want, verdict, answer)
	}
	_, reasons := VerdictOf("It leaks.\n\nVERDICT: REFUSE")
	require.Equal(t, "It leaks.", reasons)
}

func TestAQuestionComesBeforeWhatLedToIt(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		"There are two.\nQUESTION: Which port?": "Which port?\n\nThere are two.",
		"**QUESTION:** Which port?":             "Which port?",
		"I renamed QUESTION: to ASK:.":          "",
		"Done. Shall I do more?":                "",
	} {
		require.Equal(t, want, QuestionIn(answer), answer)
	}
}
