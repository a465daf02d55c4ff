package recovery

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// AwaitsRule reports whether a run waits only for the answer to a policy's question, which a
// standing grant can give. One whose action may have been carried out waits for a person.
func AwaitsRule(run *ent.Run) bool {
	return Check(run, domain.RecoverApprove, "") == nil && Code(run.Stop.ReasonCode) == ApprovalRequired &&
		run.Stop.Source == domain.SourcePolicy && run.Stop.DispatchCertainty == domain.NotDispatched
}

// ResumeGranted has a locked run propose its held action again, now that a standing grant covers it. It approves nothing.
func ResumeGranted(ctx context.Context, tx *store.Tx, run *ent.Run, stopID, grantID string) error {
	if err := Check(run, domain.RecoverApprove, stopID); err != nil {
		return err
	}
	held := run.HeldProposal
	tell(ctx, tx, run, domain.RecoverApprove, "Allowed by "+grantID+": "+held.Action+". Propose it again, exactly as it was.", held.ActionDigest)
	resume(tx, run, domain.RecoverApprove)
	return nil
}
