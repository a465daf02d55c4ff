package recovery

import (
	"context"
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// CanMoveOn reports whether a run is paused over one action only, and its agent may do harmless
// things meanwhile. A card's run may not: its lease and its time-out stand still during a pause.
func CanMoveOn(run *ent.Run) bool {
	return runs.StandsAlone(run) && run.Status == domain.RunPaused && run.HeldProposal != nil
}

// CanWithdraw reports whether the pause only asks a person something. One that tells them that an
// approved action was not carried out, or may have been, waits until they have seen it.
func CanWithdraw(run *ent.Run) bool {
	return CanMoveOn(run) && Code(run.Stop.ReasonCode) == ApprovalRequired && !strings.HasPrefix(run.Stop.Message, restoredWarning(run.HeldProposal))
}

// Withdraw ends a pause that [CanWithdraw] allows, with nothing approved. The agent keeps its credential.
func Withdraw(ctx context.Context, tx *store.Tx, run *ent.Run, why string) error {
	attempt, err := store.Get(ctx, tx, run.Stop.AttemptID, tx.Attempt.Get)
	if err != nil {
		return err
	}
	attempt.Reason = fmt.Sprintf("The request to approve %s was withdrawn: %s.", run.HeldProposal.Action, why)
	tx.Record(run.ID, "request.withdrawn", store.Data{
		"stopId": run.Stop.ID, "attemptId": attempt.ID, "actionDigest": run.HeldProposal.ActionDigest, "reasonDigest": evidence.Digest(attempt.Reason),
	})
	// What this request said of an unused approval may never have been read.
	for i := range run.Approvals {
		run.Approvals[i].Mentioned = false
	}
	flagRun(tx, run, "waits no more. "+attempt.Reason)
	endPause(tx, run)
	runs.SetStatus(run, domain.RunRunning, tx.Now)
	tx.Wake(run.ID)
	return nil
}
