package gate

import (
	"context"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/total"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// permit issues the attempt's permit, and claims it too if that was asked for.
func (a *lockedAttempt) permit(row Row, found findings) error {
	run, rules, r := a.run, a.policies.current(), found.ruling
	a.Permit = &ent.Permit{
		ID: domain.PermitID.New(), Factory: run.Factory, OrderID: run.OrderID, PieceID: run.PieceID, RunID: run.ID, AttemptID: a.ID,
		Action: a.Proposal.Action, ActionDigest: a.Proposal.ActionDigest, Effect: r.Effect, Service: r.Service, OnceDigest: onceDigest(r.Once),
		RunEpoch: run.Epoch, ObservationID: run.ObservationID, PolicyDigest: rules.Digest(),
		Status: domain.PermitIssued, ExpiresAt: a.tx.Now.Add(a.lifetime(found.terms)), CreatedAt: a.tx.Now,
	}
	a.tx.Add(a.Permit)
	a.Verdict, a.PermitID = domain.VerdictPermitted, a.Permit.ID

	issued := store.Data{
		"permitId": a.PermitID, "action": a.Proposal.Action, "actionDigest": a.Permit.ActionDigest, "effect": r.Effect, "service": r.Service,
		"observationId": run.ObservationID, "expiresAt": a.Permit.ExpiresAt, "guardian": a.Guardian, "waived": a.Waived != "",
	}
	if approval := found.approval; approval != nil {
		approval.Used, approval.Unclaimed = true, true
		a.Permit.ApprovedBy = approval.By
		issued["approvedBy"], issued["approverId"], issued["approvedAt"] = approval.By, approval.TokenID, approval.At
		issued["approvers"] = approval.Everyone()
		if len(approval.Totals) > 0 {
			issued["approvedTotals"] = approval.Totals
		}
	}
	if quorums := found.terms.Quorums; len(quorums) > 0 {
		issued["quorums"] = quorums
	}
	if found.grant != nil {
		grant.Use(a.tx, found.grant, a.Permit, issued)
	}
	if row == PermitToPrompt {
		a.Permit.PromptAnswer = domain.PromptUnanswered
		issued["promptAnswer"] = a.Permit.PromptAnswer
	}
	if err := total.Charge(a.tx, found.terms.quotes, a.Permit, issued); err != nil {
		return err
	}
	a.record("permit.issued", issued)
	if a.claim {
		a.claimPermit(found.past)
	}
	return nil
}

// claimPermit is the moment from which the action may have happened.
func (a *lockedAttempt) claimPermit(past history) {
	a.tx.RequireCaller()
	run, permit := a.run, a.Permit
	permit.Status, permit.ClaimedAt = domain.PermitClaimed, new(a.tx.Now)
	permit.ClaimNumber, permit.ClaimantID, permit.ClaimantHash = run.ClaimNumber, run.HolderID, run.CredentialHash
	permit.ClaimantName = a.agentName()
	// Runs share no lock, so a unique index settles a race for the key. The loser's transaction runs again.
	permit.HoldsOnce = permit.OnceDigest != ""
	run.Dispatched, run.OpenClaimID = true, permit.ID
	run.OpenClaims++
	runs.NoteActivity(run, a.tx.Now)
	total.Claim(a.tx, permit)
	wasHeld := past.acknowledge()
	runs.RetireApproval(run, permit.ActionDigest)
	claimed := store.Data{"permitId": permit.ID, "attemptId": permit.AttemptID, "actionDigest": permit.ActionDigest}
	if permit.Effect.Outside() {
		// Another index does the same for the runs of one agent that race for one action. One statement cannot pass that on.
		permit.Unreported, permit.HoldsAction = true, run.PieceID == "" && !wasHeld
		if (a.ReceiptOptional || permit.PromptAnswer != "") && !a.policies.needReceipt(permit.Effect, permit.Service, permit.OnceDigest) {
			claimed["receiptOptional"] = true
		} else {
			permit.Unresolved, permit.DueAt = true, new(a.tx.Now.Add(a.policies.current().ReceiptWithin))
			run.Unresolved++
		}
		a.tx.Defer(func(ctx context.Context) error { return a.Restore.Confirm(ctx, a.tx) })
	}
	a.tx.Record(run.ID, "permit.claimed", claimed)
}

// Claim uses a permit for the action that the caller shows. The caller may then start it,
// before the permit expires, and must send a receipt.
func (s *Service) Claim(ctx context.Context, permitID string, action Action, idempotencyKey string) (*ent.Permit, error) {
	shown, err := policy.NewProposal(action.Action, action.Arguments)
	if err != nil {
		return nil, err
	}
	key := access.NewIdempotencyKey(ctx, "claim", idempotencyKey, []string{permitID, shown.Digest})
	var claimed *lockedAttempt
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

func (a *lockedAttempt) checkClaim(ctx context.Context, shownDigest string) (history, error) {
	if err := a.checkUnchanged(ctx, shownDigest); err != nil {
		return history{}, err
	}
	if err := a.checkTerms(ctx); err != nil {
		return history{}, err
	}
	if err := a.checkGrant(ctx); err != nil {
		return history{}, err
	}
	// Another permit may have been claimed since this one was issued.
	past, err := a.history(ctx, shownDigest, a.Permit.Effect, a.Permit.OnceDigest)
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
	approved, err := a.tx.Attempt.Query().Where(entattempt.ID(a.Permit.AttemptID), entattempt.RepeatsID(past.repeatsID())).Exist(ctx)
	if err == nil && !approved {
		err = errPermit("the same action has been carried out since, under " + past.repeatsID())
	}
	return past, err
}

// checkUnchanged refuses a permit unless all that it is bound to is as it was.
func (a *lockedAttempt) checkUnchanged(ctx context.Context, shownDigest string) error {
	switch permit := a.Permit; {
	case permit.Status == domain.PermitClaimed:
		return errPermit("it has already been claimed")
	case permit.ActionDigest != shownDigest:
		return errPermit("it is for a different action or different arguments")
	case permit.ObservationID != a.run.ObservationID:
		return errPermit("the run has observed something else since")
	case permit.PolicyDigest != a.policies.current().Digest():
		return errPermit("the policy has changed since")
	}
	return a.checkCurrent(ctx)
}

func (a *lockedAttempt) checkResentClaim(ctx context.Context) error {
	if a.Permit.ExecutorSays != "" || a.Permit.ServiceSays != "" {
		return errPermit("it has a receipt")
	}
	return a.checkCurrent(ctx)
}

// checkCurrent refuses a permit that has expired, whose factory is paused, or whose run has stopped at any time since it was issued.
func (a *lockedAttempt) checkCurrent(ctx context.Context) error {
	err := a.requireOpen(ctx)
	switch {
	case a.policies.current().factory.Paused:
		return errPermit("the factory is paused")
	case fault.As(err) != nil || a.Permit.RunEpoch != a.run.Epoch:
		return errPermit("its run has stopped since")
	case !a.Permit.ExpiresAt.After(a.tx.Now):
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
