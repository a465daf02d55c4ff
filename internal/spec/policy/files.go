package policy

import "github.com/andon/andon/internal/spec/toolcall"

// Paths returns what rules see as `paths`, and where links lead from those, or nil if that cannot be evaluated.
func Paths(proposal Proposal, in Situation) []string {
	e, err := newEvaluator(proposal, defaultEffect, in)
	if err != nil {
		return nil
	}
	paths, _ := textsOf(e.paths(proposal, in))
	return append(paths, toolcall.SeenIn(in.Observation).BehindLinks(paths, in.Workspace)...)
}
