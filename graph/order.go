package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/supervisor"
)

func (queryResolver) WorkOrder(ctx context.Context, id string) (*ent.WorkOrder, error) {
	return visible(ctx, &loadersOf(ctx).orders, id)
}

func (r queryResolver) WorkOrders(ctx context.Context, given *model.WorkOrderFilter, first *int, after *string, last *int, before *string) (*model.WorkOrderConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory).search(search.Query.Orders, f.Search).by(search.OrdersLabelled, f.Label)
	where = inStatus(where.alongValue(workorder.FieldOrderedBy, f.Person), f.Status, f.Since, f.Until)
	if f.EndedSince != nil {
		where = where.and(workorder.EndedAtGTE(*f.EndedSince))
	}
	return page(ctx, r.limits, r.Store.Read.WorkOrder.Query(), where, window{domain.OrderID, first, after, last, before})
}

func orderAfter(ctx context.Context, id string, err error) (*model.WorkOrderPayload, error) {
	order, err := loadersOf(ctx).orders.loadAfter(ctx, id, err)
	return &model.WorkOrderPayload{WorkOrder: order}, err
}

func (r mutationResolver) WorkOrderCreate(ctx context.Context, input work.OrderRequest) (*model.WorkOrderPayload, error) {
	id, err := r.Work.Create(ctx, input)
	return orderAfter(ctx, id, err)
}

func (r mutationResolver) WorkOrderPause(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Work.Pause(ctx, input.WorkOrderID))
}

func (r mutationResolver) WorkOrderResume(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Work.Resume(ctx, input.WorkOrderID))
}

func (r mutationResolver) WorkOrderCancel(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Work.Cancel(ctx, input.WorkOrderID))
}

func (r mutationResolver) WorkOrderBudgetSet(ctx context.Context, input model.WorkOrderBudgetSetInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Supervisor.SetBudget(ctx, input.WorkOrderID, input.Budget, input.ExpectedVersion, orZero(input.Retry)))
}

func (r mutationResolver) WorkOrderReplan(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Supervisor.Replan(ctx, input.WorkOrderID))
}

func (r mutationResolver) ItemAccept(ctx context.Context, input model.ItemsInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Supervisor.Accept(ctx, input.WorkOrderID, input.ItemIds))
}

func (r mutationResolver) ItemReject(ctx context.Context, input model.ItemsInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Supervisor.Reject(ctx, input.WorkOrderID, input.ItemIds))
}

func (workOrderResolver) Factory(ctx context.Context, order *ent.WorkOrder) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, order.Factory)
}

// standingOf reads nothing for an order that is not open, since only an open one can be replanned.
func standingOf(ctx context.Context, order *ent.WorkOrder) (work.Standing, error) {
	if order.Status != domain.OrderOpen {
		return work.Standing{}, nil
	}
	return loadersOf(ctx).standings.load(ctx, order.ID)
}

func (workOrderResolver) PartiallyMet(ctx context.Context, order *ent.WorkOrder) (bool, error) {
	standing, err := standingOf(ctx, order)
	return standing.PartiallyMet, err
}

func (workOrderResolver) Progress(ctx context.Context, order *ent.WorkOrder) (*work.Progress, error) {
	progress, err := loadersOf(ctx).progress.load(ctx, order.ID)
	return &progress, err
}

func (r workOrderResolver) ReplanRefusal(ctx context.Context, order *ent.WorkOrder) (*string, error) {
	current, err := r.Factory(ctx, order)
	if err != nil {
		return nil, err
	}
	standing, err := standingOf(ctx, order)
	if why := r.Supervisor.ReplanRefusal(current, order, standing, domain.TierPerson); why != "" || err != nil {
		return orNull(why), err
	}
	standstill, err := r.Standstill(ctx, order)
	return orNull(r.Supervisor.ReplanFutility(current.Definition, standstill != nil && standstill.Kind == report.BudgetSpent)), err
}

func (workOrderResolver) ReplansLeft(_ context.Context, order *ent.WorkOrder) (int, error) {
	return supervisor.ReplanSlots - order.ReplansUsed, nil
}

func (workOrderResolver) Replans(ctx context.Context, order *ent.WorkOrder) ([]*ent.Replan, error) {
	return loadersOf(ctx).orderReplans.load(ctx, order.ID)
}

func (workOrderResolver) Usage(ctx context.Context, order *ent.WorkOrder) (*domain.Usage, error) {
	spent, err := loadersOf(ctx).orderUsage.load(ctx, order.ID)
	return &spent, err
}

func (r workOrderResolver) items(ctx context.Context, order *ent.WorkOrder, where filter, w window) (*model.WorkOrderItemConnection, error) {
	return page(ctx, r.limits, r.Store.Read.Item.Query(), where.and(entitem.OrderID(order.ID)), w)
}

func (r workOrderResolver) Items(ctx context.Context, order *ent.WorkOrder, states []report.State, first *int, after *string, last *int, before *string) (*model.WorkOrderItemConnection, error) {
	return r.items(ctx, order, inStates(ctx, order, states), window{domain.ItemID, first, after, last, before})
}

func (r workOrderResolver) Met(ctx context.Context, order *ent.WorkOrder, first *int, after *string, last *int, before *string) (*model.WorkOrderItemConnection, error) {
	return r.items(ctx, order, filter{}.and(entitem.Met(true)), window{domain.ItemID, first, after, last, before})
}

func (r workOrderResolver) Unmet(ctx context.Context, order *ent.WorkOrder, first *int, after *string, last *int, before *string) (*model.WorkOrderItemConnection, error) {
	return r.items(ctx, order, filter{}.and(entitem.StatusEQ(domain.ItemUnmet)), window{domain.ItemID, first, after, last, before})
}

func (r workOrderResolver) Proposed(ctx context.Context, order *ent.WorkOrder, first *int, after *string, last *int, before *string) (*model.WorkOrderItemConnection, error) {
	return r.items(ctx, order, filter{}.and(entitem.StatusEQ(domain.ItemProposed)), window{domain.ItemID, first, after, last, before})
}

func (r workOrderResolver) Rejected(ctx context.Context, order *ent.WorkOrder, first *int, after *string, last *int, before *string) (*model.WorkOrderItemConnection, error) {
	return r.items(ctx, order, filter{}.and(entitem.StatusEQ(domain.ItemRejected)), window{domain.ItemID, first, after, last, before})
}

func (workOrderItemResolver) Card(ctx context.Context, item *ent.Item) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, item.CardID)
}

func (workOrderItemResolver) Covers(ctx context.Context, item *ent.Item) ([]*ent.Item, error) {
	return loadersOf(ctx).items.loadAll(ctx, item.Covers)
}

func (replanResolver) Decision(ctx context.Context, replan *ent.Replan) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, replan.DecisionID)
}

func (replanResolver) Run(ctx context.Context, replan *ent.Replan) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, replan.RunID)
}

func (budgetResolver) Cost(_ context.Context, budget *domain.Budget) (*string, error) {
	return budget.Cost.Decimal(), nil
}

func (budgetResolver) Time(_ context.Context, budget *domain.Budget) (*string, error) {
	if budget.Time == nil {
		return nil, nil
	}
	return new(document.FormatDuration(*budget.Time)), nil
}

func (usageResolver) Cost(_ context.Context, usage *domain.Usage) (*string, error) {
	return usage.Cost.Decimal(), nil
}
