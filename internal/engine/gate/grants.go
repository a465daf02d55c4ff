package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// grant is a run's policy as one version of its factory has it. Policy is nil if that has none by the name.
type grant struct {
	*policy.Policy
	factory *factory.Current
}

// grants are the current policy and, if it was different, the one that the run started under.
// A proposal must pass both, so an edit can narrow a live run's grants and never widen them.
type grants []grant

func (g grants) current() grant { return g[0] }

func (s *Service) grantsOf(ctx context.Context, tx *store.Tx, run *ent.Run) (grants, error) {
	current, err := s.Factories.Locked(ctx, tx, run.Factory)
	if err != nil {
		return nil, err
	}
	all := grants{{current.Definition.Policies[run.Policy], current}}
	if run.DefinitionVersion == current.Version || run.Policy == "" {
		return all, nil
	}
	first, err := s.Factories.At(ctx, tx.Client, current, run.DefinitionVersion)
	if err != nil {
		return nil, err
	}
	if rules := first.Definition.Policies[run.Policy]; rules.Digest() != all.current().Digest() {
		all = append(all, grant{rules, first})
	}
	return all, nil
}

// ruling is what all of a run's grants say of a proposal.
type ruling struct {
	policy.Ruling
	// stated is the current policy's own word, before any waiver.
	stated policy.Ruling
	// waived says what would have happened, where a policy that is not enforced let it pass.
	waived string
	exact  bool
	// guardian is the grant whose guardian must be asked, if any. One that is enforced comes first.
	guardian *grant
}

var strictness = []policy.Verdict{policy.Allow, policy.Ask, policy.Deny}

func (g grants) judge(proposal policy.Proposal, in policy.Situation) ruling {
	var all ruling
	for i, granted := range g {
		one := granted.Judge(proposal, in)
		if i == 0 {
			all.stated = one
		}
		if one.Unlisted {
			all.Ruling = one
			return all
		}
		if one.NeedsGuardian && one.Verdict != policy.Deny && (all.guardian == nil || (granted.Enforce && !all.guardian.Enforce)) {
			all.guardian = &g[i]
		}
		if one.ByRules && one.Verdict != policy.Allow && !granted.Enforce {
			all.waived = cmp.Or(all.waived, "The rules say "+string(one.Verdict)+": "+one.Reason)
			one.Verdict, one.Reason = policy.Allow, ""
		}
		all.exact = all.exact || granted.Mode == policy.Exact
		if i == 0 {
			all.Ruling = one
			continue
		}
		if slices.Index(strictness, one.Verdict) > slices.Index(strictness, all.Verdict) {
			all.Verdict, all.Reason = one.Verdict, one.Reason
		}
		if conflict(all.Once, one.Once) || conflict(all.Service, one.Service) {
			// A permit has one of each, and dropping either would widen the run's grants.
			all.Verdict, all.Reason = policy.Deny, "The action's once key or service has changed since the run started. Start a new run."
		}
		all.Effect, all.Once, all.Service = policy.Stricter(all.Effect, one.Effect), cmp.Or(all.Once, one.Once), cmp.Or(all.Service, one.Service)
	}
	return all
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

// situationOf is what rules can see besides the proposal. The card and the observation may be nil.
func situationOf(run *ent.Run, card *ent.Card, seen *ent.Observation) policy.Situation {
	in := policy.Situation{Workspace: run.Workspace}
	if card != nil {
		at := definition.ParseRoute(run.Station, "")
		in.Card = &expression.Card{Title: card.Title, Input: card.Input, Workflow: at.Workflow, Station: at.Station}
	}
	if seen != nil {
		in.Observation = seen.Content
	}
	return in
}
