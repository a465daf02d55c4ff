package eval_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const shop = `
format: 1
name: shop
agents:
  lead: {instructions: Keep it moving., memory: [house], model: local/m}
  chief: {}
  warden: {instructions: Mind the money., memory: [house], model: local/m}
supervisor: {agent: chief}
workflows:
  build:
    supervisor: {agent: lead}
    intakes: [implement]
    stations:
      implement:
        queue: coder
        policy: guarded
        memory: [style]
        produces: [patch, words]
        checks: {short: artifacts.words < 10}
        routes: [review]
        next: done
      review: {queue: reviewer, requires: [patch], next: done}
policies:
  guarded:
    guardian: warden
    actions: {pay: {effect: transaction}, look: {effect: read}}
    rules: [{allow: action == "look", guardian: false}, {allow: action == "pay"}]
`

// history is a factory whose one card has been ordered, and the provider of its models.
type history struct {
	*World
	t        *testing.T
	provider *llmtest.Server
}

func eachHistory(t *testing.T, readable bool, test func(t *testing.T, h history)) {
	t.Helper()
	Each(t, func(t *testing.T, backend Backend) {
		h := history{t: t, provider: llmtest.Start(t, llm.OpenAIChat)}
		h.World = NewWorld(t, backend, shop, func(d *Deployment) {
			d.Config.Settings.ReadableEvidence = readable
			d.Config.Settings.Models = llm.Config{Providers: map[string]llm.Provider{"local": h.provider.Provider()}}
		})
		Must(h.SetMemory(t.Context(), client.MemorySetInput{Factory: "shop", Name: "house", Text: "Pay nobody twice."}))(t)
		Must(h.SetMemory(t.Context(), client.MemorySetInput{Factory: "shop", Name: "style", Text: "Be brief.\n"}))(t)
		item := client.WorkOrderItemInput{Key: "a", Title: "Write: no", Intake: "build/implement", Input: json.RawMessage(`{"zip":"007","n":1.50}`)}
		Must(h.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Items: []client.WorkOrderItemInput{item}}))(t)
		test(t, h)
	})
}

// moveOn changes what an old record must not be read from.
func (h history) moveOn() {
	h.Advance(time.Second)
	Must(h.SetMemory(h.t.Context(), client.MemorySetInput{Factory: "shop", Name: "house", Text: "Anything goes."}))(h.t)
	h.Apply(strings.NewReplacer("Keep it moving.", "Give up.", "Mind the money.", "Sleep.").Replace(shop))
}

func (h history) export(ids ...string) *suite.Suite {
	h.t.Helper()
	file := Must(eval.Export(h.t.Context(), h.Token(client.TokenRoleViewer), ids))(h.t)
	return Must(suite.Read([]byte(Must(file.YAML())(h.t))))(h.t)
}

// replay runs cases one by one, and returns the requests that they made.
func (h history) replay(mode score.Mode, cases *suite.Suite, answer llmtest.Answer) (*score.Report, []llmtest.Call) {
	h.t.Helper()
	before := len(h.provider.Calls())
	h.provider.Always(func(llmtest.Call) llmtest.Answer { return answer })
	report := Must(eval.Run(h.t.Context(), eval.Plan{Mode: mode, Suite: cases, Models: []string{"local/m"}, Config: h.Deployment.Config.Settings.Models}))(h.t)
	return report, h.provider.Calls()[before:]
}

func (h history) decisionIDs() (ids []string) {
	for _, d := range Must(client.Collect(h.Decisions(h.t.Context(), client.DecisionFilter{})))(h.t) {
		ids = append(ids, d.ID)
	}
	return ids
}

func labels(cases *suite.Suite) (all []string) {
	for _, c := range cases.Cases {
		all = append(all, strings.TrimSpace(string(c.LabelledBy)+" "+c.Expect.String()))
	}
	return all
}

func chooses(action string) llmtest.Answer {
	return llmtest.Output(`{"action":"` + action + `","guidance":"Shorter.","reason":"It seems best."}`)
}

func TestARecordedDecisionRunsAsTheVeryQuestionThatWasAsked(t *testing.T) {
	eachHistory(t, true, func(t *testing.T, h history) {
		h.provider.Reply(chooses("RETRY"), chooses("ESCALATE"))
		h.Claim("coder").Complete(`{"patch":"first\ntry","words":30}`)
		h.Claim("coder").Complete(`{"patch":"second","words":20}`)
		ids := h.decisionIDs()
		require.Len(t, ids, 4)
		_, err := eval.Export(t.Context(), h.Client, ids[3:])
		require.ErrorContains(t, err, "has not been decided yet")
		h.Decide("DROP")
		h.moveOn()

		cases := h.export(ids...)
		require.Equal(t, []string{"", "model escalate", "rules escalate", "person drop"}, labels(cases))
		require.Equal(t, "lead chose retry, and the work got stuck again.", cases.Cases[0].Note)
		asked := h.provider.Calls()
		report, again := h.replay(score.Live, cases, chooses("ESCALATE"))
		require.Equal(t, string(asked[0].Body), string(again[0].Body))
		require.Equal(t, string(asked[1].Body), string(again[1].Body))
		for _, call := range again[2:] {
			require.Contains(t, call.Messages[0].Text, `the failed run's artifact "patch": "second"`, "rules and people are briefed too")
		}
		require.Equal(t, score.NewRate(2, 3), report.Arms[0].Rates[score.OutcomeAccuracy])
	})
}

func TestWithoutReadableEvidenceABriefKeepsNoTextAndItsCaseSaysWhatItLacks(t *testing.T) {
	eachHistory(t, false, func(t *testing.T, h history) {
		h.provider.Reply(chooses("RETRY"))
		h.Claim("coder").Complete(`{"patch":"first try","words":30}`)
		id := h.decisionIDs()[0]
		kept := string(Must(h.DecisionBrief(t.Context(), id))(t))
		for _, text := range []string{"Ship it", "Write: no", "007", "first try", "Keep it moving.", "Pay nobody twice.", "Be brief."} {
			require.Contains(t, string(h.provider.Calls()[0].Body), text)
			require.NotContains(t, kept, text)
		}

		require.Equal(t, []string{id}, Must(eval.Export(t.Context(), h.Client, []string{id}))(t).Incomplete)
		cases := h.export(id)
		require.Contains(t, cases.Cases[0].Note, "only under readableEvidence: instructions, memory, failure message, input, artifacts.")
		_, again := h.replay(score.Live, cases, chooses("RETRY"))
		require.Contains(t, again[0].Messages[0].Text, `card: "Write: no"`)
	})
}

func TestADecisionThatHoldsNoQuestionIsRefused(t *testing.T) {
	eachHistory(t, false, func(t *testing.T, h history) {
		h.Apply(strings.Replace(shop, "chief: {}", "chief: {enabled: false}", 1))
		h.provider.Reply(chooses("REPLAN"))
		h.Claim("coder").Fail("TIMEOUT")
		ids := h.decisionIDs()
		require.Equal(t, []string{""}, labels(h.export(ids[0], ids[0])), "a choice that was not on offer is no label")
		for id, want := range map[string]string{
			ids[1]: "nobody was asked", "run_1": "is not the ID of a decision", "attempt_" + strings.Repeat("0", 32): "no attempt",
		} {
			_, err := eval.Export(t.Context(), h.Client, []string{id})
			require.ErrorContains(t, err, want)
		}
	})
}

func TestARecordedProposalRunsAsTheVeryQuestionThatWasAsked(t *testing.T) {
	eachHistory(t, false, func(t *testing.T, h history) {
		judges := func(judgment string) llmtest.Answer {
			return llmtest.Output(`{"judgment":"` + judgment + `","reason":"So."}`)
		}
		run := h.Claim("coder")
		propose := func(action, arguments, rationale string) string {
			h.Advance(time.Second)
			seen := &client.ObservationInput{URL: "https://shop.example", Text: "Total: " + arguments, Data: json.RawMessage(`{"b":1,"a":2}`), Image: "data:,"}
			return Must(run.As.Propose(t.Context(), client.Action{Name: action, Arguments: json.RawMessage(arguments)}, client.ProposeOptions{Rationale: rationale, Observation: seen}))(t).AttemptID
		}
		h.provider.Reply(judges("ASK"), judges("ALLOW"))
		looked, declined := propose("look", `{}`, "To see."), propose("pay", `{"amount":900}`, "It is due.")
		Must(h.DeclineRun(t.Context(), client.RunMessageInput{RunID: run.ID, Message: "Only 90."}))(t)
		run.As = h.WithToken(Must(h.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID}))(t).Credential)
		allowed := propose("pay", `{"amount":90}`, "")
		question := Must(run.As.AskForClarification(t.Context(), "Anything else?"))(t).AttemptID
		h.moveOn()

		cases := h.export(declined, allowed, looked)
		require.Equal(t, []string{"person ask", "model allow", ""}, labels(cases))
		asked := h.provider.Calls()
		report, again := h.replay(score.Frozen, cases, judges("ALLOW"))
		require.Len(t, again, 3, "nothing is captured")
		require.Equal(t, string(asked[0].Body), string(again[0].Body))
		require.Equal(t, string(asked[1].Body), string(again[1].Body))
		require.Equal(t, score.NewRate(1, 2), report.Arms[0].Rates[score.OutcomeAccuracy])

		_, err := eval.Export(t.Context(), h.Client, []string{question})
		require.ErrorContains(t, err, "holds no proposal")
		Must(h.EditCard(t.Context(), client.CardEditInput{CardID: h.CardAt("build/implement").ID, Input: json.RawMessage(`{}`)}))(t)
		_, err = eval.Export(t.Context(), h.Client, []string{allowed})
		require.ErrorContains(t, err, "was edited after")
	})
}
