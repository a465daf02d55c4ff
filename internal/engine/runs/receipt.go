package runs

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// RecordReceipt adds a statement about a claimed permit of a locked run, and draws what is now
// known. It changes no run's status. A statement that adds nothing is not recorded.
func RecordReceipt(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit, receipt *ent.Receipt) (outcomeChanged bool) {
	says, other := &permit.ExecutorSays, permit.ServiceSays
	if receipt.Source == domain.FromService {
		says, other = &permit.ServiceSays, permit.ExecutorSays
	}
	status, byPerson := receipt.Status, receipt.Source == domain.FromPerson
	if !byPerson && (status == *says || (says.Definite() && !status.Definite())) {
		return false
	}
	before := *permit
	receipt.ID, receipt.PermitID, receipt.Author, receipt.CreatedAt = domain.ReceiptID.New(), permit.ID, access.From(ctx).Name, tx.Now
	receipt.Contradicts = status.Definite() && ((says.Definite() && *says != status) || (other.Definite() && other != status))
	receipt.Note = tx.Secrets().Text(receipt.Note)
	tx.Add(receipt)
	permit.Disputed = !byPerson && (permit.Disputed || receipt.Contradicts)
	run.Contradicted = run.Contradicted || permit.Disputed
	// Until a person has looked, a contradiction is read as "it happened", which repeats nothing.
	if !says.Definite() || status == domain.ReceiptSucceeded || byPerson {
		*says = status
	}
	fact := "receipt.recorded"
	if byPerson {
		fact, permit.StatementID = "dispatch.reconciled", receipt.ID
	}
	resolve(run, permit)
	run.OpenClaims += countOpen(permit) - countOpen(&before)

	tx.RecordReceipt(run.ID, fact, receipt.ID, store.Data{
		"permitId": permit.ID, "actionDigest": permit.ActionDigest, "source": receipt.Source, "author": receipt.Author, "status": status,
		"outcome": permit.Outcome, "contradicts": receipt.Contradicts, "resultDigest": evidence.DigestJSON(receipt.Result),
		"referenceDigest": evidence.Digest(receipt.Reference), "noteDigest": evidence.Digest(receipt.Note),
	})
	switch {
	case permit.Disputed:
		flagDispatch(tx, run, permit, "The receipts for an action of %q contradict each other. Find out what happened, and reconcile it.")
	case waitsForPerson(&before) && !waitsForPerson(permit):
		inbox.Close(tx, permit.ID)
	}
	return permit.Outcome != before.Outcome
}

// AuthorOf names who sent a receipt, at the start of a sentence.
func AuthorOf(receipt *ent.Receipt) string {
	switch receipt.Source {
	case domain.FromPerson:
		return receipt.Author
	case domain.FromService:
		return "The service " + receipt.Author
	default:
		return "The agent"
	}
}

// countOpen is what a claimed permit adds to its run's count of open claims.
func countOpen(permit *ent.Permit) int {
	if permit.Disputed || !permit.Outcome.Definite() {
		return 1
	}
	return 0
}

func waitsForPerson(permit *ent.Permit) bool {
	return permit.Disputed || (permit.Unresolved && permit.DueAt == nil)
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
	happened := answer == domain.ReceiptSucceeded
	agentKnows := permit.ExecutorSays == domain.ReceiptSucceeded && permit.StatementID == "" && !permit.Disputed
	permit.Outcome, permit.Unreported = answer, permit.Effect.Outside() && happened && !agentKnows
	permit.HoldsOnce, permit.HoldsAction = permit.HoldsOnce && happened, false
	if permit.Unresolved {
		permit.Unresolved, permit.DueAt = false, nil
		run.Unresolved--
	}
	if run.OpenClaimID == permit.ID {
		run.OpenClaimID = ""
	}
}

// acceptServiceReceipts takes a run that completes to know of the successes that it left to their services to report.
func acceptServiceReceipts(tx *store.Tx, run *ent.Run) {
	if !run.Dispatched {
		return
	}
	tx.Defer(func(ctx context.Context) error {
		permits, err := store.All(ctx, tx, tx.Permit.Query().Where(
			entpermit.RunID(run.ID), entpermit.Unreported(true), entpermit.ExecutorSaysEQ(""), entpermit.OutcomeEQ(domain.ReceiptSucceeded)))
		for _, permit := range permits {
			permit.Unreported = false
		}
		return err
	})
}

// FlagUnknown puts an unresolved dispatch in the inbox, and so ends the wait for its receipt.
func FlagUnknown(tx *store.Tx, run *ent.Run, permit *ent.Permit) {
	permit.DueAt = nil
	flagDispatch(tx, run, permit, "An action of %q may have happened, and has no definite receipt. Find out, and reconcile it.")
}

// FlagUnresolved shows a person at once what a run that has ended may have done.
func FlagUnresolved(tx *store.Tx, run *ent.Run) {
	if run.Unresolved == 0 {
		return
	}
	tx.Defer(func(ctx context.Context) error {
		permits, err := store.All(ctx, tx, unresolvedOf(tx.Client, run))
		for _, permit := range permits {
			if permit.Unresolved && !waitsForPerson(permit) {
				FlagUnknown(tx, run, permit)
			}
		}
		return err
	})
}

// flagDispatch puts a permit in the inbox, where it stays whatever becomes of its run and card.
// The summary takes the run's task.
func flagDispatch(tx *store.Tx, run *ent.Run, permit *ent.Permit, summary string) {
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
	return unresolvedOf(client, run).All(ctx)
}

func unresolvedOf(client *ent.Client, run *ent.Run) *ent.PermitQuery {
	return client.Permit.Query().Where(entpermit.PieceID(run.PieceID), entpermit.RunID(run.ID), entpermit.Unresolved(true)).Order(ent.Asc(entpermit.FieldID))
}

// ErrUnresolved refuses something that could repeat, or lose track of, an action that may have happened.
func ErrUnresolved(whose string) error {
	return fault.New(fault.UnresolvedDispatch, "%s has an action whose outcome is not known; first send its receipt, or have a person find out and say so with `andon run reconcile`", whose)
}
