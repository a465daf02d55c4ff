package gate

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	entreceipt "github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/policy"
)

// shownResultRunes is how much of an earlier result a model is shown.
const shownResultRunes = 4000

// earlierAnswer says what came of the proposal before, in a run whose agent may be replaying the calls of
// another process. It is "" unless the action has happened, or a person has declined it.
func (a *lockedAttempt) earlierAnswer(ctx context.Context, effect policy.Effect) (string, error) {
	if !a.Resumable {
		return "", nil
	}
	if effect.Outside() {
		done, err := a.tx.Permit.Query().Where(
			entpermit.RunID(a.run.ID), entpermit.ActionDigest(a.Proposal.ActionDigest), entpermit.OutcomeEQ(domain.ReceiptSucceeded)).First(ctx)
		if err == nil {
			return a.describeDone(ctx, done)
		} else if !ent.IsNotFound(err) {
			return "", err
		}
	}
	for _, message := range slices.Backward(a.run.Messages) {
		switch {
		case message.ActionDigest != a.Proposal.ActionDigest:
		case message.Kind == domain.RecoverDecline:
			return quote(message), nil
		case message.Kind == domain.RecoverApprove:
			return "", nil
		}
	}
	return "", nil
}

func (a *lockedAttempt) describeDone(ctx context.Context, done *ent.Permit) (string, error) {
	const already = "It has already been done in this run, so there is no need to repeat it."
	success, err := a.tx.Receipt.Query().Where(
		entreceipt.PermitID(done.ID), entreceipt.SourceEQ(domain.FromExecutor), entreceipt.StatusEQ(domain.ReceiptSucceeded)).First(ctx)
	if err != nil || len(success.Result) == 0 || string(success.Result) == "null" {
		return already, ent.MaskNotFound(err)
	}
	return already + " Its result was: " + plaintext.Clip(string(success.Result), shownResultRunes), nil
}
