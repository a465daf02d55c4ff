package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/evidence/chain"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const leaky = `
format: 1
name: leaky
model: stand-in/big
agents: {chief: {memory: [house]}, warden: {}, clerk: {}}
supervisor: {agent: chief}
workflows:
  w:
    intakes: [work]
    stations:
      work: {queue: worker, policy: direct, memory: [house], next: check}
      check: {queue: worker, policy: managed, next: ci}
      ci: {wait: {signal: green}, next: done}
policies:
  direct:
    actions: &actions
      run: {effect: write}
      finish: {effect: local}
      pay: {effect: transaction, service: service}
      typed: {effect: read, arguments: {properties: {text: {pattern: "^$"}}}}
    rules: &rules
      - {deny: has(arguments.denied)}
      - {ask: has(arguments.held)}
      - allow: true
  guarded: {guardian: warden, actions: *actions, rules: *rules}
  managed: {executor: clerk, actions: *actions, rules: *rules}
`

// ordinary must come through wherever the secrets beside it do not.
const ordinary = "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 id 123e4567-e89b-12d3-a456-426614174000 token := os.Getenv(name)"

// planting is a world into which secrets are put, and all that comes out of it.
type planting struct {
	*World
	t             *testing.T
	model         *llmtest.Server
	log, notified testenv.Log
	// attempts are those that a case can be made of.
	attempts  []string
	loggedRun string
}

func newPlanting(t *testing.T, backend Backend) *planting {
	t.Helper()
	p := &planting{t: t, model: llmtest.Start(t, llm.OpenAIChat)}
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&p.notified, r.Body) }))
	t.Cleanup(slack.Close)
	p.World = NewWorld(t, backend, leaky, func(d *Deployment) {
		d.Config.Settings.Models.Providers = map[string]llm.Provider{"stand-in": p.model.Provider()}
		d.Config.Settings.Notify = []notify.Config{{Name: "slack", Format: notify.Slack, URL: slack.URL, Timeout: time.Minute}}
		d.Config.Settings.ReadableEvidence = true
		d.Config.Logger = slog.New(slog.NewTextHandler(&p.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	return p
}

func object(pairs ...string) json.RawMessage {
	members := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		members[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(members) // Strings always encode.
	return encoded
}

func (p *planting) start(policy, task string) (id string, asRun *client.Client) {
	started := Must(p.StartRun(p.t.Context(), client.RunStartInput{Factory: p.Factory, Policy: policy, Task: task}))(p.t)
	return started.ID, p.WithToken(started.Credential)
}

func (p *planting) propose(run *client.Client, action string, arguments json.RawMessage, text string, want client.Verdict) client.Answer {
	p.t.Helper()
	seen := &client.ObservationInput{URL: text, Text: text, Data: object("page", text), Image: text}
	answer := Must(run.Propose(p.t.Context(), client.Action{Name: action, Arguments: arguments}, client.ProposeOptions{Rationale: text, Observation: seen, Claim: true}))(p.t)
	require.Equal(p.t, want, answer.Verdict)
	p.attempts = append(p.attempts, answer.AttemptID)
	return answer
}

// throughTheGate sends text as each thing that an agent, a service, a guardian or a person can say about a run.
func (p *planting) throughTheGate(text string) {
	t, ctx := p.t, p.t.Context()
	id, run := p.start("guarded", text)
	p.model.Reply(llmtest.Output(string(object("judgment", "ALLOW", "reason", text))), llmtest.Output(string(object("judgment", "ASK", "reason", text))))
	paid := p.propose(run, "pay", object("memo", text, text, "a key"), text, client.VerdictPermitted).Permit
	Must(run.SendReceipt(ctx, paid.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: object("said", text)}))(t)
	Must(p.Token(client.TokenRoleService).SendServiceReceipt(ctx, paid.ID, client.ServiceReceiptInput{ActionDigest: paid.ActionDigest, Status: client.ReceiptStatusSucceeded, Reference: text}))(t)
	p.propose(run, "run", object("command", text, "held", ""), text, client.VerdictStopped)
	Must(p.DeclineRun(ctx, client.RunMessageInput{RunID: id, Message: text}))(t)

	id, run = p.start("direct", text)
	lost := p.propose(run, "run", object("command", text), text, client.VerdictPermitted).Permit
	Must(run.SendReceipt(ctx, lost.ID, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))(t)
	Must(p.ReconcileRun(ctx, client.RunReconcileInput{RunID: id, PermitID: lost.ID, Happened: true, Note: text}))(t)

	_, run = p.start("direct", text)
	p.propose(run, "run", object("command", text, "denied", ""), text, client.VerdictStopped)
	_, run = p.start("direct", text)
	Must(run.AskForAuthorization(ctx, text))(t)
	_, run = p.start("direct", text)
	Must(run.Refuse(ctx, text))(t)
	id, run = p.start("direct", text)
	Must(run.AskForClarification(ctx, text))(t)
	Must(p.ClarifyRun(ctx, client.RunMessageInput{RunID: id, Message: text}))(t)

	_, run = p.start("managed", text)
	reply := object("outcome", "PROPOSAL", "message", text, "action", "run", "arguments", string(object("script", text)))
	p.model.Reply(llmtest.Output("Not JSON: "+text), llmtest.Output(string(reply)), llmtest.Refusal(text))
	step := Must(run.Step(ctx, client.StepInput{Observation: &client.ObservationInput{Text: text}}))(t)
	require.JSONEq(t, string(object("script", text)), string(step.Proposal.Arguments), "the executor gets its action whole")
	Must(run.Step(ctx, client.StepInput{}))(t)
}

// throughTheLadder sends text as each thing that a person, a worker or a supervisor can say about a card.
func (p *planting) throughTheLadder(text string) {
	t, ctx := p.t, p.t.Context()
	Must(p.SetMemory(ctx, client.MemorySetInput{Factory: p.Factory, Name: "house", Text: text}))(t)
	item := client.WorkOrderItemInput{Key: "a", Title: text, Intake: "w/work"}
	Must(p.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: p.Factory, Goal: text, Items: []client.WorkOrderItemInput{item}}))(t)
	card := p.CardAt("w/work").ID
	Must(p.EditCard(ctx, client.CardEditInput{CardID: card, Title: "Edited: " + text}))(t)

	p.model.Always(func(llmtest.Call) llmtest.Answer {
		return llmtest.Output(string(object("action", "ESCALATE", "guidance", text, "reason", text)))
	})
	run := p.Claim("worker")
	// A private key's lines each come in a batch of their own.
	for line := range strings.Lines(text + "\n") {
		Must(run.As.AppendLog(ctx, client.RunLogAppendInput{RunID: run.ID, Log: client.LogBatchInput{Text: line}}))(t)
	}
	Must(run.As.FailRun(ctx, client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR", Message: text, Log: &client.LogBatchInput{Text: text}}))(t)
	p.loggedRun = run.ID
	p.RunJobs()
	Must(p.ResolveDecision(ctx, client.DecisionResolveInput{DecisionID: p.OpenDecision().ID, Action: "RETRY", Guidance: text, Reason: text}))(t)
	Must(p.EscalateCard(ctx, client.CardEscalateInput{CardID: card, Reason: text}))(t)
	p.RunJobs()
	p.Decide("DROP")
}

// sentOut returns what has left the server, by where it went.
func (p *planting) sentOut() map[string]string {
	t, ctx := p.t, p.t.Context()
	p.Advance(time.Second) // Notifications wait for a sweep.
	var prompts strings.Builder
	for _, call := range p.model.Calls() {
		prompts.Write(call.Body)
	}
	var evidence bytes.Buffer
	for each, err := range p.PeriodEvidence(ctx, p.Now().Add(-time.Hour), p.Now().Add(time.Hour), client.EvidenceOptions{Disclose: true}) {
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(&evidence).Encode(each))
	}
	keys := Must(chain.ReadKeys(bytes.NewReader(Must(p.KeySet(ctx))(t))))(t)
	var verified strings.Builder
	for _, report := range Must(chain.Verify(bytes.NewReader(evidence.Bytes()), keys))(t) {
		require.Nil(t, report.Flaw)
		verified.WriteString(report.Text())
	}
	require.NotContains(t, verified.String(), "not disclosed")
	require.GreaterOrEqual(t, strings.Count(evidence.String(), `"[system]`), len(p.model.Calls()), "each prompt is disclosed")

	records := p.attempts
	for _, d := range Must(client.Collect(p.Decisions(ctx, client.DecisionFilter{})))(t) {
		if d.DecidedBy == "MODEL" || d.DecidedBy == "PERSON" {
			records = append(records, d.ID)
		}
	}
	cases := Must(Must(eval.Export(ctx, p.Client, records))(t).YAML())(t)
	return map[string]string{"prompts": prompts.String(), "notifications": p.notified.String(), "evidence": evidence.String(), "cases": cases}
}

// stored returns every byte of the data folder and, on PostgreSQL, a dump.
func (p *planting) stored() string {
	var all []byte
	for _, path := range Must(filepath.Glob(filepath.Join(p.Deployment.Config.DataDir, "andon.db*")))(p.t) {
		all = append(all, Must(os.ReadFile(path))(p.t)...)
	}
	if url := p.Deployment.Config.DatabaseURL; url != "" {
		all = testenv.DumpPostgres(p.t, url)
	}
	return string(all)
}

func TestNoPlantedSecretIsStoredOrSentOut(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		p, planted := newPlanting(t, backend), secrettest.All()
		require.GreaterOrEqual(t, len(planted), 30)
		text := ordinary + "\n" + secrettest.Text(planted)
		p.throughTheGate(text)
		p.throughTheLadder(text)
		// A notification and a schema's complaint have only the start of a text.
		for _, each := range planted {
			_, run := p.start("direct", each.Text)
			Must(run.AskForClarification(t.Context(), each.Text))(t)
			_, run = p.start("direct", "Type")
			Must(run.Propose(t.Context(), client.Action{Name: "typed", Arguments: object("text", each.Text)}, client.ProposeOptions{}))(t)
		}

		places := p.sentOut()
		places["the database"] = p.stored()
		places["the run's log"] = Must(p.RunLog(t.Context(), p.loggedRun, 0))(t).Text
		for place, content := range places {
			assert.Empty(t, secrettest.Found(planted, content), "in %s", place)
			assert.Positive(t, strings.Count(content, ordinary), "%s lacks the ordinary text", place)
			assert.Positive(t, strings.Count(content, "[secret:github-pat:"), "%s lacks a mask", place)
		}
		assert.Empty(t, secrettest.Found(planted, p.log.String()), "in the log")
	})
}

func TestInputsArtifactsAndSignalsReachWorkersWholeAndGoNowhereElse(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		p, planted, ctx := newPlanting(t, backend), secrettest.All(), t.Context()
		named := secrettest.Planted{Name: "an artifact with a secret's name", Value: secrettest.Password()}
		input, artifacts := object("input", secrettest.Text(planted)), object("made", secrettest.Text(planted), "password", named.Value)
		item := client.WorkOrderItemInput{Key: "a", Title: "Work", Intake: "w/work", Input: object()}
		Must(p.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: p.Factory, Goal: "Ship", Items: []client.WorkOrderItemInput{item}}))(t)
		Must(p.EditCard(ctx, client.CardEditInput{CardID: p.CardAt("w/work").ID, Input: input}))(t)
		Must(p.SignalCard(ctx, client.CardSignalInput{CardID: p.CardAt("w/work").ID, Signal: "green", Data: object("sent", secrettest.Text(planted))}))(t)
		p.Advance(time.Second)
		p.Claim("worker").Complete(string(artifacts))

		next := p.Claim("worker")
		require.JSONEq(t, string(input), string(next.Card.Input))
		require.JSONEq(t, string(artifacts), string(next.Card.Artifacts))
		p.model.Reply(llmtest.Output(string(object("outcome", "PROPOSAL", "message", "So.", "action", "typed", "arguments", "{}"))))
		p.attempts = append(p.attempts, Must(next.As.Step(ctx, client.StepInput{}))(t).AttemptID)
		p.model.Always(func(llmtest.Call) llmtest.Answer { return llmtest.Output(`{"action":"ESCALATE","reason":"So."}`) })
		next.Fail("RUNTIME_ERROR")

		places := p.sentOut()
		for place, content := range places {
			assert.Empty(t, secrettest.Found(append(planted, named), content), "in %s", place)
		}
		for _, shown := range []string{`{\"input\":\"[secret:`, `{\"made\":\"[secret:`, `{\"sent\":\"[secret:`} {
			require.Positive(t, strings.Count(places["evidence"], shown), "the evidence lacks %s", shown)
		}
	})
}

func TestACheckDoesNotQuoteTheSecretOfAnArtifact(t *testing.T) {
	const checked = `{format: 1, name: shop, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done, checks: {listed: 'artifacts[artifacts.name] == 1'}}}}}}`
	EachWorld(t, checked, func(t *testing.T, w *World) {
		w.Place("a w/a")
		run := w.Claim("q").Complete(string(object("name", "TOKEN="+secrettest.Password())))
		require.Contains(t, run.StopContext.Message, "TOKEN=[secret:token:")
	})
}
