package runs

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

// IssueCredential replaces the run's credential, renews its lease, and returns the new credential.
func IssueCredential(tx *store.Tx, run *ent.Run) (credential string) {
	tx.RequireCaller()
	credential, run.CredentialHash = access.NewCredential(run.ID)
	RenewLease(run, tx.Now)
	return credential
}

// RenewLease gives a running run a fresh term. A run without a term has no lease.
func RenewLease(run *ent.Run, now time.Time) {
	if run.LeaseTerm > 0 && run.Status == domain.RunRunning {
		run.LeaseExpiresAt = new(now.Add(run.LeaseTerm))
	}
}

// LeaseLapsed reports whether the run's lease ran out while its holder could have renewed it.
func LeaseLapsed(ctx context.Context, tx *store.Tx, run *ent.Run) (bool, error) {
	return passedInService(ctx, tx, run, run.LeaseExpiresAt, entrun.LeaseExpiresAtLTE(tx.Now))
}

// PastDue reports whether the run has had all its time to be claimed or to finish, with a replica serving.
func PastDue(ctx context.Context, tx *store.Tx, run *ent.Run) (bool, error) {
	return passedInService(ctx, tx, run, run.DueAt, entrun.DueAtLTE(tx.Now))
}

// Overdue lists some of the matching runs whose lease or deadline has passed. Check each again
// under its lock.
func Overdue(ctx context.Context, db *store.Store, matching predicate.Run) ([]*ent.Run, error) {
	now := db.Now()
	return db.Read.Run.Query().
		Where(matching, entrun.Or(entrun.LeaseExpiresAtLTE(now), entrun.DueAtLTE(now), entrun.SilentAtLTE(now))).
		Select(entrun.FieldFactory, entrun.FieldOrderID, entrun.FieldPieceID, entrun.FieldKind, entrun.FieldJobID).
		Limit(store.SweepBatch).All(ctx)
}
