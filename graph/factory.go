package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/supervisor"
)

func (queryResolver) Factory(ctx context.Context, name string) (*factory.Current, error) {
	return visible(ctx, &loadersOf(ctx).factories, name)
}

func (r queryResolver) Factories(ctx context.Context, first *int, after *string, last *int, before *string) (*model.FactoryConnection, error) {
	rows, err := page(ctx, r.limits, r.Store.Read.Factory.Query(), reachable(ctx, entfactory.FieldName, nil), window{domain.FactoryID, first, after, last, before})
	if err != nil {
		return nil, err
	}
	factories := &model.FactoryConnection{Nodes: make([]*factory.Current, len(rows.Nodes)), PageInfo: rows.PageInfo, Count: rows.Count}
	for i, row := range rows.Nodes {
		if factories.Nodes[i], err = r.Engine.Factories.Resolve(ctx, r.Store.Read, row); err != nil {
			return nil, err
		}
	}
	return factories, nil
}

func (r queryResolver) FactoryDiff(ctx context.Context, input model.FactoryDiffInput) (*configure.Difference, error) {
	difference, err := inPool(ctx, r.parsers, func() (configure.Difference, error) {
		return r.Engine.Factories.Diff(ctx, configure.Draft{Source: input.Definition, Name: orZero(input.Name), Factory: orZero(input.Factory)})
	})
	return &difference, err
}

func factoryAfter(ctx context.Context, name string, err error) (*model.FactoryPayload, error) {
	current, err := loadersOf(ctx).factories.loadAfter(ctx, name, err)
	return &model.FactoryPayload{Factory: current}, err
}

func (r mutationResolver) FactoryApply(ctx context.Context, input model.FactoryApplyInput) (*model.FactoryPayload, error) {
	draft := configure.Draft{Source: input.Definition, Name: orZero(input.Name), Factory: orZero(input.Factory)}
	name, err := r.Factories.Apply(ctx, draft, input.ExpectedVersion)
	return factoryAfter(ctx, name, err)
}

func (r mutationResolver) FactoryRollback(ctx context.Context, input model.FactoryRollbackInput) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, input.Factory, r.Factories.Rollback(ctx, input.Factory, input.Version, input.ExpectedVersion))
}

func (r mutationResolver) FactoryPause(ctx context.Context, input model.FactoryInput) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, input.Factory, r.Factories.SetPaused(ctx, input.Factory, true))
}

func (r mutationResolver) FactoryResume(ctx context.Context, input model.FactoryInput) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, input.Factory, r.Factories.SetPaused(ctx, input.Factory, false))
}

func (r mutationResolver) MemorySet(ctx context.Context, input model.MemorySetInput) (*model.MemoryPayload, error) {
	note, err := r.Factories.SetNote(ctx, input.Factory, input.Name, input.Text, input.ExpectedVersion)
	return &model.MemoryPayload{Memory: note}, err
}

func (r factoryResolver) Versions(ctx context.Context, f *factory.Current, first *int, after *string, last *int, before *string) (*model.FactoryVersionConnection, error) {
	return page(ctx, r.limits, r.Store.Read.FactoryVersion.Query(), filter{}.is(factoryColumn, &f.Name), window{domain.VersionID, first, after, last, before})
}

func (r factoryResolver) Memory(ctx context.Context, f *factory.Current) ([]*ent.Note, error) {
	return factory.Notes(ctx, r.Store.Read, f.Name, f.NoteNames())
}

func (r factoryResolver) Outcomes(ctx context.Context, f *factory.Current) ([]*supervisor.OutcomeSum, error) {
	return r.Engine.Supervisor.Outcomes(ctx, f.Name)
}

func (r factoryResolver) Spend(ctx context.Context, f *factory.Current) ([]*supervisor.SpendSum, error) {
	return r.Engine.Supervisor.Spend(ctx, f.Name)
}

func (r factoryResolver) BudgetUse(ctx context.Context, f *factory.Current) ([]*report.PeriodUse, error) {
	return report.FactoryBudgetUse(ctx, r.Store.Read, f, r.Store.Now())
}

func (r factoryResolver) Occupancy(ctx context.Context, f *factory.Current) ([]*work.Occupancy, error) {
	return r.Work.Occupancy(ctx, f.Name)
}

func (r factoryVersionResolver) Changes(ctx context.Context, version *ent.FactoryVersion) ([]*definition.Change, error) {
	changes, err := inPool(ctx, r.parsers, func() ([]definition.Change, error) { return r.Factories.Changes(ctx, version) })
	return pointers(changes), err
}
