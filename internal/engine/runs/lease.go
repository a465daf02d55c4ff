package runs

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// MarkEvery is how often each replica calls [MarkServing].
	MarkEvery = 500 * time.Millisecond
	// outageAfter is the silence of every replica that counts as an outage.
	outageAfter = 3 * MarkEvery

	// lastServing is when any replica was last marked as serving, in Unix microseconds.
	lastServing store.SharedInt = "pulse"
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

// passedInService reports whether a deadline that an outage renews has passed. Due finds it so in the database.
func passedInService(ctx context.Context, tx *store.Tx, run *ent.Run, deadline *time.Time, due predicate.Run) (bool, error) {
	if !domain.Due(deadline, tx.Now) {
		return false, nil
	}
	last, err := lastServing.Read(ctx, tx.Client)
	if err != nil || silent(last, tx.Now) {
		return false, err
	}
	// A replica may have ended an outage, and renewed the deadline, since the run was read.
	return tx.Run.Query().Where(entrun.ID(run.ID), due).Exist(ctx)
}

func silent(last int64, now time.Time) bool {
	return last != 0 && now.Sub(time.UnixMicro(last)) > outageAfter
}

// MarkServing records that a replica is serving. If none has been, it gives every lease and limit on silence one fresh term.
func MarkServing(ctx context.Context, db *store.Store) error {
	leased, err := db.Read.Run.Query().Where(entrun.LeaseExpiresAtNotNil()).Exist(ctx)
	if err != nil {
		return err
	}
	if !leased {
		// An idle server writes only the first mark ever, without which no silence could be told.
		if last, err := lastServing.Read(ctx, db.Read); err != nil || last != 0 {
			return err
		}
	}
	return db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		last, err := lastServing.Lock(ctx, tx)
		if err != nil {
			return err
		}
		outage := last.Reading == 0 || silent(last.Reading, tx.Now)
		last.Reading = tx.Now.UnixMicro()
		if !outage {
			return nil
		}
		if err := renewAll(ctx, tx, entrun.FieldLeaseExpiresAt, entrun.FieldLeaseTerm); err != nil {
			return err
		}
		return renewAll(ctx, tx, entrun.FieldSilentAt, entrun.FieldSilence)
	})
}

// renewAll takes no run's lock, so it leaves it to the database to pass over those that have just ended.
func renewAll(ctx context.Context, tx *store.Tx, deadlineColumn, termColumn string) error {
	running := sql.FieldNotNull(deadlineColumn)
	var terms []time.Duration
	if err := tx.Run.Query().Where(running).GroupBy(termColumn).Scan(ctx, &terms); err != nil {
		return err
	}
	for _, term := range terms {
		if _, err := tx.Run.Set(ctx, deadlineColumn, tx.Now.Add(term), running, sql.FieldEQ(termColumn, int64(term))); err != nil {
			return err
		}
	}
	return nil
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
