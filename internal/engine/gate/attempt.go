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
	Circumstances
	// tools are what a managed run's executor can carry out.
	tools []Tool
	unmasked
}

// lockedAttempt is one attempt within one transaction, with its run locked.
type lockedAttempt struct {
	*Service
	Answer
	options
	tx       *store.Tx
	run      *ent.Run
	policies policies
	// question is set when the attempt has no verdict until a model has been asked.
	question *question
	// answered is set in the transaction that follows its answer.
	answered *question
}

// Submit takes an attempt in the caller's run and answers it. That is one commit, unless a guardian must be asked.
func (s *Service) Submit(ctx context.Context, attempt Attempt, idempotencyKey string) (Answer, error) {
	outcome, err := attempt.read()
	if err != nil {
		return Answer{}, err
	}
	key := access.NewIdempotencyKey(ctx, "attempt", idempotencyKey, attempt)
	asked := options{claim: attempt.Claim, Circumstances: attempt.Circumstances, unmasked: unmasked{whole: outcome.Proposal, seen: attempt.Observation}}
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
	taken, err := s.submit(ctx, key, asked, func(ctx context.Context, opening *lockedAttempt) error {
		if schemas := opening.policies.writeOnlySchemas(asked.whole); len(schemas) > 0 {
			opening.secrets, row, seen = mask(schemas...)
		}
		return opening.openAndAnswer(ctx, row, seen)
	})
	if err != nil {
		return Answer{}, err
	}
	return taken.Answer, nil
}

// submit begins an attempt, or finds the one that the key began, and sees it through to a verdict.
func (s *Service) submit(ctx context.Context, key access.IdempotencyKey, asked options, begin func(context.Context, *lockedAttempt) error) (taken *lockedAttempt, err error) {
	done, err := s.awaitCopies(ctx, key)
	if err != nil {
		return nil, err
	}
	defer done()
	err = s.Store.UpdateBatched(ctx, store.Attempts, func(ctx context.Context, tx *store.Tx) (err error) {
		if taken, err = s.lock(ctx, tx, asked); err != nil {
			return err
		}
		earlier, err := key.Peek(ctx, tx.Client) // The key is this run's, so its copies wait for the same lock.
		if err != nil {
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
	for err == nil && taken.question != nil {
		taken, err = s.askModel(ctx, taken)
	}
	return taken, err
}

// lock begins an attempt in the run whose current credential the caller holds.
func (s *Service) lock(ctx context.Context, tx *store.Tx, asked options) (*lockedAttempt, error) {
	run, err := runs.LockOwn(ctx, tx, access.From(ctx).RunID)
	if err != nil {
		return nil, err
	}
	return s.attemptIn(ctx, tx, run, asked)
}

func (s *Service) attemptIn(ctx context.Context, tx *store.Tx, run *ent.Run, asked options) (*lockedAttempt, error) {
	if err := s.Restore.Check(); err != nil {
		return nil, err
	}
	inForce, err := s.policiesOf(ctx, tx, run)
	return &lockedAttempt{Service: s, tx: tx, run: run, policies: inForce, options: asked}, err
}

// open puts a masked attempt on the record, bound to the run's current observation.
func (a *lockedAttempt) open(ctx context.Context, row ent.Attempt, seen *runs.Observation) error {
	tx, run := a.tx, a.run
	if err := a.requireOpen(ctx); fault.As(err) != nil {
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
	runs.NoteActivity(run, tx.Now)
	a.Attempt = &row
	tx.Add(a.Attempt)
	a.record("attempt.started", store.Data{"observationId": row.ObservationID, "observationDigest": run.ObservationDigest})
	return nil
}

// openAndAnswer opens a direct attempt, and answers it.
func (a *lockedAttempt) openAndAnswer(ctx context.Context, outcome ent.Attempt, seen *runs.Observation) error {
	if err := a.open(ctx, outcome, seen); err != nil {
		return err
	}
	a.noteOutcome()
	if counted, err := a.countStep(ctx); !counted {
		return err
	}
	return a.answer(ctx)
}

func (a *lockedAttempt) noteOutcome() {
	outcome := store.Data{"outcome": a.Outcome, "messageDigest": evidence.Digest(a.Message)}
	if a.Proposal != nil {
		outcome["action"], outcome["actionDigest"] = a.Proposal.Action, a.Proposal.ActionDigest
		if digest := maskedDigest(a.Proposal); digest != "" {
			outcome[chain.MaskedDigest] = digest
		}
	}
	a.record("executor.outcome", outcome)
}

// countStep counts the attempt against the run's budgets, or stops a run that has no step left.
func (a *lockedAttempt) countStep(ctx context.Context) (counted bool, err error) {
	accounts, err := budget.LoadFor(ctx, a.tx, a.Factories, a.run)
	if err != nil {
		return false, err
	}
	if exhausted := accounts.TakeStep(); exhausted != "" {
		return false, a.stop(ctx, recovery.OverBudget(exhausted))
	}
	return true, nil
}

// answer decides a proposal, and stops the run on any other outcome.
func (a *lockedAttempt) answer(ctx context.Context) error {
	if a.Outcome == domain.OutcomeRefusal {
		a.record("provider.refusal", store.Data{"provenance": "STRUCTURED"})
	}
	if a.Proposal == nil {
		return a.stop(ctx, recovery.Reason{Code: stopFor[a.Outcome], Source: domain.SourceExecutor, Message: a.Message})
	}
	return a.decide(ctx)
}

func (a *lockedAttempt) record(fact string, data store.Data) {
	data["attemptId"] = a.ID
	a.tx.Record(a.run.ID, fact, data)
}

func (a *lockedAttempt) stop(ctx context.Context, reason recovery.Reason) error {
	reason.AttemptID = a.ID
	recovery.Stop(a.tx, a.run, reason)
	a.Verdict, a.Stop = domain.VerdictStopped, a.run.Stop
	return a.Work.RunChanged(ctx, a.tx, a.run)
}

func (a *lockedAttempt) reject(reason string) {
	a.Verdict, a.Reason = domain.VerdictRejected, reason
	a.record("proposal.rejected", store.Data{"reasonDigest": evidence.Digest(reason)})
}
