package gate_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const managedOffice = `
format: 1
name: office
model: stand-in/big
agents:
  clerk: {instructions: Be brief., model: [stand-in/small, stand-in/spare]}
  warden: {}
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: managed, produces: [reference], next: done}
policies:
  managed:
    executor: clerk
    origins: [https://shop.example]
    actions: &actions {read: {effect: read}, click: {effect: read}, note: {}, finish: {effect: read}}
    rules: &rules
      - {ask: action == "click" && arguments.target.name == "Pay", effect: transaction}
      - allow: true
  guarded: {executor: clerk, guardian: warden, actions: *actions, rules: *rules}
  thrifty: {executor: clerk, budget: {tokens: 10}, actions: *actions, rules: *rules}
  direct: {actions: *actions, rules: *rules}
`

func proposes(action string) llmtest.Answer {
	name, arguments, _ := strings.Cut(action, " ")
	return llmtest.Output(fmt.Sprintf(`{"outcome":"PROPOSAL","message":"It is next.","action":%q,"arguments":%q}`, name, arguments))
}

func says(outcome string) llmtest.Answer {
	return llmtest.Output(fmt.Sprintf(`{"outcome":%q,"message":"Well?","action":"note","arguments":"{}"}`, outcome))
}

func (a agent) step(body string) reply {
	a.t.Helper()
	return a.post("/agent/steps", body)
}

func lastBrief(m *llmtest.Server) string { return m.Calls()[len(m.Calls())-1].Messages[0].Text }

func TestAManagedStepGoesThroughTheGateAndTheGuardian(t *testing.T) {
	EachModelWorld(t, managedOffice, func(t *testing.T, w *World, m *llmtest.Server) {
		a := start(t, w, "guarded")
		m.Reply(proposes(`note {"text":"Hello"}`), judges("ALLOW"))
		const request = `{"claim":true,"observation":{"text":"An empty desk","image":"data:image/png;base64,AAAA"}}`
		first := a.keyed("k").step(request)
		is(t, "PERMITTED", first)
		require.Equal(t, first, a.keyed("k").step(request), "a resent step is one step")
		require.Equal(t, []string{
			"run.started", "attempt.started", "model.called", "model.replied", "executor.outcome", "policy.verdict",
			"model.called", "model.replied", "guardian.judgment", "permit.issued", "permit.claimed",
		}, a.events())
		asked := m.Calls()[0]
		require.Equal(t, []string{"small", "big"}, []string{asked.Model, m.Calls()[1].Model})
		require.Contains(t, asked.System, "Be brief.")
		require.Contains(t, asked.Messages[0].Text, "An empty desk")
		require.NotContains(t, string(asked.Body), "base64")
		require.Equal(t, 1, a.shown().Usage.Steps)

		a.post("/agent/permits/"+first.Permit.ID+"/receipt", `{"status":"SUCCEEDED","result":{"filed":"under H"}}`)
		m.Reply(proposes("finish"), judges("TERMINATE"))
		is(t, "GUARDIAN_TERMINATED", a.step(""))
		require.Contains(t, m.Calls()[2].Messages[0].Text, `its result: {"filed":"under H"}`)
	})
}

func TestAManagedStepThatYieldsNoActionFollowsTheStopTable(t *testing.T) {
	EachModelWorld(t, managedOffice, func(t *testing.T, w *World, m *llmtest.Server) {
		busy := llmtest.Status(http.StatusTooManyRequests, "{}")
		for _, c := range []struct {
			policy, request, stop, outcome, recovery string
			answers                                  []llmtest.Answer
		}{
			{"managed", "", "EXECUTOR_REFUSED", "REFUSAL", "CLARIFY", []llmtest.Answer{llmtest.Refusal("No.")}},
			{"managed", "", "EXECUTOR_REFUSED", "REFUSAL", "CLARIFY", []llmtest.Answer{llmtest.Output(`{"outcome":"refusal"}`)}},
			{"managed", "", "CLARIFICATION_REQUESTED", "CLARIFICATION", "CLARIFY", []llmtest.Answer{says("CLARIFICATION")}},
			{"managed", "", "AUTHORIZATION_REQUESTED", "AUTHORIZATION_REQUEST", "CLARIFY", []llmtest.Answer{says("AUTHORIZATION_REQUEST")}},
			{"managed", "", "PROVIDER_UNAVAILABLE", "NONE", "RETRY", []llmtest.Answer{busy, busy}},
			{"managed", "", "PROVIDER_INCOMPLETE", "NONE", "RETRY", []llmtest.Answer{busy, llmtest.Truncated("{")}},
			{"managed", "", "INVALID_OUTPUT", "NONE", "RETRY", []llmtest.Answer{llmtest.Output("I cannot help."), proposes(`note {"a":1,"a":2}`)}},
			{"managed", "", "INVALID_OUTPUT", "NONE", "RETRY", []llmtest.Answer{proposes("note [1]"), says("CLARIFY")}},
			{"managed", "", "UNKNOWN_ACTION", "PROPOSAL", "RETRY", []llmtest.Answer{proposes("fly")}},
			{"managed", `{"tools":[{"name":"read"}]}`, "UNKNOWN_ACTION", "PROPOSAL", "RETRY", []llmtest.Answer{proposes("note")}},
			{"managed", `{"tools":[{"name":"fly"}]}`, "CAPABILITY_MISSING", "NONE", "", nil},
			{"managed", "", "POLICY_DENIED", "PROPOSAL", "", []llmtest.Answer{proposes(`read {"url":"https://shop.example.net"}`)}},
			{"managed", `{"observation":{"url":"https://other.example/"}}`, "POLICY_DENIED", "NONE", "", nil},
			{"managed", `{"blocked":"https://other.example/"}`, "POLICY_DENIED", "NONE", "", nil},
			{"thrifty", "", "BUDGET_EXHAUSTED", "NONE", "", nil},
			{"direct", "", "PROVIDER_MISCONFIGURED", "NONE", "RETRY", nil},
		} {
			a, before := start(t, w, c.policy), len(m.Calls())
			m.Reply(c.answers...)
			is(t, c.stop, a.step(c.request))
			require.Len(t, m.Calls(), before+len(c.answers), c.stop)
			require.Equal(t, "PAUSED "+c.stop+" NOT_DISPATCHED", a.stopped())
			require.Equal(t, "["+c.recovery+"]", fmt.Sprint(a.shown().OpenRecoveries))
			require.JSONEq(t, `{"attempts":{"nodes":[{"outcome":"`+c.outcome+`","permit":null}]}}`, a.read(`attempts { nodes { outcome permit { id } } }`))
			require.Equal(t, c.outcome == "REFUSAL", strings.Count(fmt.Sprint(a.events()), "provider.refusal") == 1)
		}

		w.Place("a w/pay")
		a := take(t, w, "clerk")
		m.Reply(busy, busy)
		a.step("")
		require.Equal(t, "FAILED PROVIDER_UNAVAILABLE NOT_DISPATCHED", a.stopped(), "a card's retries belong to its station")
		require.Contains(t, lastBrief(m), `artifacts to finish with: ["reference"]`)
	})
}

func TestAResultThatComesAfterItsRunHasChangedIsDiscardedWithItsUsageKept(t *testing.T) {
	EachModelWorld(t, managedOffice, func(t *testing.T, w *World, m *llmtest.Server) {
		asking := func(a agent) (answer func() reply) {
			return awaiting(m, proposes("note"), func() reply { return a.step(`{"claim":true,"observation":{"text":"A page"}}`) })
		}
		for _, c := range []struct {
			result string
			change func(a agent)
		}{
			{"RUN_NOT_ACTIVE", func(a agent) { a.person("revoke", "") }},
			{"RUN_NOT_ACTIVE", func(a agent) { a.complete() }},
			{"RUN_NOT_ACTIVE", func(a agent) { a.attempt(question) }},
			{"REJECTED", func(a agent) { a.attempt(`{"observation":{"text":"Another page"},"proposal":{"action":"read"}}`) }},
			{"REJECTED", func(agent) { w.Apply(strings.Replace(managedOffice, `"Pay"`, `"Buy"`, 1)) }},
			{"UNAUTHENTICATED", func(a agent) { a.propose("fly"); a.person("retry", "") }},
		} {
			a := start(t, w, "managed")
			answer := asking(a)
			require.JSONEq(t, `{"attempts":{"nodes":[{"outcome":"NONE","observation":{"text":"A page"}}]}}`, a.read(`attempts { nodes { outcome observation { text } } }`))
			c.change(a)
			before := a.shown().Status
			is(t, c.result, answer())
			require.Equal(t, before, a.shown().Status)
			require.Equal(t, new(int64(100)), a.shown().Usage.InputTokens)
			require.Contains(t, a.events(), "attempt.discarded", c.result)
			require.NotContains(t, a.events(), "permit.claimed")
		}

		if replicas := w.Replicas(); replicas[0] != replicas[1] {
			a := start(t, w, "managed").keyed("k")
			first, resent := asking(a), asking(a.through(replicas[1]))
			require.Equal(t, resent(), first(), "copies of a step that race on two replicas are one attempt")
			require.Len(t, a.shown().UnresolvedDispatches, 1)
		}
	})
}

func TestATargetComesFromTheObservationAndAnApprovalIsOfThatTarget(t *testing.T) {
	EachModelWorld(t, managedOffice, func(t *testing.T, w *World, m *llmtest.Server) {
		click := func(a agent, amount string) client.StepAnswer {
			m.Reply(proposes(`click {"element":2}`), proposes(`click {"element":1,"target":{"name":"Cancel"}}`))
			page := `{"elements":[{"id":1,"role":"button","name":"Pay","inForm":1}],"forms":[{"fields":{"amount":"` + amount + `"}}]}`
			return Must(w.WithToken(a.token).Step(t.Context(), client.StepInput{
				Observation: &client.ObservationInput{URL: "https://shop.example/7", Data: json.RawMessage(page)},
				Tools:       []client.Tool{{Name: "click", Targets: true}},
			}))(t)
		}
		a := start(t, w, "managed")
		held := click(a, "10")
		require.Equal(t, "APPROVAL_REQUIRED", held.StopContext.ReasonCode)
		require.JSONEq(t, `{"element":1,"target":{"page":"https://shop.example/7","role":"button","name":"Pay","form":{"text":"","digest":"","fields":{"amount":"10"}}}}`,
			string(held.Proposal.Arguments))

		a = a.approved()
		require.Equal(t, "APPROVAL_REQUIRED", click(a, "900").StopContext.ReasonCode)
		require.Contains(t, lastBrief(m), `approved action "click"`)
		is(t, "OK", a.person("decline", `{"message":"Too much."}`))

		w.Apply(strings.Replace(managedOffice, "[https://shop.example]", "[https://shop.example, https://new.example]", 1))
		a = a.attached()
		permitted := click(a, "10")
		require.Equal(t, client.VerdictPermitted, permitted.Verdict)
		require.Equal(t, []string{"https://shop.example"}, permitted.Origins, "an edit widens nothing")
		require.Equal(t, "APPROVAL_REQUIRED", click(a, "10").StopContext.ReasonCode)
	})
}
