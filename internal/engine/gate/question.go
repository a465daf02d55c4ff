package gate

import (
	"context"
	"errors"
	"time"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// questionTimeout bounds the wait for providers, with all their fallbacks.
const questionTimeout = 10 * time.Minute

// question is what an attempt puts to its executor's or its guardian's model.
type question struct {
	inference.Question
	policyDigest string
	// carryOn carries the attempt on, in a later transaction that has found its run unchanged.
	carryOn func(ctx context.Context, next *lockedAttempt, answer inference.Answer) error
	// answer is set once the model has been asked.
	answer inference.Answer
}

// awaitCopies has a resent request wait for the copies that this replica is still answering, so that a slow
// model is paid once. Another replica cannot tell a slow request from one that has died, and asks again.
func (s *Service) awaitCopies(ctx context.Context, key access.IdempotencyKey) (done func(), err error) {
	if key == (access.IdempotencyKey{}) {
		return func() {}, nil
	}
	answered := make(chan struct{})
	for {
		earlier, busy := s.underWay.LoadOrStore(key, answered)
		if !busy {
			return func() { s.underWay.Delete(key); close(answered) }, nil
		}
		select {
		case <-earlier.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// askModel asks a model, outside any transaction, and then carries the attempt on in a new one.
// It goes on if the caller leaves, so that a resent request finds the answer, but leaves the claim to that request.
func (s *Service) askModel(ctx context.Context, asked *lockedAttempt) (next *lockedAttempt, err error) {
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), questionTimeout)
	defer cancel()
	q := asked.question
	q.answer, err = s.Inference.Ask(asking, q.Question)
	if asking.Err() != nil {
		message := "The " + q.Prompt.Role.Name + " did not answer in time."
		q.answer.Stop = &recovery.Reason{Code: recovery.ProviderUnavailable, Source: domain.SourceProvider, Message: message}
	} else if err != nil {
		return nil, err
	}

	carryOn := func(ctx context.Context, tx *store.Tx) error {
		// The attempt gets its verdict even if the caller's credential has been replaced since.
		run, err := runs.Lock(ctx, tx, asked.RunID)
		if err != nil {
			return err
		}
		if next, err = s.attemptIn(ctx, tx, run, asked.options); err != nil {
			return err
		}
		next.answered = q
		return next.answerAgain(ctx, asked.ID)
	}
	if err = s.Store.Update(ctx, carryOn); ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		asked.claim = false
		err = s.Store.Update(context.WithoutCancel(ctx), carryOn)
	}
	return next, err
}

// answerAgain gives a resent attempt its first answer. If that included a claim, it does so
// only while the claim could still be acted on.
func (a *lockedAttempt) answerAgain(ctx context.Context, attemptID string) (err error) {
	if a.Attempt, err = store.One(ctx, a.tx, a.tx.Attempt.Query().Where(entattempt.ID(attemptID))); err != nil {
		return err
	}
	isWhole, err := a.recoverWhole(ctx)
	if err != nil {
		return err
	}
	switch err := access.From(ctx).RequireCurrent(ctx, a.tx, a.run); {
	case fault.Is(err, fault.Unauthenticated) && a.Verdict == "":
		a.discard() // While a model was asked, the run was recovered or attached to, or its worker's token ended.
		return store.CommitAnyway(err)
	case err != nil:
		return err
	case !isWhole && a.Verdict == "":
		a.reject("The action held a secret, which is not stored, and the request that knew it has gone. Propose the action again.")
		return nil
	case !isWhole && a.PermitID != "":
		return errPermit("its action held a secret, which is not stored and so cannot be sent again")
	case a.Verdict == "":
		return a.resume(ctx) // The first request is with a model on another replica, or died there.
	case a.PermitID == "":
		return nil
	}
	if a.Permit, err = runs.LoadPermit(ctx, a.tx, a.run, a.PermitID); err != nil {
		return err
	}
	switch claimed := a.Permit.Status == domain.PermitClaimed; {
	case claimed && a.claim:
		return a.checkResentClaim(ctx)
	case claimed:
		return errPermit("it has been claimed since")
	case a.claim: // The first request had left by the time that its model answered.
		var past history
		if past, err = a.checkClaim(ctx, a.Permit.ActionDigest); err == nil {
			a.claimPermit(past)
		}
	}
	return err
}

// resume decides an attempt that had to wait for a model, unless its run has changed meanwhile.
func (a *lockedAttempt) resume(ctx context.Context) error {
	notRunning := a.requireOpen(ctx)
	if notRunning != nil && fault.As(notRunning) == nil {
		return notRunning
	}
	unchanged := notRunning == nil && a.boundTo(a.run)
	switch {
	case unchanged && a.answered == nil && a.Outcome == domain.OutcomeNone:
		return a.askExecutor(ctx)
	case unchanged && a.answered == nil:
		return a.decide(ctx)
	case unchanged && a.answered.answer.Withdrawn():
		return a.putOff(ctx, a.answered.answer.Stop.Message)
	case unchanged && a.answered.policyDigest == a.policies.current().Digest():
		return a.answered.carryOn(ctx, a, a.answered.answer)
	}
	a.discard()
	if notRunning != nil {
		return store.CommitAnyway(notRunning)
	}
	return nil
}

// boundTo reports whether the run has neither stopped nor observed anything else since the attempt began.
func (a Answer) boundTo(run *ent.Run) bool {
	return a.RunEpoch == run.Epoch && a.ObservationID == run.ObservationID
}

func (a *lockedAttempt) discard() {
	a.Verdict, a.Reason = domain.VerdictRejected, "The run or its policy changed while a model was being asked. Propose the action again if it still fits."
	a.record("attempt.discarded", store.Data{"status": a.run.Status})
}
