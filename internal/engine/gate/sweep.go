package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Sweep acts on the gate's deadlines: for a receipt, for using an approval, and for a sign of life from a run with no card.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.sweepDispatches(ctx), s.sweepRuns(ctx))
}

// sweepDispatches brings each dispatch that is still unresolved past its deadline to a person.
func (s *Service) sweepDispatches(ctx context.Context) error {
	overdue, err := s.Store.Read.Permit.Query().Where(entpermit.DueAtLTE(s.Store.Now())).Order(ent.Asc(entpermit.FieldDueAt)).Limit(store.SweepBatch).All(ctx)
	return store.Sweep(overdue, err, func(due *ent.Permit) error {
		return s.change(ctx, due.RunID, due.ID, func(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit) error {
			if !domain.Due(permit.DueAt, tx.Now) {
				return nil
			}
			within := permit.DueAt.Sub(*permit.ClaimedAt)
			tx.Record(run.ID, "dispatch.overdue", store.Data{"permitId": permit.ID})
			runs.FlagUnknown(tx, run, permit)
			return s.stopUnconfirmed(ctx, tx, run, permit, domain.SourceRuntime, fmt.Sprintf("An action had no definite receipt within %s.", within))
		})
	})
}

func (s *Service) sweepRuns(ctx context.Context) error {
	due, err := s.Store.Read.Run.Query().Where(entrun.ReviewAtLTE(s.Store.Now())).Order(ent.Asc(entrun.FieldReviewAt)).Limit(store.SweepBatch).IDs(ctx)
	return store.Sweep(due, err, func(id string) error {
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			run, err := runs.Lock(ctx, tx, id)
			if err != nil || !domain.Due(run.ReviewAt, tx.Now) {
				return err
			}
			current, err := s.Factories.Locked(ctx, tx, run.Factory)
			if err != nil {
				return err
			}
			if err := review(ctx, tx, run, current.Definition.Policies[run.Policy]); err != nil || run.Status == domain.RunRunning {
				return err
			}
			return s.Work.RunChanged(ctx, tx, run)
		})
	})
}

// review stops a running run that has let an approval expire, or has been abandoned. Otherwise it
// says when to look again. The rules are nil if its policy has been removed.
func review(ctx context.Context, tx *store.Tx, run *ent.Run, rules *policy.Policy) error {
	run.ReviewAt = nil
	switch next, approval := nextDeadline(run, rules, tx.Now); {
	case next == nil:
	case next.After(tx.Now):
		run.ReviewAt = next
	case approval != nil:
		return recovery.ReturnApproval(ctx, tx, run, *approval, "the approval has expired unused")
	default:
		message := fmt.Sprintf("Its agent sent no request for %s.", document.FormatDuration(abandonAfter(rules)))
		recovery.Stop(tx, run, recovery.Reason{Code: recovery.Abandoned, Source: domain.SourceRuntime, Message: message})
	}
	return nil
}

// nextDeadline returns the deadline of the first approval that has expired, or else the run's earliest. It is nil if there is none.
func nextDeadline(run *ent.Run, rules *policy.Policy, now time.Time) (next *time.Time, of *domain.Approval) {
	if run.Held {
		return nil, nil // The end of the pause asks for another review.
	}
	for _, approval := range run.Approvals {
		if expiry := expiryOf(approval, rules); approval.Outstanding() && (next == nil || (next.After(now) && expiry.Before(*next))) {
			next, of = &expiry, &approval
		}
	}
	// A run is not abandoned while an approval can still come back to a person.
	if next == nil && runs.StandsAlone(run) {
		next = new(lastSeen(run).Add(abandonAfter(rules)))
	}
	return next, of
}

func expiryOf(approval domain.Approval, rules *policy.Policy) time.Time {
	if rules == nil || approval.Void {
		return time.Time{}
	}
	return approval.At.Add(rules.ApprovalLifetime)
}

func abandonAfter(rules *policy.Policy) time.Duration {
	if rules == nil {
		return policy.DefaultAbandonAfter
	}
	return rules.AbandonAfter
}

// lastSeen is the holder's last request, or the end of the run's last pause if that is later.
func lastSeen(run *ent.Run) time.Time {
	if run.SeenAt != nil && run.SeenAt.After(*run.WorkingSince) {
		return *run.SeenAt
	}
	return *run.WorkingSince
}
