package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/definition"
)

func (r queryResolver) Providers(context.Context) ([]string, error) {
	return r.Supervisor.Inference.Catalog.Known(), nil
}

func (queryResolver) AgentTemplates(context.Context) ([]*definition.Template, error) {
	return definition.Templates(), nil
}

func (r mutationResolver) AgentInstall(ctx context.Context, input definition.Installation) (*model.FactoryPayload, error) {
	current, err := r.Factories.Get(ctx, r.Store.Read, input.Factory)
	if err != nil {
		return nil, err
	}
	settings, err := input.Settings(current.Definition)
	if err != nil {
		return nil, err
	}
	return factoryAfter(ctx, input.Factory, r.Factories.Edit(ctx, input.Factory, input.ExpectedVersion, settings...))
}

func (factoryResolver) Usage(ctx context.Context, f *factory.Current) (*domain.Usage, error) {
	spent, err := loadersOf(ctx).factoryUsage.load(ctx, f.Name)
	return &spent, err
}

func (runResolver) PreparedInputs(ctx context.Context, run *ent.Run) ([]*ent.ModelCall, error) {
	return loadersOf(ctx).runCalls.load(ctx, run.ID)
}

func (r preparedInputResolver) Memory(ctx context.Context, call *ent.ModelCall) ([]*ent.Note, error) {
	return factory.NotesAt(ctx, r.Store.Read, call.Factory, call.Notes)
}

func (preparedInputResolver) Decision(ctx context.Context, call *ent.ModelCall) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, call.DecisionID)
}

func (preparedInputResolver) LatencySeconds(_ context.Context, call *ent.ModelCall) (*float64, error) {
	return orNull(call.Latency.Seconds()), nil
}
