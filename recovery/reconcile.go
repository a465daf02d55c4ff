package recovery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	entreceipt "github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/total"
	"github.com/andon/andon/internal/storage/store"
)

// Reconciliation is a person's statement that a claimed action did or did not happen.
type Reconciliation struct {
	RunID    string `json:"-"`
	PermitID string `json:"permitId"`
	Happened *bool  `json:"happened"`
	Note     string `json:"note"`
	// Corrects is the earlier statement that this one replaces. Naming it keeps a resent or racing one from doing so unawares.
	Corrects string `json:"corrects"`
}

// Reconcile stands in for the executor's receipt, never for a service's. It resumes nothing.
func (s *Service) Reconcile(ctx context.Context, statement Reconciliation) (*ent.Run, error) {
	if statement.Happened == nil || domain.Blank(statement.Note) {
		return nil, fault.New(fault.InvalidInput, "say whether it happened, and in the note how you know")
	}
	status, words := domain.ReceiptFailed, "It did not happen. "
	if *statement.Happened {
		status, words = domain.ReceiptSucceeded, "It happened. "
	}
	if statement.Corrects != "" {
		words = "An earlier statement was wrong. " + words
	}
	return runs.Change(ctx, s.Store, statement.RunID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		permit, err := runs.LoadPermit(ctx, tx, run, statement.PermitID)
		if err != nil {
			return err
		}
		if err := checkStatement(permit, statement.Corrects); err != nil {
			return err
		}
		if status == domain.ReceiptFailed {
			if err := requireNoStart(ctx, tx, permit); err != nil {
				return err
			}
		}
		var warning string
		if status == domain.ReceiptSucceeded && permit.Outcome == domain.ReceiptFailed {
			if warning, err = warnOfRepeat(ctx, tx, permit); err != nil {
				return err
			}
		}
		if err := RecordReceipt(ctx, tx, run, permit, &ent.Receipt{Source: domain.FromPerson, Status: status, Note: statement.Note}); err != nil {
			return err
		}
		tell(ctx, tx, run, domain.RecoverReconcile, words+warning+statement.Note, permit.ActionDigest)
		return nil
	})
}

// RecordReceipt is [runs.RecordReceipt], after which the totals and the run's pause follow a new outcome.
func RecordReceipt(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit, receipt *ent.Receipt) error {
	failedBefore := permit.Outcome == domain.ReceiptFailed
	if !runs.RecordReceipt(ctx, tx, run, permit, receipt) {
		return nil
	}
	offerRetry(tx, run, permit, receipt)
	if failedBefore == (permit.Outcome == domain.ReceiptFailed) {
		return nil
	}
	return total.Settle(ctx, tx, permit)
}

// offerRetry tells a person that a paused run has no unknown outcome any more, and so can be recovered.
func offerRetry(tx *store.Tx, run *ent.Run, permit *ent.Permit, receipt *ent.Receipt) {
	if !permit.Effect.Outside() || run.Status != domain.RunPaused || run.Unresolved > 0 {
		return
	}
	if ContextOf(run).RecoveryAction != Reconcile {
		inbox.Touch(tx, run.ID) // It waits for something else, which a parallel call had kept from being answered.
		return
	}
	outcome := "did not happen"
	if permit.Outcome == domain.ReceiptSucceeded {
		outcome = "happened"
	}
	flagPause(tx, run, fmt.Sprintf("%s says that its action %s. Retry the run, or revoke it.", runs.AuthorOf(receipt), outcome))
}

// warnOfRepeat names a later claim of an action that was taken not to have happened, or returns "".
func warnOfRepeat(ctx context.Context, tx *store.Tx, permit *ent.Permit) (string, error) {
	same := entpermit.ActionDigest(permit.ActionDigest)
	if permit.OnceDigest != "" {
		same = entpermit.And(store.NotEmpty(entpermit.FieldOnceDigest), entpermit.OnceDigest(permit.OnceDigest))
	}
	later, err := tx.Permit.Query().Where(entpermit.IDGT(permit.ID), entpermit.Factory(permit.Factory), same,
		entpermit.StatusEQ(domain.PermitClaimed), entpermit.OutcomeNEQ(domain.ReceiptFailed)).Order(ent.Asc(entpermit.FieldID)).First(ctx)
	if err != nil {
		return "", ent.MaskNotFound(err)
	}
	return fmt.Sprintf("It may have happened twice, since %s went on to do it again under %s. ", later.RunID, later.ID), nil
}

// Confirmed returns a claim of the action that a run holds, which a person has confirmed, or nil.
// The gate names such a claim when it holds the action, but the statement may come later.
func Confirmed(ctx context.Context, client *ent.Client, run *ent.Run) (*ent.Permit, error) {
	if run.HeldProposal == nil {
		return nil, nil
	}
	permit, err := client.Permit.Query().Where(entpermit.Unreported(true), entpermit.ActionDigest(run.HeldProposal.ActionDigest), entpermit.Factory(run.Factory),
		entpermit.OutcomeEQ(domain.ReceiptSucceeded), entpermit.StatementIDNEQ("")).Order(ent.Desc(entpermit.FieldID)).First(ctx)
	return permit, ent.MaskNotFound(err)
}

func checkStatement(permit *ent.Permit, corrects string) error {
	switch {
	case corrects == "" && permit.StatementID != "" && !permit.Disputed:
		return fault.New(fault.RecoveryNotAllowed, "a person has already said what came of the action; to correct that statement, name it: %s", permit.StatementID)
	case corrects == "":
		return checkReconcile(permit)
	case corrects != permit.StatementID:
		return fault.New(fault.Conflict, "%.80q is not the latest statement about the action; read the run again", corrects)
	}
	return nil
}

// requireNoStart refuses a permit whose action the executor could still begin.
func requireNoStart(ctx context.Context, tx *store.Tx, permit *ent.Permit) error {
	if !permit.ExpiresAt.After(tx.Now) {
		return nil
	}
	reported, err := tx.Receipt.Query().Where(entreceipt.PermitID(permit.ID), entreceipt.SourceEQ(domain.FromExecutor)).Exist(ctx)
	if reported || err != nil {
		return err
	}
	left := (permit.ExpiresAt.Sub(tx.Now) + time.Second - 1).Truncate(time.Second)
	return fault.New(fault.RecoveryNotAllowed, "the executor could still start the action; wait %s, until its permit has expired", document.FormatDuration(left))
}

func checkReconcile(permit *ent.Permit) error {
	switch {
	case permit.Disputed:
		return nil
	case permit.Status != domain.PermitClaimed:
		return fault.New(fault.RecoveryNotAllowed, "the permit was never claimed, so there is nothing to reconcile")
	case permit.Outcome != "":
		return fault.New(fault.RecoveryNotAllowed, "the action already has a definite outcome: %s", permit.Outcome)
	case permit.ExecutorSays.Definite():
		return fault.New(fault.RecoveryNotAllowed, "only the receipt of the service %s is missing, and nobody can stand in for that", permit.Service)
	}
	return nil
}

// inDoubt lists the run's permits that call for a statement. A read or a local action with no
// receipt is not among them: it can be reconciled, but nothing waits for that.
func inDoubt(ctx context.Context, client *ent.Client, run *ent.Run) ([]*ent.Permit, error) {
	if run.Unresolved == 0 && !run.Contradicted {
		return nil, nil
	}
	return client.Permit.Query().Where(entpermit.RunID(run.ID), entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true))).All(ctx)
}

// Reconciled lists the run's permits that a person has made a statement about, oldest first.
func Reconciled(ctx context.Context, client *ent.Client, run *ent.Run) ([]*ent.Permit, error) {
	if !slices.ContainsFunc(run.Messages, func(m domain.RunMessage) bool { return m.Kind == domain.RecoverReconcile }) {
		return nil, nil
	}
	return client.Permit.Query().Where(entpermit.RunID(run.ID), entpermit.StatementIDNEQ("")).Order(ent.Asc(entpermit.FieldID)).All(ctx)
}

// Questioned lists the permits that a person must find out about, or has made a statement about, oldest first.
// They are those of a piece of work or, without one, of a run.
func Questioned(ctx context.Context, client *ent.Client, pieceID, runID string) ([]*ent.Permit, error) {
	work := entpermit.RunID(runID)
	if pieceID != "" {
		work = entpermit.And(store.NotEmpty(entpermit.FieldPieceID), entpermit.PieceID(pieceID))
	}
	return client.Permit.Query().Where(work, entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true), entpermit.StatementIDNEQ(""))).
		Order(ent.Asc(entpermit.FieldID)).All(ctx)
}
