package gate

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/spec/policy"
)

// Listing is an action that a run may propose, and that the rules have yet to judge.
type Listing struct {
	Name string
	*policy.Action
}

// Schema returns the JSON Schema of the action's arguments, or nil if any fit.
func (l Listing) Schema() json.RawMessage {
	if l.Arguments == nil {
		return nil
	}
	return l.Arguments.JSON
}

// Catalog lists, by name, the actions that both the current policy and the one that the run
// started under have. A name of [policy.AnyAction] stands for all others.
func (s *Service) Catalog(ctx context.Context, run *ent.Run) ([]Listing, error) {
	current, err := s.Factories.Get(ctx, s.Store.Read, run.Factory)
	if err != nil {
		return nil, err
	}
	first := current
	if run.DefinitionVersion != 0 { // A queued run has yet to start under any.
		if first, err = s.Factories.At(ctx, s.Store.Read, current, run.DefinitionVersion); err != nil {
			return nil, err
		}
	}
	now, then := current.Definition.Policies[run.Policy], first.Definition.Policies[run.Policy]
	if now == nil || then == nil {
		return nil, nil
	}
	actions := maps.Clone(now.Actions)
	for name := range then.Actions {
		if actions[name] == nil && now.Lists(name) {
			actions[name] = now.Actions[policy.AnyAction]
		}
	}
	var catalog []Listing
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		if then.Lists(name) {
			catalog = append(catalog, Listing{name, actions[name]})
		}
	}
	return catalog, nil
}
