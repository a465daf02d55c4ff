package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/spec/definition"
)

// section collects the settings under one key of a definition.
type section struct {
	path     []string
	settings []definition.Setting
}

func sectionAt(path ...string) *section { return &section{path: path} }

// set changes a key, if a value was given.
func set[T string | int | bool | []string](s *section, key string, value *T) {
	if value != nil {
		s.settings = append(s.settings, definition.Set(*value, append(slices.Clone(s.path), key)...))
	}
}

// setList changes a key if a list was given, and removes it if the list is empty.
func setList[T ~string](s *section, key string, values []T) {
	if len(values) == 0 {
		if values != nil {
			s.remove(key)
		}
		return
	}
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	set(s, key, &words)
}

// setAgent changes a key if a name was given, and removes only that key if the name is empty.
func (s *section) setAgent(key string, name *string) {
	// Setting it first lets the check of the result refuse a workflow that does not exist.
	if set(s, key, name); name != nil && *name == "" {
		s.remove(key)
	}
}

func (s *section) remove(key string) {
	s.settings = append(s.settings, definition.Unset(append(slices.Clone(s.path), key)...))
}

func (r mutationResolver) edit(ctx context.Context, factory string, expectedVersion int, s *section) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, factory, r.Factories.Edit(ctx, factory, expectedVersion, s.settings...))
}

func (r mutationResolver) SupervisorSet(ctx context.Context, input model.SupervisorSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("supervisor")
	if input.Workflow != nil {
		s = sectionAt("workflows", *input.Workflow, "supervisor")
	}
	s.setAgent("agent", input.Agent)
	set(s, "limitPerPiece", input.LimitPerPiece)
	set(s, "limitPerOrder", input.LimitPerOrder)
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}

func (r mutationResolver) SpecialistSet(ctx context.Context, input model.SpecialistSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("workflows", input.Workflow, "specialists")
	s.setAgent(strings.ToLower(string(input.FailureClass)), new(orZero(input.Agent)))
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}

func (r mutationResolver) PlannerSet(ctx context.Context, input model.PlannerSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("planner")
	s.setAgent("agent", input.Agent)
	set(s, "autonomy", orNull(strings.ToLower(string(orZero(input.Autonomy)))))
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}

func (r mutationResolver) AgentSet(ctx context.Context, input model.AgentSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("agents", input.Name)
	set(s, "instructions", input.Instructions)
	set(s, "enabled", input.Enabled)
	setList(s, "model", input.Models)
	setList(s, "memory", input.Memory)
	setList(s, "prefer", input.Prefer)
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}
