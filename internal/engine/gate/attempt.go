package gate

import (
	"context"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/idempotency"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Answer is an attempt with its verdict, and its permit if it has one.
type Answer struct {
	*ent.Attempt
	Permit *ent.Permit
}

// options are what an attempt's request asks for, which holds in each of its transactions.
type options struct {
	claim bool
	// tools are what a managed run's executor can carry out.
	tools []Tool
	unmasked
}

// step is one attempt within one transaction, with its run locked.
type step struct {
	*Service
	Answer
	options
	tx     *store.Tx
	run    *ent.Run
	grants grants
	// hearing is set when the attempt has no verdict until a model has been asked.
	hearing *hearing
	// heard is set in the transaction that follows a hearing.
	heard *hearing
}

// Submit takes an attempt in the caller's run and answers it. That is one commit, unless a guardian must be asked.
func (s *Service) Submit(ctx context.Context, attempt Attempt, idempotencyKey string) (Answer, error) {
	outcome, err := attempt.read()
	if err != nil {
		return Answer{}, err
	}
	key := idempotency.NewKey(ctx, "attempt", idempotencyKey, attempt)
	asked := options{claim: attempt.Claim, unmasked: unmasked{whole: outcome.Proposal, seen: attempt.Observation}}
	masker := s.Store.Secrets
	if outcome.Proposal != nil {
		masker = masker.Searched(outcome.Proposal.Arguments)
	}
	mask := func(schemas ...*jsonschema.Schema) (*secret.Masker, ent.Attempt, *runs.Observation) {
		secrets, row := masker.Remembering(), outcome
		row.Proposal = maskProposal(secrets, outcome.Proposal, schemas...)
		seen := attempt.Observation.Masked(secrets)
		row.Message = secrets.Text(row.Message)
		return secrets, row, seen
	}
	// Masking a large attempt is slow, so it waits for the lock only where the policy has a say in it.
	secrets, row, seen := mask()
	asked.secrets = secrets
	taken, err := s.submit(ctx, key, asked, func(ctx context.Context, opening *step) error {
		if schemas := opening.grants.writeOnlySchemas(asked.whole); len(schemas) > 0 {
			opening.secrets, row, seen = mask(schemas...)
		}
		return opening.take(ctx, row, seen)
	})
	if err != nil {
		return Answer{}, err
	}
	return taken.Answer, nil
}

// submit begins an attempt, or finds the one that the key began, and sees it through to a verdict.
func (s *Service) submit(ctx context.Context, key idempotency.Key, asked options, begin func(context.Context, *step) error) (taken *step, err error) {
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		earlier, err := key.Recall(ctx, tx)
		if err != nil {
			return err
		}
		if taken, err = s.lock(ctx, tx, asked); err != nil {
			return err
		}
		if earlier != "" {
			return taken.answerAgain(ctx, earlier)
		}
		if err := begin(ctx, taken); err != nil {
			return err
		}
		key.Remember(tx, taken.ID)
		return nil
	})
	for err == nil && taken.hearing != nil {
		taken, err = s.hear(ctx, taken)
	}
	return taken, err
}

// lock begins a step in the run whose current credential the caller holds.
func (s *Service) lock(ctx context.Context, tx *store.Tx, asked options) (*step, error) {
	run, err := runs.LockOwn(ctx, tx, access.From(ctx).RunID)
	if err != nil {
		return nil, err
	}
	return s.stepIn(ctx, tx, run, asked)
}

func (s *Service) stepIn(ctx context.Context, tx *store.Tx, run *ent.Run, asked options) (*step, error) {
	if err := s.Restore.Check(); err != nil {
		return nil, err
	}
	granted, err := s.grantsOf(ctx, tx, run)
	return &step{Service: s, tx: tx, run: run, grants: granted, options: asked}, err
}

// open puts a masked attempt on the record, bound to the run's current observation.
func (s *step) open(ctx context.Context, row ent.Attempt, seen *runs.Observation) error {
	tx, run := s.tx, s.run
	if err := runs.RequireRunning(ctx, tx, run); fault.As(err) != nil {
		tx.Record(run.ID, "attempt.discarded", store.Data{"status": run.Status, "outcome": row.Outcome})
		return store.CommitAnyway(err)
	} else if err != nil {
		return err
	}
	if seen != nil && evidence.DigestJSON(seen) != run.ObservationDigest {
		if err := runs.Observe(tx, run, *seen); err != nil {
			return err
		}
	}
	row.ID, row.Factory, row.RunID, row.CreatedAt = domain.AttemptID.New(), run.Factory, run.ID, tx.Now
	row.RunEpoch, row.ObservationID = run.Epoch, run.ObservationID
	s.Attempt = &row
	tx.Add(s.Attempt)
	s.record("attempt.started", store.Data{"observationId": row.ObservationID, "observationDigest": run.ObservationDigest})
	return nil
}

// take opens a direct attempt, and answers it.
func (s *step) take(ctx context.Context, outcome ent.Attempt, seen *runs.Observation) error {
	if err := s.open(ctx, outcome, seen); err != nil {
		return err
	}
	s.noteOutcome()
	return s.withinBudget(ctx, s.answer)
}

func (s *step) noteOutcome() {
	outcome := store.Data{"outcome": s.Outcome, "messageDigest": evidence.Digest(s.Message)}
	if s.Proposal != nil {
		outcome["action"], outcome["actionDigest"] = s.Proposal.Action, s.Proposal.ActionDigest
		if digest := maskedDigest(s.Proposal); digest != "" {
			outcome[chain.MaskedDigest] = digest
		}
	}
	s.record("executor.outcome", outcome)
}

// withinBudget counts the step and goes on to next, or stops a run that has no step left.
func (s *step) withinBudget(ctx context.Context, next func(context.Context) error) error {
	spent, err := budget.CheckRun(ctx, s.tx, s.Factories, s.run, budget.ToTakeStep)
	switch {
	case err != nil:
		return err
	case spent != "":
		return s.stop(ctx, recovery.OverBudget(spent))
	}
	s.run.Steps++
	return next(ctx)
}

// answer decides a proposal, and stops the run on any other outcome.
func (s *step) answer(ctx context.Context) error {
	if s.Outcome == domain.OutcomeRefusal {
		s.record("provider.refusal", store.Data{"provenance": "STRUCTURED"})
	}
	if s.Proposal == nil {
		return s.stop(ctx, recovery.Reason{Code: stopFor[s.Outcome], Source: domain.SourceExecutor, Message: s.Message})
	}
	return s.decide(ctx)
}

func (s *step) record(fact string, data store.Data) {
	data["attemptId"] = s.ID
	s.tx.Record(s.run.ID, fact, data)
}

func (s *step) stop(ctx context.Context, reason recovery.Reason) error {
	reason.AttemptID = s.ID
	recovery.Stop(s.tx, s.run, reason)
	s.Verdict, s.Stop = domain.VerdictStopped, s.run.Stop
	return s.Work.RunChanged(ctx, s.tx, s.run)
}

func (s *step) reject(reason string) {
	s.Verdict, s.Reason = domain.VerdictRejected, reason
	s.record("proposal.rejected", store.Data{"reasonDigest": evidence.Digest(reason)})
}
