package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/definition"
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

// remove removes a key or, given none, the section.
func (s *section) remove(key ...string) {
	s.settings = append(s.settings, definition.Unset(slices.Concat(s.path, key)...))
}

func (r mutationResolver) edit(ctx context.Context, factory string, expectedVersion int, s *section) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, factory, r.Factories.Edit(ctx, factory, expectedVersion, s.settings...))
}

func (r mutationResolver) SupervisorSet(ctx context.Context, input model.SupervisorSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("supervisor")
	if input.Workflow != nil {
		s = sectionAt("workflows", *input.Workflow, "supervisor")
	}
	set(s, "agent", input.Agent)
	set(s, "limitPerPiece", input.LimitPerPiece)
	set(s, "limitPerOrder", input.LimitPerOrder)
	if input.Agent != nil && *input.Agent == "" {
		s.remove()
	}
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}

func (r mutationResolver) SpecialistSet(ctx context.Context, input model.SpecialistSetInput) (*model.FactoryPayload, error) {
	s, class := sectionAt("workflows", input.Workflow, "specialists"), strings.ToLower(string(input.FailureClass))
	if set(s, class, input.Agent); orZero(input.Agent) == "" {
		s.remove(class)
	}
	return r.edit(ctx, input.Factory, input.ExpectedVersion, s)
}

func (r mutationResolver) PlannerSet(ctx context.Context, input model.PlannerSetInput) (*model.FactoryPayload, error) {
	s := sectionAt("planner")
	set(s, "agent", input.Agent)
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
