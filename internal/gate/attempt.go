package gate

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/observation"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/budget"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/evidence"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/idempotency"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/recovery"
)

// Submit takes an attempt in the caller's run, and returns it with its verdict.
func (s *Service) Submit(ctx context.Context, attempt Attempt, idempotencyKey string) (row *ent.Attempt, err error) {
	outcome, err := attempt.outcome()
	if err != nil {
		return nil, err
	}
	key := idempotency.NewKey(ctx, "attempt", idempotencyKey, attempt)
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		earlier, err := key.Recall(ctx, tx)
		if err != nil {
			return err
		}
		if earlier != "" {
			row, err = tx.Attempt.Get(ctx, earlier)
			return err
		}
		run, err := recovery.LockOwn(ctx, tx, access.From(ctx).RunID)
		if err != nil {
			return err
		}
		if err := recovery.RequireRunning(ctx, tx, run); fault.As(err) != nil {
			tx.Record(run.ID, "attempt.discarded", store.Data{"status": run.Status, "outcome": outcome.name})
			return store.Keep(err)
		} else if err != nil {
			return err
		}
		if row, err = s.judge(ctx, tx, run, attempt, outcome); err != nil {
			return err
		}
		tx.Add(row)
		key.Remember(tx, row.ID)
		if row.Verdict != domain.VerdictStopped {
			return nil
		}
		return s.Follower.RunChanged(ctx, tx, run)
	})
	return row, err
}

func (s *Service) judge(ctx context.Context, tx *store.Tx, run *ent.Run, attempt Attempt, outcome outcome) (*ent.Attempt, error) {
	if err := observe(ctx, tx, run, attempt.Observation); err != nil {
		return nil, err
	}
	row := &ent.Attempt{
		ID: ids.Attempt.New(), RunID: run.ID, ObservationID: run.ObservationID,
		Outcome: outcome.name, Message: outcome.message, CreatedAt: tx.Now,
	}
	if attempt.Proposal != nil {
		row.Action, row.Arguments = attempt.Proposal.Action, attempt.Proposal.Arguments
	}
	tx.Record(run.ID, "attempt.started", store.Data{"attemptId": row.ID, "observationId": row.ObservationID})
	tx.Record(run.ID, "executor.outcome", store.Data{"attemptId": row.ID, "outcome": row.Outcome, "messageDigest": evidence.Digest(row.Message)})

	reason, err := s.reasonToStop(ctx, tx, run, row, outcome)
	if err != nil {
		return nil, err
	}
	if reason.Code != recovery.BudgetExhausted {
		run.Steps++
	}
	if reason.Code == "" {
		row.Verdict, row.Reason = domain.VerdictRejected, "This server issues no permits, so the action must not be carried out."
		tx.Record(run.ID, "policy.verdict", store.Data{"attemptId": row.ID, "verdict": row.Verdict})
		return row, nil
	}
	reason.AttemptID = row.ID
	recovery.Stop(tx, run, reason)
	row.Verdict, row.Stop = domain.VerdictStopped, run.Stop
	return row, nil
}

// reasonToStop returns the zero Reason if the attempt leaves the run running.
func (s *Service) reasonToStop(ctx context.Context, tx *store.Tx, run *ent.Run, row *ent.Attempt, outcome outcome) (recovery.Reason, error) {
	if spent, err := budget.CheckRun(ctx, tx, s.Factories, run, budget.ToTakeStep); spent != "" || err != nil {
		return recovery.OverBudget(spent), err
	}
	if outcome.stop != "" {
		return recovery.Reason{Code: outcome.stop, Source: domain.SourceExecutor, Message: outcome.message}, nil
	}
	current, err := s.Factories.Get(ctx, tx.Client, run.Factory)
	if err != nil {
		return recovery.Reason{}, err
	}
	if rules := current.Definition.Policies[run.Policy]; rules == nil || !rules.Lists(row.Action) {
		message := fmt.Sprintf("The action %.80q is not in the run's catalog.", row.Action)
		return recovery.Reason{Code: recovery.UnknownAction, Source: domain.SourceRuntime, Message: message}, nil
	}
	return recovery.Reason{}, nil
}

// observe makes what the agent saw current, unless it already is.
func observe(ctx context.Context, tx *store.Tx, run *ent.Run, seen *recovery.Observation) error {
	if seen == nil {
		return nil
	}
	same, err := tx.Observation.Query().Where(observation.ID(run.ObservationID), observation.Digest(evidence.DigestJSON(seen))).Exist(ctx)
	if same || err != nil {
		return err
	}
	return recovery.Observe(tx, run, *seen)
}
