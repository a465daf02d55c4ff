package recovery

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/evidence"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/inbox"
	"github.com/andon/andon/internal/store"
)

// RecordReceipt adds a statement about a claimed permit of a locked run, and draws what is now
// known. It changes no run's status. A statement that adds nothing is not recorded.
func RecordReceipt(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit, receipt *ent.Receipt) {
	says, other := &permit.ExecutorSays, permit.ServiceSays
	if receipt.Source == domain.FromService {
		says, other = &permit.ServiceSays, permit.ExecutorSays
	}
	status, byPerson := receipt.Status, receipt.Source == domain.FromPerson
	if !byPerson && (status == *says || (says.Definite() && !status.Definite())) {
		return
	}
	wasInInbox := permit.Disputed || (permit.Unresolved && permit.DueAt == nil)
	receipt.Contradicts = status.Definite() && ((says.Definite() && *says != status) || (other.Definite() && other != status))
	permit.Disputed = !byPerson && (permit.Disputed || receipt.Contradicts)
	run.Contradicted = run.Contradicted || permit.Disputed
	// Until a person has looked, a contradiction is read as "it happened", which repeats nothing.
	if !says.Definite() || status == domain.ReceiptSucceeded || byPerson {
		*says = status
	}
	resolve(run, permit)

	receipt.ID, receipt.PermitID, receipt.Author, receipt.CreatedAt = ids.Receipt.New(), permit.ID, access.From(ctx).Name, tx.Now
	tx.Add(receipt)
	fact := "receipt.recorded"
	if byPerson {
		fact = "dispatch.reconciled"
	}
	tx.Record(run.ID, fact, store.Data{
		"permitId": permit.ID, "actionDigest": permit.ActionDigest, "source": receipt.Source, "author": receipt.Author, "status": status,
		"outcome": permit.Outcome, "contradicts": receipt.Contradicts, "resultDigest": evidence.DigestJSON(receipt.Result),
		"referenceDigest": evidence.Digest(receipt.Reference), "noteDigest": evidence.Digest(receipt.Note),
	})
	switch {
	case permit.Disputed:
		FlagDispatch(tx, run, permit, "The receipts for an action of %q contradict each other. Find out what happened, and reconcile it.")
	case wasInInbox && (!permit.Unresolved || permit.DueAt != nil):
		inbox.Settle(tx, permit.ID)
	}
}

// resolve derives a permit's outcome. Where it has a service, only the service's word counts.
func resolve(run *ent.Run, permit *ent.Permit) {
	answer := permit.ExecutorSays
	if permit.Service != "" {
		answer = permit.ServiceSays
	}
	if !answer.Definite() {
		return
	}
	permit.Outcome = answer
	permit.HoldsOnce = permit.HoldsOnce && answer == domain.ReceiptSucceeded
	if permit.Unresolved {
		permit.Unresolved, permit.DueAt = false, nil
		run.Unresolved--
	}
	if run.OpenClaimID == permit.ID {
		run.OpenClaimID = ""
	}
}

// FlagDispatch puts a permit in the inbox, where it stays whatever becomes of its run and card.
// The summary takes the run's task.
func FlagDispatch(tx *store.Tx, run *ent.Run, permit *ent.Permit, summary string) {
	inbox.Open(tx, &ent.InboxEntry{
		Factory: run.Factory, Kind: domain.InboxDispatch, SubjectID: permit.ID, Summary: fmt.Sprintf(summary, domain.Excerpt(run.Task)),
		OrderID: run.OrderID, PieceID: run.PieceID, CardID: run.CardID, RunID: run.ID,
	})
}

// LoadPermit loads one of a locked run's permits.
func LoadPermit(ctx context.Context, tx *store.Tx, run *ent.Run, id string) (*ent.Permit, error) {
	permit, err := store.Get(ctx, tx, id, tx.Permit.Get)
	if ent.IsNotFound(err) || (err == nil && permit.RunID != run.ID) {
		return nil, fault.Missing("permit in this run with the ID", id)
	}
	return permit, err
}

// Unresolved lists the run's unresolved dispatches, oldest first.
func Unresolved(ctx context.Context, client *ent.Client, run *ent.Run) ([]*ent.Permit, error) {
	if run.Unresolved == 0 {
		return nil, nil
	}
	return client.Permit.Query().Where(entpermit.PieceID(run.PieceID), entpermit.RunID(run.ID), entpermit.Unresolved(true)).
		Order(ent.Asc(entpermit.FieldID)).All(ctx)
}

// ErrUnresolved refuses something that could repeat, or lose track of, an action that may have happened.
func ErrUnresolved(whose string) error {
	return fault.New(fault.UnresolvedDispatch, "%s has an action whose outcome is not known; send its receipt, or have a person reconcile it, first", whose)
}
