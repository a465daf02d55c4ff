package recovery

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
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
	approved := fmt.Sprintf("%s approved it at %s", approval.By, approval.At.UTC().Format(time.RFC3339))
	message := fmt.Sprintf("%s was not carried out. %s, but %s. If its agent has gone, revoke the run and start the work again.", held.Proposal.Action, approved, why)
	if approval.Void {
		message = restoredWarning(held.Proposal) + approved + "."
	}
	Stop(tx, run, Reason{
		Code: ApprovalUnused, Source: domain.SourceRuntime, Message: message, AttemptID: held.ID,
		Held: held.Proposal, Terms: approval.ApprovalTerms, Restored: approval.Void,
	})
	return nil
}

// DoubtAfterRestore takes back a locked live run's approvals, and asks anew about the action that it
// holds. Any of them may have been carried out in the stretch that the database has lost.
func DoubtAfterRestore(tx *store.Tx, run *ent.Run) {
	for i := range run.Approvals {
		run.Approvals[i].Void = true
	}
	if stop, held := run.Stop, run.HeldProposal; run.Status == domain.RunPaused && held != nil {
		warning := restoredWarning(held)
		message := warning + strings.TrimPrefix(stop.Message, warning)
		Stop(tx, run, Reason{
			Code: Code(stop.ReasonCode), Source: stop.Source, Message: message, AttemptID: stop.AttemptID,
			Held: held, Terms: requestOf(run).ApprovalTerms, Restored: true,
		})
	}
}

func restoredWarning(held *domain.Proposal) string {
	return held.Action + " may already have been carried out, since the database was restored from an earlier state. Find out before you approve it. "
}
