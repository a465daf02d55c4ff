package gate

import (
	"context"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/idempotency"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// permit issues the attempt's permit, and claims it too if that was asked for. The approval may be nil.
func (s *step) permit(r ruling, approval *domain.Approval, past history) {
	run, rules := s.run, s.grants.current()
	s.Permit = &ent.Permit{
		ID: domain.PermitID.New(), Factory: run.Factory, OrderID: run.OrderID, PieceID: run.PieceID, RunID: run.ID, AttemptID: s.ID,
		ActionDigest: s.Proposal.ActionDigest, Effect: r.Effect, Service: r.Service, OnceDigest: onceDigest(r.Once),
		RunEpoch: run.Epoch, ObservationID: run.ObservationID, PolicyDigest: rules.Digest(),
		Status: domain.PermitIssued, ExpiresAt: s.tx.Now.Add(rules.PermitLifetime), CreatedAt: s.tx.Now,
	}
	s.tx.Add(s.Permit)
	s.Verdict, s.PermitID = domain.VerdictPermitted, s.Permit.ID

	issued := store.Data{
		"permitId": s.PermitID, "action": s.Proposal.Action, "actionDigest": s.Permit.ActionDigest, "effect": r.Effect, "service": r.Service,
		"observationId": run.ObservationID, "expiresAt": s.Permit.ExpiresAt, "guardian": s.Guardian, "waived": s.Waived != "",
	}
	if approval != nil {
		s.Permit.ApprovedBy = approval.By
		issued["approvedBy"], issued["approverId"], issued["approvedAt"] = approval.By, approval.TokenID, approval.At
	}
	s.record("permit.issued", issued)
	if s.claim {
		s.claimPermit(past)
	}
}

// claimPermit is the moment from which the action may have happened.
func (s *step) claimPermit(past history) {
	s.tx.RequireCaller()
	run, permit := s.run, s.Permit
	permit.Status, permit.ClaimedAt = domain.PermitClaimed, new(s.tx.Now)
	permit.ClaimNumber, permit.ClaimantID, permit.ClaimantHash = run.ClaimNumber, run.HolderID, run.CredentialHash
	permit.ClaimantName = s.agentName()
	// Runs share no lock, so a unique index settles a race for the key. The loser's transaction runs again.
	permit.HoldsOnce = permit.OnceDigest != ""
	run.Dispatched, run.OpenClaimID = true, permit.ID
	run.OpenClaims++
	past.acknowledge()
	runs.RetireApproval(run, permit.ActionDigest)
	if permit.Effect.Outside() {
		// Another index does the same for the runs of one agent that race for one action.
		permit.Unreported, permit.HoldsAction = true, run.PieceID == ""
		permit.Unresolved, permit.DueAt = true, new(s.tx.Now.Add(s.grants.current().ReceiptWithin))
		run.Unresolved++
		s.tx.Defer(func(ctx context.Context) error { return s.Restore.Confirm(ctx, s.tx) })
	}
	s.tx.Record(run.ID, "permit.claimed", store.Data{"permitId": permit.ID, "attemptId": permit.AttemptID, "actionDigest": permit.ActionDigest})
}

// Claim uses a permit for the action that the caller shows. The caller may then start it,
// before the permit expires, and must send a receipt.
func (s *Service) Claim(ctx context.Context, permitID string, action Action, idempotencyKey string) (*ent.Permit, error) {
	shown, err := policy.NewProposal(action.Action, action.Arguments)
	if err != nil {
		return nil, err
	}
	key := idempotency.NewKey(ctx, "claim", idempotencyKey, []string{permitID, shown.Digest})
	var claimed *step
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		resent, err := key.Recall(ctx, tx)
		if err != nil {
			return err
		}
		if claimed, err = s.lock(ctx, tx, options{claim: true}); err != nil {
			return err
		}
		if claimed.Permit, err = runs.LoadPermit(ctx, tx, claimed.run, permitID); err != nil {
			return err
		}
		if resent != "" {
			return claimed.checkResentClaim(ctx)
		}
		past, err := claimed.checkClaim(ctx, shown.Digest)
		if fault.As(err) != nil {
			tx.Record(claimed.run.ID, "permit.refused", store.Data{"permitId": permitID, "actionDigest": shown.Digest, "code": fault.As(err).Code})
			return store.CommitAnyway(err)
		} else if err != nil {
			return err
		}
		claimed.claimPermit(past)
		key.Remember(tx, permitID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return claimed.Permit, nil
}

func errPermit(why string) error {
	return fault.New(fault.PermitInvalid, "the permit cannot be used: %s. Do not carry out the action", why)
}

func (s *step) checkClaim(ctx context.Context, shownDigest string) (history, error) {
	if err := s.checkUnchanged(ctx, shownDigest); err != nil {
		return history{}, err
	}
	// Another permit may have been claimed since this one was issued.
	past, err := s.history(ctx, shownDigest, s.Permit.Effect, s.Permit.OnceDigest)
	switch {
	case err != nil:
		return past, err
	case past.unresolved != nil:
		return past, errUnresolved(past.unresolved)
	case past.keyHolder != nil:
		return past, errPermit("its key may be used once, and " + describe(past.keyHolder) + " has claimed it")
	case past.repeatsID() == "":
		return past, nil
	}
	approved, err := s.tx.Attempt.Query().Where(entattempt.ID(s.Permit.AttemptID), entattempt.RepeatsID(past.repeatsID())).Exist(ctx)
	if err == nil && !approved {
		err = errPermit("the same action has been carried out since, under " + past.repeatsID())
	}
	return past, err
}

// checkUnchanged refuses a permit unless all that it is bound to is as it was.
func (s *step) checkUnchanged(ctx context.Context, shownDigest string) error {
	switch permit := s.Permit; {
	case permit.Status == domain.PermitClaimed:
		return errPermit("it has already been claimed")
	case permit.ActionDigest != shownDigest:
		return errPermit("it is for a different action or different arguments")
	case permit.ObservationID != s.run.ObservationID:
		return errPermit("the run has observed something else since")
	case permit.PolicyDigest != s.grants.current().Digest():
		return errPermit("the policy has changed since")
	case s.grants.current().factory.Paused:
		return errPermit("the factory is paused")
	}
	return s.checkCurrent(ctx)
}

func (s *step) checkResentClaim(ctx context.Context) error {
	if s.Permit.ExecutorSays != "" || s.Permit.ServiceSays != "" {
		return errPermit("it has a receipt")
	}
	return s.checkCurrent(ctx)
}

// checkCurrent refuses a permit that has expired, or whose run has stopped at any time since it was issued.
func (s *step) checkCurrent(ctx context.Context) error {
	err := runs.RequireRunning(ctx, s.tx, s.run)
	switch {
	case fault.As(err) != nil || s.Permit.RunEpoch != s.run.Epoch:
		return errPermit("its run has stopped since")
	case !s.Permit.ExpiresAt.After(s.tx.Now):
		return errPermit("it has expired")
	}
	return err
}

// Proposals returns the action that each permit is for, by the permit's ID.
func (s *Service) Proposals(ctx context.Context, permits []*ent.Permit) (map[string]*domain.Proposal, error) {
	proposals := make(map[string]*domain.Proposal, len(permits))
	if len(permits) == 0 {
		return proposals, nil
	}
	attemptIDs := make([]string, len(permits))
	for i, permit := range permits {
		attemptIDs[i] = permit.AttemptID
	}
	attempts, err := s.Store.Read.Attempt.Query().Where(entattempt.IDIn(attemptIDs...)).All(ctx)
	for _, attempt := range attempts {
		proposals[attempt.PermitID] = attempt.Proposal
	}
	return proposals, err
}
