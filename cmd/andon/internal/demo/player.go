package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// errNoAnswer ends an order's story when a model has left something to a person that the demo cannot answer.
var errNoAnswer = errors.New("the demo has no answer for what waits in the inbox")

// player acts for the person, and for bad luck.
type player struct {
	*demo
	story     *story
	archive   *flock.Flock
	archivist *process
	// extended holds the cards whose sign-off the demo has chosen to wait for.
	extended map[string]bool
}

func (p *player) react(ctx context.Context, event client.FeedEvent) error {
	opened, decision := event.Change == client.FeedChangeOpened, event.Decision
	switch {
	case opened && event.StopContext != nil:
		return p.answerStop(ctx, *event.Run, *event.StopContext)
	case opened && decision != nil && decision.Tier == client.TierPerson:
		return p.decide(ctx, *decision)
	case event.Change == client.FeedChangeSettled && decision != nil && decision.Action == client.DecisionActionWait:
		return p.signOff(ctx, decision.WorkOrder.ID)
	case opened && event.Entry != nil && isUnexpected(*event.Entry):
		return errNoAnswer
	case event.Card != nil && event.Card.Workflow == "archive" && event.Card.Status == client.CardStatusRunning && p.archive.Locked():
		return p.killArchivist()
	default:
		return nil
	}
}

// isUnexpected leaves out decisions and paused runs, which are answered from their own feeds.
func isUnexpected(entry client.InboxEntry) bool {
	return entry.SettledAt == nil && entry.Kind != client.InboxKindDecision && entry.Kind != client.InboxKindPausedRun
}

func (p *player) answerStop(ctx context.Context, run client.Run, stop client.StopContext) (err error) {
	switch {
	case stop.RecoveryAction == client.RecoveryActionClarify && run.Kind == client.RunKindWorker:
		_, err = p.api.ClarifyRun(ctx, client.RunMessageInput{RunID: run.ID, StopID: stop.ID, Message: "Use march-west-final.csv."})
	case run.HeldProposal != nil:
		_, err = p.api.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, StopID: stop.ID, ActionDigest: run.HeldProposal.ActionDigest})
	case stop.RecoveryAction == client.RecoveryActionReconcile:
		err = p.reconcile(ctx, run, stop)
	}
	return err
}

// reconcile looks at the bank's books, says what they show, and resumes the run.
func (p *player) reconcile(ctx context.Context, run client.Run, stop client.StopContext) error {
	for _, dispatch := range run.UnresolvedDispatches {
		var sent payment
		if err := json.Unmarshal(dispatch.Proposal.Arguments, &sent); err != nil {
			return err
		}
		times := p.bank.timesPaid(sent.Invoice)
		_, err := p.api.ReconcileRun(ctx, client.RunReconcileInput{
			RunID: run.ID, PermitID: dispatch.ID, Happened: times > 0,
			Note: fmt.Sprintf("The bank's books show %s of %s.", view.Count(times, "payment"), sent.Invoice),
		})
		if err != nil {
			return err
		}
	}
	_, err := p.api.RetryRun(ctx, client.RunRetryInput{RunID: run.ID, StopID: stop.ID})
	return err
}

// decide gives the overdue sign-off more time.
func (p *player) decide(ctx context.Context, decision client.Decision) error {
	if decision.Status != client.DecisionStatusPending {
		return nil
	}
	if decision.Card == nil || !slices.ContainsFunc(decision.Options, func(option client.DecisionOption) bool { return option.Action == client.DecisionActionWait }) {
		return errNoAnswer
	}
	if p.extended[decision.Card.ID] {
		return nil // A slow machine let the call fall overdue again. The sign-off ends that.
	}
	p.extended[decision.Card.ID] = true
	_, err := p.api.ResolveDecision(ctx, client.DecisionResolveInput{
		DecisionID: decision.ID, Action: client.DecisionActionWait, Reason: "I will chase the editor's sign-off.",
	})
	return err
}

func (p *player) signOff(ctx context.Context, orderID string) error {
	for card, err := range p.api.Cards(ctx, client.CardFilter{WorkOrderID: orderID, Status: []client.CardStatus{client.CardStatusWaiting}}) {
		if err == nil && card.Workflow == "signoff" {
			_, err = p.api.SignalCard(ctx, client.CardSignalInput{CardID: card.ID, Signal: "approved"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *player) killArchivist() error {
	p.archivist.kill()
	p.story.linef("demo", "kills the worker (process %d) in mid-run, and starts another", p.archivist.pid)
	if err := p.archive.Unlock(); err != nil {
		return err
	}
	_, err := p.workers.start(archivistQueue)
	return err
}
