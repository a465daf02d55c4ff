package gate_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/spec/policy"
	. "github.com/andon/andon/internal/test/servertest"
)

const vault = `
format: 1
name: office
model: stand-in/big
agents: {clerk: {}, warden: {}}
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: managed, next: done}
policies:
  direct:
    actions: &actions
      login:
        effect: write
        once: arguments.password
        arguments: {properties: {password: {pattern: "^[A-Za-z0-9]+$"}, card: {writeOnly: true, pattern: "^[0-9]+$"}}}
      run: {effect: local}
      finish: {effect: local}
    rules: &rules
      - {ask: has(arguments.held), reason: It drops production.}
      - allow: action != "login" || size(arguments.password) == 14
  guarded: {guardian: warden, actions: *actions, rules: *rules}
  managed: {executor: clerk, actions: *actions, rules: *rules}
`

var anyMask = regexp.MustCompile(`\[secret:[a-z-]+:[0-9a-f]{8}\]`)

func startIn(t *testing.T, api *client.Client, policy string) (id string, asRun *client.Client) {
	t.Helper()
	started := Must(api.StartRun(t.Context(), client.RunStartInput{Factory: "office", Policy: policy, Task: "Sign in"}))(t)
	return started.ID, api.WithToken(started.Credential)
}

func actionOf(name, format string, args ...any) client.Action {
	return client.Action{Name: name, Arguments: fmt.Appendf(nil, format, args...)}
}

func TestRulesOnceKeysAndDigestsSeeTheWholeActionAndTheRecordDoesNot(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, m *llmtest.Server) {
		password := secrettest.Password()
		login, options := actionOf("login", `{"card":"4111","password":%q}`, password), client.ProposeOptions{Rationale: "I was given " + password, IdempotencyKey: "k"}
		_, run := startIn(t, w.Client, "guarded")
		m.Reply(judges("ALLOW"))
		answer := Must(run.Propose(t.Context(), login, options))(t)
		require.Equal(t, client.VerdictPermitted, answer.Verdict)
		require.Equal(t, answer.Permit.ID, Must(run.Propose(t.Context(), login, options))(t).Permit.ID, "resent")
		require.NotContains(t, lastBrief(m), password)

		stored := Must(w.Attempt(t.Context(), answer.AttemptID))(t).Proposal
		require.JSONEq(t, `{"card":"★","password":"★"}`, anyMask.ReplaceAllString(string(stored.Arguments), "★"))
		require.Equal(t, Must(policy.NewProposal(login.Name, login.Arguments))(t).Digest, stored.ActionDigest)
		masked := client.Action{Name: "login", Arguments: stored.Arguments}
		require.Equal(t, "PERMIT_INVALID", Code(run.ClaimPermit(t.Context(), answer.Permit.ID, client.PermitClaimInput{Action: masked})))
		Must(run.ClaimPermit(t.Context(), answer.Permit.ID, client.PermitClaimInput{Action: login}))(t)

		_, replica := w.Replica()
		_, run = startIn(t, replica, "direct")
		again := Must(run.Propose(t.Context(), login, client.ProposeOptions{}))(t)
		require.Regexp(t, `^The key "\[secret:password:\w+\]" may be used once`, again.Reason)
		require.JSONEq(t, string(stored.Arguments), string(Must(w.Attempt(t.Context(), again.AttemptID))(t).Proposal.Arguments), "on another replica")

		replayed := Must(w.ReplayPolicy(t.Context(), client.PolicyReplayInput{Definition: vault}))(t)
		require.Equal(t, 2, replayed.Proposals)
		require.Empty(t, replayed.Changes, "a mask does not fit the schema, which is not the draft's doing")
	})
}

func TestADenialDoesNotQuoteASecret(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, _ *llmtest.Server) {
		id, run := startIn(t, w.Client, "direct")
		Must(run.Propose(t.Context(), actionOf("login", `{"card":"it's-4111","password":"open sesame"}`), client.ProposeOptions{}))(t)
		message := Must(w.Run(t.Context(), id))(t).StopContext.Message
		require.Len(t, anyMask.FindAllString(message, -1), 2, message)
		require.NotRegexp(t, "4111|sesame", anyMask.ReplaceAllString(message, ""))
	})
}

func TestAnAgentCannotHideFromAnApproverByCallingThingsSecrets(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, m *llmtest.Server) {
		id, run := startIn(t, w.Client, "guarded")
		m.Reply(judges("ALLOW"))
		const arguments = `{"a_password":"production","command":"TOKEN=abc;drop production [secret:token:00000000]","held":true}`
		Must(run.Propose(t.Context(), actionOf("run", arguments), client.ProposeOptions{}))(t)
		held := Must(w.Run(t.Context(), id))(t)
		for _, shown := range []string{string(held.HeldProposal.Arguments), lastBrief(m)} {
			require.Contains(t, anyMask.ReplaceAllString(shown, "★"), "TOKEN=★;drop production [literal secret:token:00000000]")
		}
		require.Contains(t, held.StopContext.Message, "It drops production.")
	})
}

func TestAnExecutorUsesASecretOfItsInputByItsMask(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, m *llmtest.Server) {
		password := secrettest.Password()
		item := client.WorkOrderItemInput{Key: "a", Title: "Sign in", Intake: "w/pay", Input: fmt.Appendf(nil, `{"password":%q}`, password)}
		Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "office", Goal: "Pay", Items: []client.WorkOrderItemInput{item}}))(t)
		run := w.Claim("clerk")
		m.Always(func(call llmtest.Call) llmtest.Answer {
			return proposes(`run {"command":"login ada ` + anyMask.FindString(call.Messages[0].Text) + `"}`)
		})
		for range 2 { // The second is a resent request.
			step := Must(run.As.Step(t.Context(), client.StepInput{IdempotencyKey: "k"}))(t)
			require.JSONEq(t, `{"command":"login ada `+password+`"}`, string(step.Proposal.Arguments))
			require.Equal(t, []string{password}, step.Secrets)
			require.NotContains(t, string(Must(w.Attempt(t.Context(), step.AttemptID))(t).Proposal.Arguments)+lastBrief(m), password)
		}
		require.Len(t, m.Calls(), 1)

		m.Reply(proposes(`finish {"summary":"` + anyMask.FindString(lastBrief(m)) + `","artifacts":{"next":"` + anyMask.FindString(lastBrief(m)) + `"}}`))
		var finish struct {
			Summary   string
			Artifacts struct{ Next string }
		}
		require.NoError(t, json.Unmarshal(Must(run.As.Step(t.Context(), client.StepInput{}))(t).Proposal.Arguments, &finish))
		require.Equal(t, password, finish.Artifacts.Next)
		require.Regexp(t, anyMask, finish.Summary)
	})
}

func TestAMaskIsNeverCarriedOutInPlaceOfItsSecret(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, m *llmtest.Server) {
		_, run := startIn(t, w.Client, "managed")
		password := secrettest.Password()
		m.Reply(proposes(`run {"password":"` + password + `"}`))
		first := Must(run.Step(t.Context(), client.StepInput{Claim: true, IdempotencyKey: "k"}))(t)
		require.Contains(t, string(first.Proposal.Arguments), password)
		require.Equal(t, "PERMIT_INVALID", Code(run.Step(t.Context(), client.StepInput{Claim: true, IdempotencyKey: "k"})))

		repeat := proposes("run " + string(Must(w.Attempt(t.Context(), first.AttemptID))(t).Proposal.Arguments))
		m.Reply(repeat, repeat, repeat)
		require.Equal(t, first.Proposal.ActionDigest, Must(run.Step(t.Context(), client.StepInput{Secrets: first.Secrets}))(t).Proposal.ActionDigest)
		forgotten := Must(run.Step(t.Context(), client.StepInput{}))(t)
		require.Equal(t, client.VerdictStopped, forgotten.Verdict)
		require.Contains(t, forgotten.StopContext.Message, "was not kept")

		require.Equal(t, "LIMIT_EXCEEDED", Code(run.Step(t.Context(), client.StepInput{Secrets: strings.Fields(strings.Repeat("a ", 257))})))
	})
}

func TestAnActionIsDisclosedThoughAMaskChangesTheOrderOfItsNames(t *testing.T) {
	EachModelWorld(t, vault, func(t *testing.T, w *World, _ *llmtest.Server) {
		id, run := startIn(t, w.Client, "direct")
		name := "ghp_" + secrettest.Password() + secrettest.Password() + "aB3dE6gH"
		Must(run.Propose(t.Context(), actionOf("run", `{"a":"<1>",%q:2}`, name), client.ProposeOptions{}))(t)

		exported := Must(w.RunEvidence(t.Context(), id, client.EvidenceOptions{Disclose: true}))(t)
		require.Regexp(t, `\\"a\\":\\"(<|\\u003c)1.*\[secret:github-pat:`, string(Must(json.Marshal(exported))(t)))
	})
}
