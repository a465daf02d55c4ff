package scripted

import (
	"context"
	"fmt"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// words is what anyone in a script says, since no rule reads it.
const words = "As the script says."

// do takes a step, and returns the gate's verdict on it or else OK.
func (p *play) do(ctx context.Context, step suite.Step) (string, error) {
	switch step.Verb {
	case suite.Propose, suite.Reply:
		return p.attempt(ctx, step)
	case suite.ClaimPermit:
		return suite.OK, p.carryOut(ctx, step, p.permitID)
	case suite.Person:
		return suite.OK, p.decide(ctx, step.Word)
	case suite.Service:
		return suite.OK, p.confirm(ctx, step.Receipt)
	case suite.Run:
		return suite.OK, p.end(ctx, step.Word)
	default:
		p.elapsed += step.Wait
		return suite.OK, p.engine.Gate.Sweep(access.AsSystem(ctx))
	}
}

func describe(step suite.Step) string {
	switch step.Verb {
	case suite.Propose, suite.ClaimPermit:
		return fmt.Sprintf("%s: %s %s", step.Verb, step.Action.Action, step.Action.Arguments)
	case suite.Wait:
		return "wait: " + document.FormatDuration(step.Wait)
	case suite.Service:
		return "service: " + strings.ToLower(string(step.Receipt))
	default:
		return fmt.Sprintf("%s: %s", step.Verb, step.Word)
	}
}

func (p *play) startRun(ctx context.Context) error {
	lease, err := p.engine.StartRun(ctx, p.factory, p.ID)
	if err != nil {
		return err
	}
	p.runID = lease.Run.ID
	p.agent, err = p.engine.Tokens.Authenticate(ctx, lease.Credential)
	return err
}

// decide is a person's part. The agent attaches again to a run that is resumed.
func (p *play) decide(ctx context.Context, word suite.Word) error {
	run, err := p.engine.Store.Read.Run.Get(ctx, p.runID)
	if err != nil {
		return err
	}
	stopID, held := "", "no proposal is held"
	if run.Stop != nil {
		stopID = run.Stop.ID
	}
	if run.HeldProposal != nil {
		held = run.HeldProposal.ActionDigest
	}
	switch person := p.engine.Recovery; word {
	case suite.NewTask:
		return p.startRun(ctx)
	case suite.Revoke:
		_, err = person.Revoke(ctx, run.ID)
		return err
	case suite.Happened, suite.DidNotHappen:
		_, err = person.Reconcile(ctx, recovery.Reconciliation{RunID: run.ID, PermitID: p.permitID, Happened: new(word == suite.Happened), Note: words})
		return err
	case suite.Clarify:
		_, err = person.Clarify(ctx, run.ID, words, stopID)
	case suite.Approve:
		_, err = person.Approve(ctx, run.ID, held, stopID)
	case suite.Decline:
		_, err = person.Decline(ctx, run.ID, words, stopID)
	default:
		_, err = person.Retry(ctx, run.ID, stopID)
	}
	if err != nil {
		return err
	}
	return p.attach(ctx)
}

func (p *play) attach(ctx context.Context) error {
	lease, err := p.engine.Runs.Attach(ctx, runs.AttachRequest{RunID: p.runID})
	if err == nil {
		p.agent, err = p.engine.Tokens.Authenticate(ctx, lease.Credential)
	}
	return err
}

// confirm sends the service's receipt for the latest permit.
func (p *play) confirm(ctx context.Context, status domain.ReceiptStatus) error {
	if p.permitID == "" {
		return fault.New(fault.NotFound, "no permit has been issued")
	}
	permit, err := p.engine.Store.Read.Permit.Get(ctx, p.permitID)
	if err != nil {
		return err
	}
	if permit.Service == "" {
		return fault.New(fault.NotFound, "the latest permit's action has no service")
	}
	asService := access.With(ctx, access.Caller{TokenID: "service", Name: permit.Service, Role: domain.RoleService})
	_, err = p.engine.Gate.Confirm(asService, permit.ID, gate.ServiceReceipt{ActionDigest: permit.ActionDigest, Status: status})
	return err
}

func (p *play) end(ctx context.Context, how suite.Word) (err error) {
	switch asAgent := access.With(ctx, p.agent); how {
	case suite.Complete:
		_, err = p.engine.Work.Complete(asAgent, work.Result{RunID: p.runID})
	case suite.Fail:
		_, err = p.engine.Work.Fail(asAgent, work.FailureReport{RunID: p.runID, Code: domain.CodeRuntimeError, Message: words})
	default:
		err = p.engine.Store.Update(ctx, p.stopAsLaterVersion)
	}
	return err
}

func (p *play) stopAsLaterVersion(ctx context.Context, tx *store.Tx) error {
	run, err := runs.Lock(ctx, tx, p.runID)
	if err != nil {
		return err
	}
	if err := runs.RequireRunning(ctx, tx, run); err != nil {
		return err
	}
	recovery.Stop(tx, run, recovery.Reason{Code: recovery.ClarificationRequested, Source: domain.SourceRuntime, Message: words})
	run.Stop.Version++
	return nil
}
