package supervisor

import (
	"context"
	"errors"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	entreplan "github.com/andon/andon/ent/replan"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// sweepJobRuns ends the runs whose process died.
func (s *Service) sweepJobRuns(ctx context.Context) error {
	overdue, err := runs.Overdue(ctx, s.Store, entrun.KindNEQ(domain.WorkerRun))
	return store.Sweep(overdue, err, func(run *ent.Run) error {
		if run.Kind == domain.SupervisorRun {
			return s.changeDecision(ctx, run.JobID, domain.BySystem, func(ctx context.Context, l *orderLadder, d *ent.Decision) error {
				return l.expireRun(ctx, turnOf(d), run.ID, func(why string) error { return l.supervisorFailed(ctx, d, why) })
			})
		}
		return s.changeReplan(ctx, run.JobID, func(ctx context.Context, l *orderLadder, r *ent.Replan) error {
			return l.expireRun(ctx, planningOf(r), run.ID, func(why string) error { return l.endReplan(ctx, r, domain.ReplanRefunded, why) })
		})
	})
}

// expireRun fails a run whose lease has lapsed. The first time, it clears the job's run, so
// that the job is built afresh. The second time, it gives up.
func (l *orderLadder) expireRun(ctx context.Context, j job, runID string, giveUp func(why string) error) error {
	run, err := store.One(ctx, l.tx, l.tx.Run.Query().Where(entrun.ID(runID)))
	if err != nil {
		return err
	}
	if lapsed, err := runs.LeaseLapsed(ctx, l.tx, run); !lapsed || err != nil {
		return err
	}
	reason := recovery.Failed(domain.CodeWorkerLost, "The server that was asking the model stopped.")
	recovery.Stop(l.tx, run, reason)
	switch {
	case !j.awaits(runID):
	case *j.lostRuns > 0:
		return giveUp(reason.Message)
	default:
		*j.runID, *j.lostRuns = "", 1
	}
	return nil
}

// sweepUnstartedJobs clears the deadline of each job that should have started, so that the review enqueues it again.
func (s *Service) sweepUnstartedJobs(ctx context.Context) error {
	decisions, err := s.Store.Read.Decision.Query().Where(entdecision.DueAtLTE(s.Store.Now())).Limit(store.SweepBatch).IDs(ctx)
	earlier := store.Sweep(decisions, err, func(id string) error {
		return s.changeDecision(ctx, id, domain.BySystem, func(_ context.Context, _ *orderLadder, d *ent.Decision) error {
			d.DueAt = nil
			return nil
		})
	})
	replans, err := s.Store.Read.Replan.Query().Where(entreplan.DueAtLTE(s.Store.Now())).Limit(store.SweepBatch).IDs(ctx)
	return store.Sweep(replans, errors.Join(earlier, err), func(id string) error {
		return s.changeReplan(ctx, id, func(_ context.Context, _ *orderLadder, r *ent.Replan) error {
			r.DueAt = nil
			return nil
		})
	})
}
