package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// policyVersion is a run's policy as one version of its factory has it. Policy is nil if that has none by the name.
type policyVersion struct {
	*policy.Policy
	factory *factory.Current
}

// policies are the current policy and, if it was different, the one that the run started under.
// A proposal must pass both, so an edit can narrow what a live run may do, and never widen it.
type policies []policyVersion

func (all policies) current() policyVersion { return all[0] }

func (all policies) readCard() bool {
	return slices.ContainsFunc(all, func(version policyVersion) bool { return version.ReadsCard() })
}

// receiptWithin is zero if the policy has been removed.
func (all policies) receiptWithin() time.Duration {
	if all.current().Policy == nil {
		return 0
	}
	return all.current().ReceiptWithin
}

func (s *Service) policiesOf(ctx context.Context, tx *store.Tx, run *ent.Run) (policies, error) {
	current, err := s.Factories.Locked(ctx, tx, run.Factory)
	if err != nil {
		return nil, err
	}
	all := policies{{current.Definition.Policies[run.Policy], current}}
	if run.DefinitionVersion == current.Version || run.Policy == "" {
		return all, nil
	}
	first, err := s.Factories.At(ctx, tx.Client, current, run.DefinitionVersion)
	if err != nil {
		return nil, err
	}
	if rules := first.Definition.Policies[run.Policy]; rules.Digest() != all.current().Digest() {
		all = append(all, policyVersion{rules, first})
	}
	return all, nil
}

// ruling is what all of a run's policies say of a proposal.
type ruling struct {
	policy.Ruling
	// stated is the current policy's own word, before any waiver.
	stated policy.Ruling
	// waived says what would have happened, where a policy that is not enforced let it pass.
	waived string
	exact  bool
	// guardian is the policy whose guardian must be asked, if any. One that is enforced comes first.
	guardian *policyVersion
}

var strictness = []policy.Verdict{policy.Allow, policy.Ask, policy.Deny}

func (all policies) judge(proposal policy.Proposal, in policy.Situation) ruling {
	var joint ruling
	for i, version := range all {
		one := version.Judge(proposal, in)
		if i == 0 {
			joint.stated = one
		}
		if one.Unlisted {
			joint.Ruling = one
			return joint
		}
		if one.NeedsGuardian && one.Verdict != policy.Deny && (joint.guardian == nil || (version.Enforce && !joint.guardian.Enforce)) {
			joint.guardian = &all[i]
		}
		if one.ByRules && one.Verdict != policy.Allow && !version.Enforce {
			joint.waived = cmp.Or(joint.waived, "The rules say "+string(one.Verdict)+": "+one.Reason)
			one.Verdict, one.Reason, one.Asks, one.Quorums = policy.Allow, "", nil, nil
		}
		joint.exact = joint.exact || version.Mode == policy.Exact
		if i == 0 {
			joint.Ruling = one
			continue
		}
		if slices.Index(strictness, one.Verdict) > slices.Index(strictness, joint.Verdict) {
			joint.Verdict, joint.Reason = one.Verdict, one.Reason
		}
		if conflict(joint.Once, one.Once) || conflict(joint.Service, one.Service) {
			// A permit has one of each, and dropping either would widen what the run may do.
			joint.Verdict, joint.Reason = policy.Deny, "The action's once key or service has changed since the run started. Start a new run."
		}
		joint.Asks = slices.Concat(joint.Asks, one.Asks)
		joint.Quorums, joint.Amounts = slices.Concat(joint.Quorums, one.Quorums), slices.Concat(joint.Amounts, one.Amounts)
		joint.Effect, joint.Once, joint.Service = policy.Stricter(joint.Effect, one.Effect), cmp.Or(joint.Once, one.Once), cmp.Or(joint.Service, one.Service)
	}
	return joint
}

func conflict(a, b string) bool { return a != "" && b != "" && a != b }

func rulingOf(r policy.Ruling) domain.Ruling {
	switch {
	case r.Unlisted:
		return domain.RulingUnlisted
	case r.Verdict == policy.Allow:
		return domain.RulingAllow
	case r.Verdict == policy.Ask:
		return domain.RulingAsk
	default:
		return domain.RulingDeny
	}
}

func exactly(proposal *domain.Proposal) policy.Proposal {
	return policy.Proposal{Action: proposal.Action, Arguments: proposal.Arguments, Digest: proposal.ActionDigest}
}

// situationOf is what rules can see besides the proposal. The observation may be nil, and so may a card that no rule reads.
func situationOf(run *ent.Run, card *ent.Card, seen *ent.Observation) policy.Situation {
	in := policy.Situation{Workspace: run.Workspace, Contained: run.Contained}
	if run.CardID != "" {
		at := definition.ParseRoute(run.Station, "")
		in.Card = &expression.Card{Workflow: at.Workflow, Station: at.Station, Unread: card == nil}
		if card != nil {
			in.Card.Title, in.Card.Input = card.Title, card.Input
		}
	}
	if seen != nil {
		in.Observation = seen.Content
	}
	return in
}
