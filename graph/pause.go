package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/report"
)

func (r queryResolver) AllPause(ctx context.Context) (*ent.AllPause, error) {
	return r.Engine.Factories.AllPause(ctx)
}

func (r mutationResolver) AllPause(ctx context.Context) (*model.AllPausePayload, error) {
	pause, err := r.Factories.PauseAll(ctx)
	return &model.AllPausePayload{Pause: pause}, err
}

func (r mutationResolver) AllResume(ctx context.Context) (*model.AllPausePayload, error) {
	return &model.AllPausePayload{}, r.Factories.ResumeAll(ctx)
}

func (r factoryResolver) OwnPause(ctx context.Context, f *factory.Current) (*report.FactoryPause, error) {
	return report.OwnPause(ctx, r.Store.Read, f.Factory)
}
