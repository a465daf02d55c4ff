package policy

import (
	"cmp"

	"github.com/andon/andon/internal/spec/toolcall"
)

// Asks returns every ask rule that holds of a proposal, where [Policy.Judge] gives the reason of the first.
func (p *Policy) Asks(proposal Proposal, in Situation) (asks []Rule) {
	if !p.Lists(proposal.Action) {
		return nil
	}
	e, err := newEvaluator(proposal, cmp.Or(p.Actions[proposal.Action], p.Actions[AnyAction]).Effect, in)
	if err != nil {
		return nil
	}
	for _, m := range e.tryRules(p.Rules) {
		if m.Verdict == Ask {
			m.Reason = cmp.Or(m.Reason, m.name())
			asks = append(asks, m.Rule)
		}
	}
	return asks
}

// Paths returns what rules see as `paths`, and where links lead from those, or nil if that cannot be evaluated.
func Paths(proposal Proposal, in Situation) []string {
	e, err := newEvaluator(proposal, defaultEffect, in)
	if err != nil {
		return nil
	}
	paths, _ := textsOf(e.paths(proposal, in))
	return append(paths, toolcall.SeenIn(in.Observation).BehindLinks(paths, in.Workspace)...)
}
