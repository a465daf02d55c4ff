package gate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/spec/pattern"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

const codeLength = 12

// OfferRequest asks what grant a run's held call would make.
type OfferRequest struct {
	RunID string
	Scope grant.Scope
	// Narrow asks for no more than the call's own arguments or files.
	Narrow bool
}

// GrantOffer is a grant that a person may confirm.
type GrantOffer struct {
	// Code stands for the stop and the grant. To confirm it is to have been shown both.
	Code        string
	Scope       grant.Scope
	Description string
	Reasons     []string
	// Asked counts the recorded calls in its scope that a rule asked about, and Matched those that
	// it would have covered. Complete is false if older ones were not looked at.
	Asked, Matched int
	Complete       bool
	// Waiting counts the other runs that it would resume, given no limit to its uses.
	Waiting int
}

// CheckGrantable refuses a held attempt that no standing grant could have let through, under any of its run's policies.
func CheckGrantable(held *ent.Attempt, rules ...*policy.Policy) error {
	switch {
	case held.RepeatsID != "":
		return errUngrantable("it would repeat what has been done")
	case held.Judgment == domain.JudgmentAsk && held.Waived == "":
		return errUngrantable("the guardian asks about it")
	case held.Effect == policy.EffectTransaction && slices.ContainsFunc(rules, isExact):
		return errUngrantable("the policy has each transaction approved")
	case slices.Contains(rules, nil) || held.Ruling != domain.RulingAsk:
		return errUngrantable("no rule of the policy asks about it")
	}
	return nil
}

func errUngrantable(why string) error {
	return fault.New(fault.RecoveryNotAllowed, "a standing grant cannot cover this call, since %s; approve it alone", why)
}

func isExact(rules *policy.Policy) bool { return rules != nil && rules.Mode == policy.Exact }

func (all policies) checkGrantable(held *ent.Attempt) error {
	return CheckGrantable(held, all.current().Policy, all[len(all)-1].Policy)
}

// OfferGrant proposes a grant for calls like the one that a run holds, and tries it on the record. It changes nothing.
func (s *Service) OfferGrant(ctx context.Context, request OfferRequest) (offer *GrantOffer, err error) {
	err = s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		run, err := tx.Run.Get(ctx, request.RunID)
		if err := access.Visible(ctx, "run", request.RunID, run, err); err != nil {
			return err
		}
		g, err := s.draftGrant(ctx, tx, run, request)
		if err != nil {
			return err
		}
		offer = &GrantOffer{Code: codeOf(run, g), Scope: request.Scope, Description: g.Description, Reasons: g.Reasons}
		trial := s.trialOf(tx, g)
		waiting, err := trial.waiting(ctx, run.ID)
		if err != nil {
			return err
		}
		offer.Waiting = len(waiting)
		return trial.onRecord(ctx, offer)
	})
	return offer, err
}

// draftGrant works from the held call as it is stored, so that a grant holds no secret.
func (s *Service) draftGrant(ctx context.Context, tx *store.Tx, run *ent.Run, request OfferRequest) (*ent.Grant, error) {
	if err := recovery.Check(run, domain.RecoverApprove, ""); err != nil {
		return nil, err
	}
	if request := run.ApprovalRequest; request != nil && len(request.Quorums) > 0 {
		return nil, errUngrantable("it needs " + request.Who())
	} else if request != nil {
		return nil, errUngrantable("it would exceed the total " + request.Totals[0])
	}
	held, err := tx.Attempt.Query().Where(entattempt.ID(run.Stop.AttemptID)).WithRun().All(ctx)
	if err != nil {
		return nil, err
	}
	calls, err := s.recall(ctx, tx, held)
	if err != nil {
		return nil, err
	}
	call, rules := calls[0].Call, calls[0].policies.current()
	if err := calls[0].policies.checkGrantable(held[0]); err != nil {
		return nil, err
	}
	like, err := pattern.Propose(call, request.Narrow)
	if err != nil {
		return nil, fault.New(fault.RecoveryNotAllowed, "%s; approve it alone", err)
	}
	g := &ent.Grant{
		Factory: run.Factory, Policy: run.Policy, PolicyDigest: rules.Digest(),
		Action: like.Action, Pattern: json.RawMessage(like.JSON()), Description: like.Describe(),
	}
	for _, rule := range call.Judge(call.Proposal).Asks {
		if !slices.Contains(g.Reasons, rule.Reason) {
			g.Reasons = append(g.Reasons, rule.Reason)
		}
	}
	switch {
	case request.Scope == grant.Factory:
	case request.Scope == grant.Run:
		g.RunID = run.ID
	case run.OrderID == "":
		return nil, fault.New(fault.InvalidInput, "the run is part of no order; grant for the run, or for the factory")
	default:
		g.OrderID = run.OrderID
	}
	return g, nil
}

func codeOf(run *ent.Run, g *ent.Grant) string {
	return evidence.DigestJSON([]string{run.Stop.ID, g.OrderID, g.RunID, g.PolicyDigest, string(g.Pattern)})[:codeLength]
}

// recalled is a recorded proposal, with masks for its secrets, under the policies that its run has now.
type recalled struct {
	pattern.Call
	policies policies
}

// recall takes attempts of one factory and policy, which were loaded with their runs.
func (s *Service) recall(ctx context.Context, tx *store.Tx, attempts []*ent.Attempt) ([]recalled, error) {
	situations, err := situationsOf(ctx, tx.Client, attempts)
	if err != nil {
		return nil, err
	}
	calls, byVersion := make([]recalled, len(attempts)), map[int]policies{}
	for i, attempt := range attempts {
		run := attempt.Edges.Run
		if byVersion[run.DefinitionVersion] == nil {
			if byVersion[run.DefinitionVersion], err = s.policiesOf(ctx, tx, run); err != nil {
				return nil, err
			}
		}
		inForce := byVersion[run.DefinitionVersion]
		calls[i] = recalled{inForce.call(exactly(attempt.Proposal), situations[i]), inForce}
	}
	return calls, nil
}
