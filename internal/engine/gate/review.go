package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/ent"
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

func (s *Service) sweepRuns(ctx context.Context) error {
	due, err := s.Store.Read.Run.Query().Where(entrun.ReviewAtLTE(s.Store.Now())).Order(ent.Asc(entrun.FieldReviewAt)).Limit(sweepBatch).IDs(ctx)
	errs := []error{err}
	for _, id := range due {
		errs = append(errs, s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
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
		}))
	}
	return errors.Join(errs...)
}

// review stops a running run that has let an approval expire, or has been abandoned. Otherwise it
// says when to look again. The rules are nil if its policy has been removed.
func review(ctx context.Context, tx *store.Tx, run *ent.Run, rules *policy.Policy) error {
	if run.ReviewAt = nil; run.Held {
		return nil // The end of the pause asks for another review.
	}
	var deadlines []time.Time
	for _, approval := range run.Approvals {
		switch expiry := expiryOf(approval, rules); {
		case !approval.Outstanding():
		case expiry.After(tx.Now):
			deadlines = append(deadlines, expiry)
		default:
			return recovery.ReturnApproval(ctx, tx, run, approval, "the approval has expired unused")
		}
	}
	// A run is not abandoned while an approval can still come back to a person.
	if len(deadlines) == 0 && runs.StandsAlone(run) {
		deadlines = append(deadlines, lastSeen(run).Add(abandonAfter(rules)))
	}
	if len(deadlines) == 0 {
		return nil
	}
	if next := slices.MinFunc(deadlines, time.Time.Compare); next.After(tx.Now) {
		run.ReviewAt = &next
		return nil
	}
	message := fmt.Sprintf("Its agent sent no request for %s.", document.FormatDuration(abandonAfter(rules)))
	recovery.Stop(tx, run, recovery.Reason{Code: recovery.Abandoned, Source: domain.SourceRuntime, Message: message})
	return nil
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
