package compat_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

// awkward is text that a careless migration would change.
const awkward = "Zoë's \"café\" — 50% \\ <b>&</b>\n\tÜbung 🚦"

// scene is what a test must know to go on with a sample. Releases keep it as JSON, so it can only gain fields.
type scene struct {
	Now time.Time
	// Cursor is from before the first order.
	Cursor string
	// Owner and Worker are tokens' secrets, and Revoked is that of one that no longer works.
	Owner, Worker, Revoked string
	// Shipped has ended. Waiting stands at a wait, and Replanned has a proposed item.
	Shipped, Waiting, Replanned string
	// Stuck is with a person, and Undecided has a decision whose job was lost.
	Stuck, Undecided string
	// Asking has a question, Approving a held payment, and Unsure an unresolved dispatch. All are paused.
	Asking, Approving, Unsure string
	// Reading is a live run with this Credential, and a Permit that it has not claimed.
	Reading, Credential, Permit string
}

func action(name, arguments string) client.Action {
	return client.Action{Name: name, Arguments: json.RawMessage(arguments)}
}

func pay(invoice string) client.Action { return action("pay", `{"invoice":"`+invoice+`"}`) }

// surroundings gives a deployment a model, which allows and escalates, and a receiver of notifications.
func surroundings(t *testing.T) func(*Deployment) {
	t.Helper()
	provider := llmtest.Start(t, llm.OpenAIChat)
	provider.Always(func(call llmtest.Call) llmtest.Answer {
		if strings.Contains(string(call.Schema), "judgment") {
			return llmtest.Output(`{"judgment":"ALLOW","reason":"It is harmless."}`)
		}
		return llmtest.Output(`{"action":"ESCALATE","destination":null,"guidance":null,"reason":"A person should look."}`)
	})
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	return func(d *Deployment) {
		d.Config.Settings.Models = llm.Config{Providers: map[string]llm.Provider{"stand-in": provider.Provider()}}
		d.Config.Settings.Notify = []notify.Config{{Name: "team", Format: notify.Slack, URL: receiver.URL, Timeout: time.Minute}}
		d.Config.Settings.ReadableEvidence = true
	}
}

// firstOrder is sent again to each sample, whose idempotency key must still be known.
func firstOrder() client.WorkOrderCreateInput {
	return client.WorkOrderCreateInput{
		Factory: "shop", Goal: awkward, IdempotencyKey: "first", Budget: &client.BudgetInput{Runs: new(20), Cost: "12.5", Time: "2d"},
		Items: []client.WorkOrderItemInput{
			{Key: "feature", Title: "Feature", Intake: "build/implement", Input: json.RawMessage(`{"ticket":9007199254740991,"ratio":0.1,"nul":"\u0000"}`)},
			{Key: "invoice", Title: "Invoice", Intake: "billing/charge", DependsOn: []string{"feature"}},
		},
	}
}

// setScene fills a world with work that has ended, and work that is open in each way that it can be.
func setScene(t *testing.T, w *World) (s scene) {
	t.Helper()
	ctx := t.Context()
	w.Apply(strings.Replace(string(Must(os.ReadFile("testdata/shop.yaml"))(t)), "Keep the build moving.", "Keep it moving.", 1))
	Must(w.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: "shop", Version: 1}))(t)
	Must(w.SetMemory(ctx, client.MemorySetInput{Factory: "shop", Name: "house-rules", Text: "Test first."}))(t)
	Must(w.SetMemory(ctx, client.MemorySetInput{Factory: "shop", Name: "house-rules", Text: awkward}))(t)
	w.Apply("{format: 1, name: thrifty, budget: {day: {cost: 5}}}")
	Must(w.PauseAll(ctx))(t)
	require.NoError(t, w.ResumeAll(ctx))
	Must(w.SignInLink(ctx))(t)
	w.Person("ada", client.TokenRoleOperator, "finance")
	s.Worker = Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "worker", Role: client.TokenRoleWorker, Factories: []string{"shop"}}))(t).Secret
	revoked := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "partner", Role: client.TokenRoleViewer, ExpiresAt: w.Now().AddDate(1, 0, 0)}))(t)
	Must(w.RevokeToken(ctx, revoked.Token.ID))(t)
	s.Owner, s.Revoked, s.Cursor = w.Server.OwnerToken, revoked.Secret, Must(w.FeedCursor(ctx))(t)

	s.Shipped = Must(w.CreateWorkOrder(ctx, firstOrder()))(t).ID
	w.Claim("coder").Fail("RUNTIME_ERROR")
	w.Decide("RETRY")
	build(w)
	publish(t, w)
	charge(t, w)
	w.Advance(time.Second + time.Microsecond)

	s.Waiting = w.Place("waiting build/implement")
	build(w)
	s.Stuck = w.Place("stuck build/implement")
	w.Claim("coder").Complete(`{"patch": ""}`)
	s.Replanned = w.Place("a docs/write", "b docs/write")
	w.Claim("writer").Complete("")
	w.Claim("writer").Fail("RUNTIME_ERROR")
	Must(w.ReplanWorkOrder(ctx, s.Replanned))(t)
	w.RunJobs()
	s.pauseRuns(t, w)
	w.Advance(11 * time.Second)
	w.Scan()

	s.Undecided = w.Place("undecided build/implement")
	w.HoldJobs = true
	w.Claim("coder").Fail("RUNTIME_ERROR")
	Must(w.FeedCursor(ctx))(t)
	s.Now = w.Now()
	require.Equal(t, client.WorkOrderStatusCompleted, Must(w.WorkOrder(ctx, s.Shipped))(t).Status)
	require.Subset(t, w.Ladder(), []string{"WORKFLOW lead RULES ESCALATE CHOSEN", "PERSON PERSON RETRY", "PERSON PENDING"})
	return s
}

// build takes a card from its intake to its wait.
func build(w *World) {
	w.Claim("coder").Complete(`{"patch": "+1"}`)
	w.Claim("reviewer").Complete(`{"review": {"score": 4.5}}`)
	w.Claim("auditor").Complete("")
}

// publish takes the card that waits to its end.
func publish(t *testing.T, w *World) {
	t.Helper()
	Must(w.SignalCard(t.Context(), client.CardSignalInput{CardID: w.CardAt("build/ci").ID, Signal: "green", Data: json.RawMessage(`{"build": 7}`)}))(t)
	w.Claim("writer").Complete("")
}

// charge does a card's work through the gate: one action that the guardian judges, and one that a service confirms.
func charge(t *testing.T, w *World) {
	t.Helper()
	clerk := w.Claim("clerk")
	Must(clerk.As.AppendLog(t.Context(), client.RunLogAppendInput{RunID: clerk.ID, Log: client.LogBatchInput{Text: awkward + "\n"}}))(t)
	carryOut(t, clerk.As, action("note", `{"text":"Paid."}`))
	wired := carryOut(t, clerk.As, action("wire", `{"amount":12.5}`))
	bank := w.WithToken(Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "bank", Role: client.TokenRoleService}))(t).Secret)
	Must(bank.SendServiceReceipt(t.Context(), wired.ID, client.ServiceReceiptInput{ActionDigest: wired.ActionDigest, Status: client.ReceiptStatusSucceeded, Reference: "TX-1"}))(t)
	clerk.Complete("")
}

func carryOut(t *testing.T, agent *client.Client, action client.Action) client.PermitRef {
	t.Helper()
	seen := &client.ObservationInput{URL: "https://billing.example/due", Text: awkward}
	attempt := Must(agent.Propose(t.Context(), action, client.ProposeOptions{Claim: true, Rationale: "It is due.", Observation: seen}))(t)
	require.Equal(t, client.VerdictPermitted, attempt.Verdict, "%+v", attempt.StopContext)
	return Must(agent.SendReceipt(t.Context(), attempt.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: json.RawMessage(`{"ok":true}`)}))(t)
}

func startRun(t *testing.T, w *World, worker, task string) (runID, credential string) {
	t.Helper()
	started := Must(w.WithToken(worker).StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "payments", Task: task, Workspace: "/srv/books"}))(t)
	return started.ID, started.Credential
}

func attach(t *testing.T, w *World, worker, runID string) *client.Client {
	t.Helper()
	return w.WithToken(Must(w.WithToken(worker).AttachRun(t.Context(), client.RunAttachInput{RunID: runID}))(t).Credential)
}

func approve(t *testing.T, w *World, runID string) {
	t.Helper()
	held := Must(w.Run(t.Context(), runID))(t).HeldProposal
	require.NotNil(t, held)
	Must(w.ApproveRun(t.Context(), client.RunApproveInput{RunID: runID, ActionDigest: held.ActionDigest}))(t)
}

func (s *scene) pauseRuns(t *testing.T, w *World) {
	t.Helper()
	ctx := t.Context()
	propose := func(task string, action client.Action) (string, client.Answer) {
		runID, credential := startRun(t, w, s.Worker, task)
		s.Credential = credential
		return runID, Must(w.WithToken(credential).Propose(ctx, action, client.ProposeOptions{}))(t)
	}
	propose("Be denied", pay("forged"))
	s.Approving, _ = propose("Wait for approval", pay("A-1"))

	s.Unsure, _ = propose("Lose a receipt", pay("A-2"))
	approve(t, w, s.Unsure)
	unsure := attach(t, w, s.Worker, s.Unsure)
	sent := Must(unsure.Propose(ctx, pay("A-2"), client.ProposeOptions{Claim: true}))(t)
	Must(unsure.SendReceipt(ctx, sent.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))(t)

	mailer, _ := propose("Be granted", action("mail", `{"to":"Zoë <z@a.example>","text":"One"}`))
	w.Grant(client.GrantCreateInput{RunID: mailer, Scope: client.GrantScopeFactory, MaxUses: 5})
	granted := attach(t, w, s.Worker, mailer)
	carryOut(t, granted, action("mail", `{"to":"Zoë <z@a.example>","text":"One"}`))
	carryOut(t, granted, action("mail", `{"to":"Zoë <z@a.example>","text":"Two"}`))

	s.Asking, _ = propose("Ask", action("balance", "{}"))
	Must(w.WithToken(s.Credential).AskForClarification(ctx, awkward))(t)

	var permitted client.Answer
	s.Reading, permitted = propose("Read", action("balance", "{}"))
	s.Permit = permitted.Permit.ID
}
