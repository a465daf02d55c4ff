package supervisor

import (
	"context"
	"sync"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Jobs are recovered through these deadlines, since the queue takes far longer to notice a dead process.
const (
	jobStartWithin = 20 * time.Second
	// jobLease leaves room within 30 seconds for the 10 that a frozen replica can keep its locks.
	jobLease     = 15 * time.Second
	jobHeartbeat = jobLease / 4
	// maxStartWithin caps the patience that [orderLadder.enqueue] shows.
	maxStartWithin = 10 * time.Minute
)

// job is what a supervisor's turn and a replan have in common: each is answered by one run at a time.
type job struct {
	open     bool
	runID    *string
	lostRuns *int
}

func turnOf(d *ent.Decision) job {
	return job{d.Status == domain.DecisionPending, &d.RunID, &d.LostRuns}
}

func planningOf(r *ent.Replan) job {
	return job{r.Status == domain.ReplanRunning, &r.RunID, &r.LostRuns}
}

// awaits reports whether the run's answer is still wanted.
func (j job) awaits(runID string) bool { return j.open && *j.runID == runID }

// unstarted reports whether the job needs a run, which it does not if a person or another copy of it was first.
func (j job) unstarted() bool { return j.awaits("") }

// enqueue adds a job for an agent, and returns when to presume it lost if it has not started.
// Patience grows with the subject's age, so that a long backlog is not enqueued over and over.
func (l *orderLadder) enqueue(name, subject, agentName string, since time.Time) *time.Time {
	agent := l.order.Definition.Agents[agentName]
	callsModel := agent != nil && l.Inference.ModelsOf(l.order.Definition, agent)[0] != definition.RulesModel
	l.tx.Enqueue(store.Job{Name: name, Subject: subject, Slow: callsModel})
	return new(l.tx.Now.Add(min(max(l.tx.Now.Sub(since), jobStartWithin), maxStartWithin)))
}

// personaOf returns an agent that is about to be asked.
func (l *orderLadder) personaOf(ctx context.Context, name string) (inference.Persona, error) {
	agent, err := l.Inference.PersonaOf(ctx, l.tx.Client, l.order.Current(), name)
	if l.ReplaceModels != nil {
		agent.Models = l.ReplaceModels(name, agent.Models)
	}
	return agent, err
}

// startRun begins a supervisor's or the planner's run, of which the caller gives the kind, piece, job and task. Otherwise
// it says why the order's budget has no room, which only an agent that calls a model needs. The run has no time-out
// of its own: each call has its provider's, and waiting for a provider's turn is no fault.
func (l *orderLadder) startRun(ctx context.Context, agent inference.Persona, run *ent.Run) (exhausted string, err error) {
	if !agent.FollowsRules() {
		accounts, err := budget.Load(ctx, l.tx, run, l.order.WorkOrder, nil)
		if err != nil {
			return "", err
		}
		if exhausted := accounts.StartRun(); exhausted != "" {
			return exhausted, nil
		}
	}
	run.ID, run.Factory, run.OrderID = domain.RunID.New(), l.order.Factory, l.order.ID
	run.DefinitionVersion, run.Notes = agent.DefinitionVersion, factory.Refs(agent.Notes)
	run.LeaseTerm, run.AvailableAt, run.CreatedAt = jobLease, l.tx.Now, l.tx.Now
	l.tx.Add(run)
	runs.Start(l.tx, run)
	return "", nil
}

// consult keeps a run's lease while a model thinks, and gives up on the model if the run ends.
// It fails when the server is stopping: the lease then lapses, and the job is built afresh.
func (s *Service) consult(ctx context.Context, q inference.Question) (inference.Answer, error) {
	asking, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		defer stop()
		s.keepLease(asking, q.RunID)
	})
	answer, err := s.Inference.Ask(asking, q)
	abandoned := asking.Err() != nil && ctx.Err() == nil
	stop()
	keeping.Wait()
	if abandoned {
		return inference.Answer{Stop: new(recovery.Failed(domain.CodeWorkerLost, "The run ended before the model answered."))}, nil
	}
	return answer, err
}

// keepLease returns when ctx ends or the run has.
func (s *Service) keepLease(ctx context.Context, runID string) {
	for renewed := 1; renewed > 0; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(jobHeartbeat):
		}
		// A failed renewal is tried again; if the lease lapses meanwhile, the next finds the run ended.
		_ = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			count, err := tx.Run.Set(ctx, entrun.FieldLeaseExpiresAt, tx.Now.Add(jobLease), entrun.ID(runID), entrun.StatusEQ(domain.RunRunning))
			if err == nil {
				renewed = count
			}
			return err
		})
	}
}

// endRun ends a job's run, and reports whether its answer may act: it is still wanted, and its lease is current.
func (l *orderLadder) endRun(ctx context.Context, j job, runID string, answer inference.Answer) (bool, error) {
	run, err := store.One(ctx, l.tx, l.tx.Run.Query().Where(entrun.ID(runID)))
	if err != nil {
		return false, err
	}
	lapsed, err := runs.LeaseLapsed(ctx, l.tx, run)
	current, wanted := run.Status == domain.RunRunning && !lapsed, j.awaits(runID)
	if !current || !wanted {
		l.tx.Record(run.ID, "attempt.discarded", store.Data{"status": run.Status})
	}
	switch {
	case !current:
	case answer.Stop != nil:
		recovery.Stop(l.tx, run, *answer.Stop)
	default:
		runs.Complete(l.tx, run)
	}
	return current && wanted, err
}
