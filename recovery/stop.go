package recovery

import (
	"cmp"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Reason is why a run is being stopped.
type Reason struct {
	Code   Code
	Source domain.StopSource
	// Message has had its secrets masked.
	Message string
	// AttemptID is the attempt that stops the run, if one does.
	AttemptID string
	// FailureCode goes with RunFailed, and Held and its Terms with a code that calls for approval.
	FailureCode string
	Held        *domain.Proposal
	Terms       domain.ApprovalTerms
	// Restored is set if the record may lack what has become of the held action.
	Restored bool
}

// Failed is the reason for a failure that Andon itself has found.
func Failed(code, format string, args ...any) Reason {
	return Reason{Code: RunFailed, Source: domain.SourceRuntime, FailureCode: code, Message: fmt.Sprintf(format, args...)}
}

// OverBudget is the reason for a stop that a budget calls for.
func OverBudget(message string) Reason {
	return Reason{Code: BudgetExhausted, Source: domain.SourceRuntime, Message: message}
}

// Stop stops a live run that tx has locked: its context, its signed event, its feed entry and
// its inbox entry commit together. If the run has a card, the card must follow in the same transaction.
func Stop(tx *store.Tx, run *ent.Run, reason Reason) {
	endPause(tx, run)
	row := stopTable[reason.Code]
	status := reason.Code.Status()
	// Nobody recovers a supervisor's run, and a card's retries belong to its station.
	if run.Kind != domain.WorkerRun || (run.CardID != "" && row.action == Retry) {
		status = domain.RunFailed
	}
	if status == domain.RunFailed {
		run.FailureCode = cmp.Or(reason.FailureCode, failureCodes[row.category], string(reason.Code))
	}
	run.Stop = &domain.Stop{
		ID: domain.StopID.New(), Version: contextVersion, Source: reason.Source, ReasonCode: string(reason.Code),
		Message: reason.Message, AttemptID: reason.AttemptID, ObservationID: run.ObservationID,
		DispatchCertainty: certainty(run, reason), CreatedAt: tx.Now,
	}
	run.EarlierMessages, run.HeldProposal = len(run.Messages), reason.Held
	if reason.Held != nil {
		runs.RetireApproval(run, reason.Held.ActionDigest)
	}
	if !reason.Terms.Plain() {
		run.ApprovalRequest = &domain.ApprovalRequest{ApprovalTerms: reason.Terms}
	}
	runs.SetStatus(run, status, tx.Now)

	tx.Record(run.ID, "run.stopped", store.Data{
		"stopId": run.Stop.ID, "status": status, "category": row.category, "source": reason.Source,
		"reasonCode": reason.Code, "failureCode": run.FailureCode, "attemptId": reason.AttemptID,
		"dispatchCertainty": run.Stop.DispatchCertainty, "messageDigest": evidence.Digest(reason.Message),
	})
	feed.PublishStop(tx, domain.Opened, run)
	tx.Wake(run.ID)
	switch {
	case !status.Live():
		runs.FlagUnresolved(tx, run)
	case !NeedsDecision(run):
		flagPause(tx, run, FailureOf(run).String())
	}
}

// flagPause puts a paused run in the inbox, or changes what its entry says.
func flagPause(tx *store.Tx, run *ent.Run, why string) { flagRun(tx, run, "is paused. "+why) }

func flagRun(tx *store.Tx, run *ent.Run, state string) {
	inbox.Open(tx, &ent.InboxEntry{
		Factory: run.Factory, Kind: domain.InboxPausedRun, SubjectID: run.ID,
		Summary: fmt.Sprintf("%q %s", domain.Excerpt(run.Task), state),
		OrderID: run.OrderID, PieceID: run.PieceID, CardID: run.CardID, RunID: run.ID,
	})
}

// NeedsDecision reports whether a card's run is paused for good, so that a person must decide
// about the card rather than recover the run.
func NeedsDecision(run *ent.Run) bool {
	return run.CardID != "" && run.Status == domain.RunPaused && ContextOf(run).RecoveryAction == NewTask
}

// FailureOf describes a stopped run as a failure.
func FailureOf(run *ent.Run) domain.Failure {
	stop := ContextOf(run)
	failure := domain.Failure{Code: cmp.Or(run.FailureCode, stop.ReasonCode), Message: stop.Message, RetryAfter: run.RetryAfter}
	// A run that has printed no whole line may yet send one, once its program has been ended.
	if run.Log != nil && (run.Log.Lines > 0 || !run.Log.Closed) {
		failure.RunID = run.ID
	}
	return failure
}

// certainty says that nothing was dispatched only where the permits prove it.
func certainty(run *ent.Run, reason Reason) domain.Certainty {
	switch {
	case run.Unresolved > 0, reason.Restored:
		return domain.Unconfirmed
	case run.Kind == domain.WorkerRun && run.Policy == "" && run.ClaimNumber > 0:
		return domain.Unconfirmed // It asks for no permits, so it may have done anything.
	case reason.AttemptID != "":
		return domain.NotDispatched // The gate stopped that attempt before any permit.
	case run.OpenClaims > 0:
		return domain.Unconfirmed
	case run.Dispatched:
		return domain.Confirmed
	default:
		return domain.NotDispatched
	}
}

// endPause withdraws a paused run's stop from the feed and the inbox.
func endPause(tx *store.Tx, run *ent.Run) {
	if run.Status != domain.RunPaused {
		return
	}
	if run.Stop != nil {
		feed.PublishStop(tx, domain.Settled, run)
	}
	inbox.Close(tx, run.ID)
	run.Stop, run.HeldProposal, run.ApprovalRequest = nil, nil, nil
}
