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

// hearingTimeout bounds the wait for providers, with all their fallbacks.
const hearingTimeout = 10 * time.Minute

// hearing is a question that an attempt puts to its executor's or its guardian's model.
type hearing struct {
	inference.Question
	policyDigest string
	// take carries the attempt on, in a later transaction that has found its run unchanged.
	take func(ctx context.Context, next *step, answer inference.Answer) error
	// answer is set once the model has been asked.
	answer inference.Answer
}

// hear asks a model, outside any transaction, and then carries the attempt on in a new one.
// It goes on if the caller leaves, so that a resent request finds the answer, but leaves the claim to that request.
func (s *Service) hear(ctx context.Context, asked *step) (heard *step, err error) {
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), hearingTimeout)
	defer cancel()
	h := asked.hearing
	h.answer, err = s.Inference.Ask(asking, h.Question)
	if asking.Err() != nil {
		message := "The " + h.Prompt.Role.Name + " did not answer in time."
		h.answer.Stop = &recovery.Reason{Code: recovery.ProviderUnavailable, Source: domain.SourceProvider, Message: message}
	} else if err != nil {
		return nil, err
	}

	carryOn := func(ctx context.Context, tx *store.Tx) error {
		// The attempt gets its verdict even if the caller's credential has been replaced since.
		run, err := runs.Lock(ctx, tx, asked.RunID)
		if err != nil {
			return err
		}
		if heard, err = s.stepIn(ctx, tx, run, asked.options); err != nil {
			return err
		}
		heard.heard = h
		return heard.answerAgain(ctx, asked.ID)
	}
	if err = s.Store.Update(ctx, carryOn); ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		asked.claim = false
		err = s.Store.Update(context.WithoutCancel(ctx), carryOn)
	}
	return heard, err
}

// answerAgain gives a resent attempt its first answer. If that included a claim, it does so
// only while the claim could still be acted on.
func (s *step) answerAgain(ctx context.Context, attemptID string) (err error) {
	if s.Attempt, err = store.One(ctx, s.tx, s.tx.Attempt.Query().Where(entattempt.ID(attemptID))); err != nil {
		return err
	}
	isWhole, err := s.recoverWhole(ctx)
	if err != nil {
		return err
	}
	switch err := access.From(ctx).RequireCurrent(ctx, s.tx, s.run); {
	case fault.Is(err, fault.Unauthenticated) && s.Verdict == "":
		s.discard() // During the hearing the run was recovered or attached to, or its worker's token ended.
		return store.CommitAnyway(err)
	case err != nil:
		return err
	case !isWhole && s.Verdict == "":
		s.reject("The action held a secret, which is not stored, and the request that knew it has gone. Propose the action again.")
		return nil
	case !isWhole && s.PermitID != "":
		return errPermit("its action held a secret, which is not stored and so cannot be sent again")
	case s.Verdict == "":
		return s.resume(ctx) // The first request is still with a model, or died there.
	case s.PermitID == "":
		return nil
	}
	if s.Permit, err = runs.LoadPermit(ctx, s.tx, s.run, s.PermitID); err != nil {
		return err
	}
	switch claimed := s.Permit.Status == domain.PermitClaimed; {
	case claimed && s.claim:
		return s.checkResentClaim(ctx)
	case claimed:
		return errPermit("it has been claimed since")
	case s.claim: // The first request had left by the time that its model answered.
		var past history
		if past, err = s.checkClaim(ctx, s.Permit.ActionDigest); err == nil {
			s.claimPermit(past)
		}
	}
	return err
}

// resume decides an attempt that had to wait for a model, unless its run has changed meanwhile.
func (s *step) resume(ctx context.Context) error {
	notRunning := runs.RequireRunning(ctx, s.tx, s.run)
	if notRunning != nil && fault.As(notRunning) == nil {
		return notRunning
	}
	unchanged := notRunning == nil && s.boundTo(s.run)
	switch {
	case unchanged && s.heard == nil && s.Outcome == domain.OutcomeNone:
		return s.consult(ctx)
	case unchanged && s.heard == nil:
		return s.decide(ctx)
	case unchanged && s.heard.policyDigest == s.grants.current().Digest():
		return s.heard.take(ctx, s, s.heard.answer)
	}
	s.discard()
	if notRunning != nil {
		return store.CommitAnyway(notRunning)
	}
	return nil
}

// boundTo reports whether the run has neither stopped nor observed anything else since the attempt began.
func (a Answer) boundTo(run *ent.Run) bool {
	return a.RunEpoch == run.Epoch && a.ObservationID == run.ObservationID
}

func (s *step) discard() {
	s.Verdict, s.Reason = domain.VerdictRejected, "The run or its policy changed while a model was being asked. Propose the action again if it still fits."
	s.record("attempt.discarded", store.Data{"status": s.run.Status})
}
