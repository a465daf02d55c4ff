package sdk_test

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/base/atomicfile"
	. "github.com/andon/andon/internal/test/servertest"
)

// player takes the steps of one scenario.
type player struct {
	*monitor
	t       *testing.T
	ctx     context.Context
	w       *World
	proxy   *proxy
	bank    *bank
	running func() *driver
	worker  Holder
	// credentialFile is set if the client acts as a program under `andon worker`.
	credentialFile string
	// pending has the commands whose answers are still to be checked.
	pending map[string]bool
}

func (p *player) take(s step) {
	switch {
	case s.Open != nil:
		p.open(*s.Open)
	case s.Pay != nil:
		call := toolCall{Action: cmp.Or(s.Pay.Action, "pay"), Arguments: invoice{s.Pay.Invoice, s.Pay.Amount}}
		p.send(command{ID: cmp.Or(s.Pay.ID, s.Pay.Invoice), Do: "call", toolCall: call})
	case s.Ask != "":
		p.send(command{ID: "ask", Do: "ask", Question: s.Ask})
	case s.Cancel != "":
		p.send(command{ID: "cancel", Do: "cancel", Call: s.Cancel})
		p.expect(expectation{ID: "cancel"})
	case s.Do == "work":
		p.send(command{ID: "work", Do: "work", Factory: p.w.Factory, Queue: "clerks", HeartbeatMs: 50})
	case s.Do != "":
		p.send(command{ID: s.Do, Do: s.Do})
	case s.Person != nil:
		p.decide(*s.Person)
	case s.Fault != nil:
		p.update(func() { p.proxy.faults = append(p.proxy.faults, new(*s.Fault)) })
	case s.Order != nil:
		p.update(func() { p.bank.jobs[s.Order.Title] = s.Order.Job })
		p.w.Place(s.Order.Title + " accounts/settle")
	case s.Advance != 0:
		p.w.Advance(s.Advance)
	case s.Happens != "":
		p.cause(s.Happens)
	case s.Until != "":
		p.until(s.Until)
	case s.Answer != nil:
		p.expect(*s.Answer)
	case s.Paid != nil:
		p.settle(*s.Paid, func() []string { return slices.Sorted(slices.Values(p.bank.paid)) })
	case s.Requests != nil:
		p.settle(s.Requests, func() []string { return slices.Clone(p.proxy.answered) })
	case s.Record != nil:
		p.settle(*s.Record, p.record)
	case s.Runs != nil:
		p.settle(s.Runs, p.outcomes)
	default:
		p.t.Fatal("the step is empty")
	}
}

func (p *player) open(o opening) {
	c := command{ID: "open", Do: "open", Server: p.proxy.url, Token: p.worker.Secret, Bank: p.bank.url, Wait: o.Wait, PatienceMs: cmp.Or(o.Patience, patience).Milliseconds()}
	switch start := (client.RunStartInput{Factory: p.w.Factory, Policy: cmp.Or(o.Policy, "till"), Task: "Pay the invoices"}); o.As {
	case "":
		c.Factory, c.Policy, c.Task, c.Key = start.Factory, start.Policy, start.Task, o.Key
	case "resumer":
		c.RunID = p.lastRun().ID
	case "program":
		started := Must(p.worker.StartRun(p.ctx, start))(p.t)
		p.credentialFile = filepath.Join(p.t.TempDir(), "credential")
		require.NoError(p.t, os.WriteFile(p.credentialFile, []byte(started.Credential), 0o600))
		c.Token, c.RunID, c.CredentialFile = "", started.ID, p.credentialFile
	default:
		require.Equal(p.t, "worker", o.As)
	}
	p.send(c)
	p.expect(expectation{ID: "open"})
}

func (p *player) send(c command) {
	d := p.running()
	d.update(func() { delete(d.answers, c.ID) })
	p.pending[c.ID] = true
	require.NoError(p.t, json.NewEncoder(d.stdin).Encode(c))
}

func (p *player) expect(want expectation) {
	require.True(p.t, p.pending[want.ID], "nothing called %q is under way", want.ID)
	delete(p.pending, want.ID)
	d, got := p.running(), answer{}
	d.await(p.ctx.Done(), func() bool {
		got = d.answers[want.ID]
		return got.ID != ""
	})
	require.Equal(p.t, cmp.Or(want.Outcome, "ok"), got.Outcome, "%s: %.500s %s", want.ID, got.Value, got.Message)
	require.Contains(p.t, string(got.Value)+got.Message, want.Has)
	if want.Code != "" {
		require.Equal(p.t, want.Code, got.Code, got.Message)
	}
}

// settle waits for what a client may still be doing in the background. Each of its requests is a reason to look again.
func (p *player) settle(want []string, read func() []string) {
	var got []string
	p.await(p.ctx.Done(), func() bool {
		got = read()
		return slices.Equal(want, got)
	})
	require.Equal(p.t, strings.Join(want, "\n"), strings.Join(got, "\n"))
}

func (p *player) until(event string) {
	var heartbeats int
	p.update(func() { heartbeats = p.proxy.count("heartbeat") })
	holds := map[string]func() bool{
		"the client waits":  func() bool { return p.proxy.waiting },
		"an answer is held": func() bool { return p.proxy.holding },
		"the bank hangs":    func() bool { return p.bank.held > 0 },
		"the bank is left":  func() bool { return p.bank.held == 0 },
		// The first may have been under way already.
		"the next heartbeat": func() bool { return p.proxy.count("heartbeat") >= heartbeats+2 },
	}[event]
	require.NotNil(p.t, holds, "there is no event %q", event)
	require.True(p.t, p.await(p.ctx.Done(), holds), "it never came about that %s", event)
}

func (p *player) cause(event string) {
	switch event {
	case "the process is killed":
		p.running().kill()
		clear(p.pending)
	case "the server restarts":
		p.w.Server.Stop()
		missed := p.await(p.ctx.Done(), func() bool { return p.proxy.unreachable > 0 })
		p.w.StartAt(p.w.Server.URL)
		require.True(p.t, missed, "the client sent nothing while the server was down")
	case "the credential is replaced":
		lease := Must(p.worker.AttachRun(p.ctx, client.RunAttachInput{RunID: p.lastRun().ID}))(p.t)
		if p.credentialFile != "" {
			require.NoError(p.t, atomicfile.Write(p.credentialFile, []byte(lease.Credential), 0o600))
		}
	case "the answer is let go":
		p.update(func() { p.proxy.holding = false })
	case "the bank answers":
		p.update(func() { p.bank.released = true })
	default:
		p.t.Fatalf("there is no event %q", event)
	}
}

func (p *player) decide(d decision) {
	p.update(func() { p.proxy.waiting = false })
	run := p.lastRun()
	message := client.RunMessageInput{RunID: run.ID, Message: d.Says}
	switch d.Does {
	case "approve":
		agenttest.Approve(p.t, p.w.Client, run.ID)
	case "decline":
		Must(p.w.DeclineRun(p.ctx, message))(p.t)
	case "clarify":
		Must(p.w.ClarifyRun(p.ctx, message))(p.t)
	case "retry":
		Must(p.w.RetryRun(p.ctx, client.RunRetryInput{RunID: run.ID}))(p.t)
	case "revoke":
		Must(p.w.RevokeRun(p.ctx, run.ID))(p.t)
	case "confirm":
		require.Len(p.t, run.UnresolvedDispatches, 1)
		Must(p.w.ReconcileRun(p.ctx, client.RunReconcileInput{RunID: run.ID, PermitID: run.UnresolvedDispatches[0].ID, Happened: true, Note: d.Says}))(p.t)
	default:
		p.t.Fatalf("a person cannot %q", d.Does)
	}
}

func (p *player) runs() []client.Run {
	return Must(client.Collect(p.w.Runs(p.t.Context(), client.RunFilter{Factory: p.w.Factory, Kind: []client.RunKind{client.RunKindWorker}})))(p.t)
}

func (p *player) lastRun() client.Run {
	runs := p.runs()
	require.NotEmpty(p.t, runs)
	return runs[len(runs)-1]
}

func (p *player) record() (lines []string) {
	for _, run := range p.runs() {
		lines = append(lines, agenttest.Record(p.t, p.w.Client, run.ID)...)
	}
	return lines
}

// outcomes describes each run by its status, failure code, artifacts, cost and log, as far as it has them.
func (p *player) outcomes() (lines []string) {
	for _, run := range p.runs() {
		words := []string{string(run.Status), run.FailureCode, strings.TrimSuffix(strings.TrimPrefix(string(run.Artifacts), "null"), "{}"), run.Usage.Cost}
		words = append(words, Must(p.w.RunLog(p.t.Context(), run.ID, 0))(p.t).Text)
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}
