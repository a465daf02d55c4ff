package recovery

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
)

// Approve resumes a run, and lets its held proposal through once when it is proposed again.
// The approval is of that exact action, and clears no other stop. While a quorum lacks someone, the run stays paused.
func (s *Service) Approve(ctx context.Context, runID, actionDigest, stopID string) (*ent.Run, error) {
	if actionDigest == "" {
		return nil, fault.New(fault.InvalidInput, "actionDigest is empty; send that of the run's heldProposal")
	}
	return s.change(ctx, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if err := Check(run, domain.RecoverApprove, stopID); err != nil {
			return err
		}
		held := run.HeldProposal
		if held == nil || held.ActionDigest != actionDigest {
			return fault.New(fault.RecoveryNotAllowed, "that is not the digest of the proposal which the run holds; read the run again")
		}
		same := func(earlier domain.Approval) bool { return earlier.ActionDigest == actionDigest }
		if stopID == "" && slices.ContainsFunc(run.Approvals, same) {
			// Otherwise a request that is merely resent would approve the action a second time.
			return fault.New(fault.RecoveryNotAllowed, "this run has had that action approved before; send the stopId to approve it again")
		}
		return ApproveHeld(ctx, tx, run)
	})
}

// ApproveHeld approves what a locked run holds, once [Check] has allowed that. Its card must follow in the same transaction.
func ApproveHeld(ctx context.Context, tx *store.Tx, run *ent.Run) error {
	request, err := countApproval(ctx, tx, run)
	if err != nil || request == nil {
		return err
	}
	approval, err := approvalOf(ctx, tx, run, *request)
	if err != nil {
		return err
	}
	same := func(earlier domain.Approval) bool { return earlier.ActionDigest == approval.ActionDigest }
	run.Approvals = append(slices.DeleteFunc(run.Approvals, same), approval)
	tell(ctx, tx, run, domain.RecoverApprove, "Approved: "+approval.Action+". Propose it again, exactly as it was.", approval.ActionDigest)
	resume(tx, run, domain.RecoverApprove)
	return nil
}

// approvalOf binds the caller's approval to all that they were shown of the held proposal.
func approvalOf(ctx context.Context, tx *store.Tx, run *ent.Run, request domain.ApprovalRequest) (domain.Approval, error) {
	attempt, err := tx.Attempt.Query().Where(entattempt.ID(run.Stop.AttemptID)).Select(entattempt.FieldRepeatsID, entattempt.FieldObservationID).Only(ctx)
	if err != nil {
		return domain.Approval{}, err
	}
	caller := access.From(ctx)
	approval := domain.Approval{
		Action: run.HeldProposal.Action, ActionDigest: run.HeldProposal.ActionDigest,
		By: caller.Name, TokenID: caller.TokenID, UserID: caller.UserID, At: tx.Now, RepeatsID: attempt.RepeatsID, ApprovalRequest: request,
	}
	if len(request.Approvers) > 0 {
		approval.By = namesOf(request.Approvers)
	}
	seen, err := tx.Observation.Get(ctx, attempt.ObservationID)
	if err == nil {
		approval.Folder = runs.FolderOf(seen.Content)
	}
	return approval, ent.MaskNotFound(err)
}

// Decline resumes a run with a person's message, and no approval.
func (s *Service) Decline(ctx context.Context, runID, message, stopID string) (*ent.Run, error) {
	if domain.Blank(message) {
		return nil, fault.New(fault.InvalidInput, "the message is empty; tell the run why, or what to do instead")
	}
	return s.change(ctx, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if err := Check(run, domain.RecoverDecline, stopID); err != nil {
			return err
		}
		declined := ""
		if run.HeldProposal != nil {
			declined = run.HeldProposal.ActionDigest
		}
		tell(ctx, tx, run, domain.RecoverDecline, message, declined)
		resume(tx, run, domain.RecoverDecline)
		return nil
	})
}
