package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/erase"
)

func (r queryResolver) WorkOrderErasurePlan(ctx context.Context, input model.WorkOrderInput) (*erase.Plan, error) {
	return r.Erase.PlanOrder(ctx, input.WorkOrderID)
}

func (r queryResolver) RunErasurePlan(ctx context.Context, input model.RunInput) (*erase.Plan, error) {
	return r.Erase.PlanRun(ctx, input.RunID)
}

func (r mutationResolver) WorkOrderErase(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Erase.Order(ctx, input.WorkOrderID))
}

func (r mutationResolver) RunErase(ctx context.Context, input model.RunInput) (*model.RunPayload, error) {
	return runPayload(loadersOf(ctx).runs.loadAfter(ctx, input.RunID, r.Erase.Run(ctx, input.RunID)))
}

func (workOrderResolver) Erasure(_ context.Context, order *ent.WorkOrder) (*erase.Erasure, error) {
	return erase.OfOrder(order), nil
}

func (runResolver) Erasure(_ context.Context, run *ent.Run) (*erase.Erasure, error) {
	return erase.OfRun(run), nil
}

// stopOf returns the stop in an entry of the feed. A replica keeps recent entries in memory, as they were before any erasure.
func stopOf(entry *ent.FeedEntry, run *ent.Run) *domain.Stop {
	if run.ErasedAt == nil {
		return entry.Stop
	}
	stop := *entry.Stop
	stop.Message = domain.Erased
	return &stop
}
