package recovery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/store"
)

// ReturnApproval pauses a running run, and holds again an action whose approval it did not use.
// A person who approved an action takes it to be done, so they must hear if it was not.
func ReturnApproval(ctx context.Context, tx *store.Tx, run *ent.Run, approval domain.Approval, why string) error {
	stopped, err := tx.Attempt.Query().Where(entattempt.RunID(run.ID), entattempt.VerdictEQ(domain.VerdictStopped), entattempt.ProposalNotNil()).
		Order(ent.Desc(entattempt.FieldID)).All(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(stopped, func(attempt *ent.Attempt) bool { return attempt.Proposal.ActionDigest == approval.ActionDigest })
	if i < 0 {
		return fmt.Errorf("%s has an approval of an action that it never held", run.ID)
	}
	held := stopped[i]
	message := fmt.Sprintf("%s was not carried out. %s approved it at %s, but %s. If its agent has gone, revoke the run and start the work again.",
		held.Proposal.Action, approval.By, approval.At.UTC().Format(time.RFC3339), why)
	Stop(tx, run, Reason{Code: ApprovalUnused, Source: domain.SourceRuntime, Message: message, AttemptID: held.ID, Held: held.Proposal})
	return nil
}

// OutstandingApproval returns an approval whose action the run has not begun, or nil.
func OutstandingApproval(run *ent.Run) *domain.Approval {
	i := slices.IndexFunc(run.Approvals, domain.Approval.Outstanding)
	if i < 0 {
		return nil
	}
	return &run.Approvals[i]
}

// RetireApproval ends the approval of an action that has been claimed, or that a person is being asked about again.
func RetireApproval(run *ent.Run, actionDigest string) {
	for i := range run.Approvals {
		if approval := &run.Approvals[i]; approval.ActionDigest == actionDigest {
			approval.Used, approval.Unclaimed = true, false
		}
	}
}
