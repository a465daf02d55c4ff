package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// decide takes a proposal through the gate, in order: catalog, hard policy, what has been done
// before, an approval, the guardian, and whatever else holds it for a person. After a guardian
// has answered it starts again from the top, since anything may have changed.
func (s *step) decide(ctx context.Context) error {
	in, err := s.situation(ctx)
	if err != nil {
		return err
	}
	r, err := s.judge(in)
	if err != nil {
		return err
	}
	past, err := s.history(ctx, s.Proposal.ActionDigest, r.Effect, onceDigest(r.Once))
	if err != nil {
		return err
	}
	s.RepeatsID = past.repeatsID()
	approval, folder := s.approvalOf(s.Proposal.ActionDigest), runs.FolderOf(in.Observation)
	if approval != nil && (approval.Folder != folder || (s.RepeatsID != "" && s.RepeatsID != approval.RepeatsID)) {
		approval = nil // Whoever gave it did not know that the action would run here, or had been carried out.
	}
	asksGuardian := r.guardian != nil && r.Verdict != policy.Deny && approval == nil
	s.noteRuling(r, asksGuardian)
	switch {
	case r.Unlisted:
		message := fmt.Sprintf("The action %.80q is not in the run's catalog.", s.Proposal.Action)
		return s.stop(ctx, recovery.Reason{Code: recovery.UnknownAction, Source: domain.SourceRuntime, Message: message})
	case r.Verdict == policy.Deny:
		return s.deny(ctx, r.Reason)
	case past.unresolved != nil:
		s.reject("The same action is unresolved under " + past.unresolved.ID + ".")
		return store.CommitAnyway(errUnresolved(past.unresolved))
	case past.keyHolder != nil:
		runs.RetireApproval(s.run, s.Proposal.ActionDigest)
		s.reject(fmt.Sprintf("The key %.80q may be used once, and %s has claimed it.", s.secrets.Text(r.Once), describe(past.keyHolder)))
		return nil
	case s.grants.current().factory.Paused:
		s.reject("The factory is paused. Propose the action again once it has been resumed.")
		return nil
	case approval != nil:
		approval.Used, approval.Unclaimed = true, true
		s.permit(r, approval, past)
		return nil
	case asksGuardian && s.Judgment == "":
		return s.summon(ctx, *r.guardian, in)
	}

	judgment := s.Judgment
	if judgment != "" && judgment != domain.JudgmentAllow && r.guardian != nil && !r.guardian.Enforce {
		s.Waived, judgment = "The guardian says "+string(judgment)+": "+s.JudgmentReason, domain.JudgmentAllow
	}
	if judgment == domain.JudgmentTerminate {
		return s.stop(ctx, recovery.Reason{Code: recovery.GuardianTerminated, Source: domain.SourceGuardian, Message: s.JudgmentReason})
	}
	if s.RepeatsID != "" {
		confirmation, err := s.confirmation(ctx, past)
		if err != nil {
			return err
		}
		return s.hold(ctx, domain.SourceRuntime, folder, confirmation+" Approve "+s.Proposal.Action+" only to have it done again.")
	}
	if source, why := s.reasonToHold(r, judgment); why != "" {
		return s.hold(ctx, source, folder, s.Proposal.Action+" needs approval. "+why)
	}
	s.permit(r, nil, past)
	return nil
}

func (s *step) situation(ctx context.Context) (in policy.Situation, err error) {
	var (
		card *ent.Card
		seen *ent.Observation
	)
	if s.run.CardID != "" {
		if card, err = store.Get(ctx, s.tx, s.run.CardID, s.tx.Card.Get); err != nil {
			return in, err
		}
	}
	if added := store.Loaded[*ent.Observation](s.tx); len(added) > 0 {
		seen = added[0]
	} else if s.ObservationID != "" {
		seen, err = s.tx.Observation.Get(ctx, s.ObservationID)
	}
	return situationOf(s.run, card, seen), err
}

// noteRuling records hard policy's word once, and again only if it changed while a guardian was asked.
func (s *step) noteRuling(r ruling, asksGuardian bool) {
	stated, reason := rulingOf(r.Ruling), r.Reason
	if r.waived != "" && r.Verdict == policy.Allow {
		stated, reason = rulingOf(r.stated), r.stated.Reason
	}
	if stated == s.Ruling {
		return
	}
	s.Ruling, s.RulingReason, s.Effect, s.Waived = stated, reason, r.Effect, r.waived
	current := s.grants.current()
	s.record("policy.verdict", store.Data{
		"verdict": stated, "effect": r.Effect, "reasonDigest": evidence.Digest(reason), "waived": r.waived != "", "needsGuardian": asksGuardian,
		"policy": s.run.Policy, "policyDigest": current.Digest(), "definitionVersion": current.factory.Version,
	})
}

// approvalOf returns the run's unused, unexpired approval of that very action, or nil.
func (s *step) approvalOf(actionDigest string) *domain.Approval {
	rules := s.grants.current().Policy
	i := slices.IndexFunc(s.run.Approvals, func(approval domain.Approval) bool {
		return approval.ActionDigest == actionDigest && !approval.Used && expiryOf(approval, rules).After(s.tx.Now)
	})
	if i < 0 {
		return nil
	}
	return &s.run.Approvals[i]
}

func (s *step) deny(ctx context.Context, reason string) error {
	rules := s.grants.current()
	if s.run.Denials++; rules.OnDeny == policy.Reject && s.run.Denials <= rules.MaxDenials {
		s.reject(reason)
		return nil
	}
	s.Reason = reason
	return s.stop(ctx, recovery.Reason{Code: recovery.PolicyDenied, Source: domain.SourcePolicy, Message: reason})
}

func (s *step) hold(ctx context.Context, source domain.StopSource, folder, message string) error {
	if folder != "" && folder != s.run.Workspace {
		message += fmt.Sprintf(" It would run in %.200q.", folder)
	}
	// An agent that changes an approved action's arguments will not come back to the first, and the person is here to be told.
	for i := range s.run.Approvals {
		if earlier := &s.run.Approvals[i]; earlier.Outstanding() && !earlier.Used && earlier.Action == s.Proposal.Action {
			earlier.Mentioned = true
			message += fmt.Sprintf(" What %s approved earlier has not been carried out.", earlier.By)
		}
	}
	return s.stop(ctx, recovery.Reason{Code: recovery.ApprovalRequired, Source: source, Message: message, Held: s.Proposal})
}

// reasonToHold says why a person must approve the proposal, or "" if none need.
func (s *step) reasonToHold(r ruling, judgment domain.Judgment) (domain.StopSource, string) {
	switch {
	case r.Verdict == policy.Ask:
		return domain.SourcePolicy, r.Reason
	case judgment == domain.JudgmentAsk:
		return domain.SourceGuardian, "The guardian asks: " + s.JudgmentReason
	case r.exact && r.Effect == policy.EffectTransaction:
		return domain.SourcePolicy, "The policy has each transaction approved."
	}
	return "", ""
}
