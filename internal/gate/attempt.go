package gate

import (
	"context"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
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

// Answer is an attempt with its verdict, and its permit if it has one.
type Answer struct {
	*ent.Attempt
	Permit *ent.Permit
}

// step is one attempt within one transaction, with its run locked.
type step struct {
	*Service
	Answer
	tx     *store.Tx
	run    *ent.Run
	grants grants
	claim  bool
	// hearing is set when the attempt has no verdict until a guardian has been asked.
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
	var taken *step
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		earlier, err := key.Recall(ctx, tx)
		if err != nil {
			return err
		}
		if taken, err = s.lock(ctx, tx, attempt.Claim); err != nil {
			return err
		}
		if earlier != "" {
			return taken.answerAgain(ctx, earlier)
		}
		if err := taken.take(ctx, outcome, attempt.Observation); err != nil {
			return err
		}
		key.Remember(tx, taken.ID)
		return nil
	})
	if err != nil {
		return Answer{}, err
	}
	if taken.hearing != nil {
		return s.hear(ctx, taken)
	}
	return taken.Answer, nil
}

// lock begins a step in the run whose current credential the caller holds.
func (s *Service) lock(ctx context.Context, tx *store.Tx, claim bool) (*step, error) {
	run, err := recovery.LockOwn(ctx, tx, access.From(ctx).RunID)
	if err != nil {
		return nil, err
	}
	return s.stepIn(ctx, tx, run, claim)
}

func (s *Service) stepIn(ctx context.Context, tx *store.Tx, run *ent.Run, claim bool) (*step, error) {
	granted, err := s.grantsOf(ctx, tx, run)
	return &step{Service: s, tx: tx, run: run, grants: granted, claim: claim}, err
}

func (s *step) take(ctx context.Context, outcome ent.Attempt, seen *recovery.Observation) error {
	tx, run := s.tx, s.run
	if err := recovery.RequireRunning(ctx, tx, run); fault.As(err) != nil {
		tx.Record(run.ID, "attempt.discarded", store.Data{"status": run.Status, "outcome": outcome.Outcome})
		return store.Keep(err)
	} else if err != nil {
		return err
	}
	if seen != nil && evidence.DigestJSON(seen) != run.ObservationDigest {
		if err := recovery.Observe(tx, run, *seen); err != nil {
			return err
		}
	}
	s.open(outcome)

	spent, err := s.checkBudget(ctx)
	switch {
	case err != nil:
		return err
	case spent != "":
		return s.stop(ctx, recovery.OverBudget(spent))
	}
	run.Steps++
	if s.Outcome == domain.OutcomeRefusal {
		s.record("provider.refusal", store.Data{"provenance": "STRUCTURED"})
	}
	if s.Proposal == nil {
		return s.stop(ctx, recovery.Reason{Code: stopFor[s.Outcome], Source: domain.SourceExecutor, Message: s.Message})
	}
	return s.decide(ctx)
}

// open puts the attempt on the record, bound to the run's current observation.
func (s *step) open(row ent.Attempt) {
	row.ID, row.Factory, row.RunID, row.CreatedAt = ids.Attempt.New(), s.run.Factory, s.run.ID, s.tx.Now
	row.RunEpoch, row.ObservationID = s.run.Epoch, s.run.ObservationID
	s.Attempt = &row
	s.tx.Add(s.Attempt)

	s.record("attempt.started", store.Data{"observationId": row.ObservationID, "observationDigest": s.run.ObservationDigest})
	outcome := store.Data{"outcome": row.Outcome, "messageDigest": evidence.Digest(row.Message)}
	if row.Proposal != nil {
		outcome["action"], outcome["actionDigest"] = row.Proposal.Action, row.Proposal.ActionDigest
	}
	s.record("executor.outcome", outcome)
}

func (s *step) checkBudget(ctx context.Context) (spent string, err error) {
	var order *ent.WorkOrder
	if s.run.OrderID != "" {
		if order, err = s.tx.WorkOrder.Get(ctx, s.run.OrderID); err != nil {
			return "", err
		}
	}
	return budget.Check(ctx, s.tx, s.run, order, s.grants.current().Policy, budget.ToTakeStep)
}

// answerAgain gives a resent attempt its first answer. If that included a claim, it does so
// only while the claim could still be acted on.
func (s *step) answerAgain(ctx context.Context, attemptID string) (err error) {
	if s.Attempt, err = store.One(ctx, s.tx, s.tx.Attempt.Query().Where(entattempt.ID(attemptID))); err != nil {
		return err
	}
	switch replaced := !access.From(ctx).Holds(s.run.CredentialHash); {
	case replaced && s.Verdict == "":
		s.discard() // The run was recovered or attached to during the hearing.
		return store.Keep(access.ErrCredentialReplaced())
	case replaced:
		return access.ErrCredentialReplaced()
	case s.Verdict == "":
		return s.resume(ctx) // The first request is still with the guardian, or died there.
	case s.PermitID == "":
		return nil
	}
	if s.Permit, err = recovery.LoadPermit(ctx, s.tx, s.run, s.PermitID); err != nil || s.Permit.Status != domain.PermitClaimed {
		return err
	}
	if !s.claim {
		return errPermit("it has been claimed since")
	}
	return s.checkResentClaim(ctx)
}

// resume decides an attempt that had to wait for its guardian, unless its run has changed meanwhile.
func (s *step) resume(ctx context.Context) error {
	notRunning := recovery.RequireRunning(ctx, s.tx, s.run)
	if notRunning != nil && fault.As(notRunning) == nil {
		return notRunning
	}
	unchanged := notRunning == nil && s.RunEpoch == s.run.Epoch && s.ObservationID == s.run.ObservationID
	switch {
	case unchanged && s.heard == nil:
		return s.decide(ctx)
	case unchanged && s.heard.policyDigest == s.grants.current().Digest():
		if reason := s.takeJudgment(s.heard); reason != nil {
			return s.stop(ctx, *reason)
		}
		return s.decide(ctx)
	}
	s.discard()
	if notRunning != nil {
		return store.Keep(notRunning)
	}
	return nil
}

func (s *step) discard() {
	s.Verdict, s.Reason = domain.VerdictRejected, "The run or its policy changed while the guardian was being asked. Propose the action again if it still fits."
	s.record("attempt.discarded", store.Data{"status": s.run.Status})
}

func (s *step) record(fact string, data store.Data) {
	data["attemptId"] = s.ID
	s.tx.Record(s.run.ID, fact, data)
}

func (s *step) stop(ctx context.Context, reason recovery.Reason) error {
	reason.AttemptID = s.ID
	recovery.Stop(s.tx, s.run, reason)
	s.Verdict, s.Stop = domain.VerdictStopped, s.run.Stop
	return s.Follower.RunChanged(ctx, s.tx, s.run)
}

func (s *step) reject(reason string) {
	s.Verdict, s.Reason = domain.VerdictRejected, reason
	s.record("proposal.rejected", store.Data{"reasonDigest": evidence.Digest(reason)})
}
