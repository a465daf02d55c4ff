package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
)

const maxTicketNames = 1000

func (r factoryResolver) Tickets(ctx context.Context, current *factory.Current, names []string) ([]*ent.Item, error) {
	if len(names) > maxTicketNames {
		return nil, fault.New(fault.LimitExceeded, "ask for at most %d tickets at once", maxTicketNames)
	}
	items, err := work.WithTickets(ctx, r.Store.Read.Item.Query().Where(onlyNeededColumns(ctx)).Order(ent.Asc(idColumn)), current.Name, names)
	for _, item := range items {
		loadersOf(ctx).expectLinks(item)
	}
	return items, err
}

func (workOrderItemResolver) WorkOrder(ctx context.Context, item *ent.Item) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, item.OrderID)
}

func (workOrderItemResolver) BuildsOn(ctx context.Context, item *ent.Item) ([]*ent.Item, error) {
	return loadersOf(ctx).items.loadAll(ctx, item.BuildsOn)
}
