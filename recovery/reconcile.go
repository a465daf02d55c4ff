package recovery

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/document"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/store"
)

// Reconciliation is a person's statement that a claimed action did or did not happen.
type Reconciliation struct {
	RunID    string `json:"-"`
	PermitID string `json:"permitId"`
	Happened *bool  `json:"happened"`
	Note     string `json:"note"`
}

// Reconcile stands in for the executor's receipt, never for a service's. It resumes nothing.
func (s *Service) Reconcile(ctx context.Context, statement Reconciliation) (run *ent.Run, err error) {
	if statement.Happened == nil || domain.Blank(statement.Note) {
		return nil, fault.New(fault.InvalidInput, "say whether it happened, and in the note how you know")
	}
	status, words := domain.ReceiptFailed, "It did not happen. "
	if *statement.Happened {
		status, words = domain.ReceiptSucceeded, "It happened. "
	}
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if run, err = Lock(ctx, tx, statement.RunID); err != nil {
			return err
		}
		permit, err := LoadPermit(ctx, tx, run, statement.PermitID)
		if err != nil {
			return err
		}
		if err := checkReconcile(permit); err != nil {
			return err
		}
		if status == domain.ReceiptFailed && permit.ExecutorSays == "" && permit.ExpiresAt.After(tx.Now) {
			left := (permit.ExpiresAt.Sub(tx.Now) + time.Second - 1).Truncate(time.Second)
			return fault.New(fault.RecoveryNotAllowed, "the executor could still start the action; wait %s, until its permit has expired", document.FormatDuration(left))
		}
		RecordReceipt(ctx, tx, run, permit, &ent.Receipt{Source: domain.FromPerson, Status: status, Note: statement.Note})
		tell(ctx, tx, run, domain.RecoverReconcile, words+statement.Note, permit.ActionDigest)
		return nil
	})
	return run, err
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
	if !run.Dispatched {
		return nil, nil
	}
	return client.Permit.Query().Where(entpermit.RunID(run.ID), entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true))).All(ctx)
}
