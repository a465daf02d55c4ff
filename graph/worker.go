package graph

import (
	"context"

	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/presence"
)

func (r factoryResolver) Workers(ctx context.Context, f *factory.Current) ([]*presence.Worker, error) {
	return presence.List(ctx, r.Store, f.Name)
}
