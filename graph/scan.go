package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
)

func (r queryResolver) ScanAlerts(ctx context.Context, given *model.ScanAlertFilter, first *int, after *string, last *int, before *string) (*model.ScanAlertConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory).since(f.Since)
	switch {
	case f.Open == nil:
	case *f.Open:
		where = where.and(entalert.ResolvedAtIsNil())
	default:
		where = where.and(entalert.ResolvedAtNotNil())
	}
	return page(ctx, r.limits, r.Store.Read.Alert.Query(), where, window{domain.AlertID, first, after, last, before})
}

func (r mutationResolver) FactoryScan(ctx context.Context, input model.FactoryInput) (*model.FactoryPayload, error) {
	return factoryAfter(ctx, input.Factory, r.Supervisor.Scan(ctx, input.Factory))
}

func (scanAlertResolver) Factory(ctx context.Context, alert *ent.Alert) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, alert.Factory)
}

func (scanAlertResolver) WorkOrder(ctx context.Context, alert *ent.Alert) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, alert.OrderID)
}

func (scanAlertResolver) Card(ctx context.Context, alert *ent.Alert) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, alert.CardID)
}

func (scanAlertResolver) Decision(ctx context.Context, alert *ent.Alert) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, alert.DecisionID)
}
