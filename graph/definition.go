package graph

import (
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/definition"
)

func (factoryResolver) Definition(_ context.Context, f *factory.Current) (string, error) {
	return f.Definition.Source, nil
}

func (factoryResolver) Workflows(_ context.Context, f *factory.Current) ([]*definition.Workflow, error) {
	return f.Definition.Workflows, nil
}

func (r factoryResolver) Agents(_ context.Context, f *factory.Current) ([]*model.Agent, error) {
	var agents []*model.Agent
	for _, name := range slices.Sorted(maps.Keys(f.Definition.Agents)) {
		agent := f.Definition.Agents[name]
		agents = append(agents, &model.Agent{
			Name: name, Instructions: agent.Instructions, InstructionVersion: f.InstructionVersions[name],
			Models: agent.Models, Memory: agent.Memory, Enabled: agent.Enabled, Prefer: agent.Prefer,
			EffectiveModels: r.Engine.Supervisor.Inference.ModelsOf(f.Definition, agent), ModelSource: modelSource(f.Definition, agent),
		})
	}
	return agents, nil
}

func modelSource(f *definition.Factory, agent *definition.Agent) model.ModelSource {
	switch {
	case len(agent.Models) > 0:
		return model.ModelSourceAgent
	case len(f.Models) > 0:
		return model.ModelSourceFactory
	default:
		return model.ModelSourceOrganization
	}
}

func (factoryResolver) Supervisor(_ context.Context, f *factory.Current) (*model.Supervisor, error) {
	s := f.Definition.Supervisor
	return &model.Supervisor{Agent: orNull(s.Agent), LimitPerPiece: s.LimitPerPiece, LimitPerOrder: &s.LimitPerOrder}, nil
}

func (factoryResolver) Planner(_ context.Context, f *factory.Current) (*definition.Planner, error) {
	return &f.Definition.Planner, nil
}

func (workflowResolver) Intakes(_ context.Context, w *definition.Workflow) ([]string, error) {
	return definition.RouteNames(w.Intakes), nil
}

func (workflowResolver) Supervisor(_ context.Context, w *definition.Workflow) (*model.Supervisor, error) {
	return &model.Supervisor{Agent: orNull(w.Supervisor.Agent), LimitPerPiece: w.Supervisor.LimitPerPiece}, nil
}

func (workflowResolver) Specialists(_ context.Context, w *definition.Workflow) ([]*model.Specialist, error) {
	var specialists []*model.Specialist
	for _, class := range domain.FailureClasses() {
		if agent := w.Specialists[class]; agent != "" {
			specialists = append(specialists, &model.Specialist{FailureClass: class, Agent: agent})
		}
	}
	return specialists, nil
}

func (stationResolver) Kind(_ context.Context, s *definition.Station) (model.StationKind, error) {
	switch {
	case s.Wait != nil:
		return model.StationKindWait, nil
	case s.Call != nil:
		return model.StationKindCall, nil
	case len(s.Crew) > 0:
		return model.StationKindCrew, nil
	default:
		return model.StationKindWorker, nil
	}
}

func (stationResolver) Signal(_ context.Context, s *definition.Station) (*string, error) {
	return orNull(orZero(s.Wait).Signal), nil
}

func (stationResolver) Calls(_ context.Context, s *definition.Station) ([]string, error) {
	return definition.RouteNames(orZero(s.Call).Intakes), nil
}

func (stationResolver) Next(_ context.Context, s *definition.Station) (*string, error) {
	return orNull(s.Next.String()), nil
}

func (stationResolver) Routes(_ context.Context, s *definition.Station) ([]string, error) {
	return definition.RouteNames(s.Routes), nil
}
