package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
)

func (r queryResolver) Inbox(ctx context.Context, given *model.InboxFilter, first *int, after *string, last *int, before *string) (*model.InboxEntryConnection, error) {
	f := orZero(given)
	standing := inboxentry.SettledAtIsNil()
	if orZero(f.Settled) {
		standing = inboxentry.SettledAtNotNil()
	}
	where := oneOf(reachable(ctx, factoryColumn, f.Factory).and(standing), inboxentry.FieldKind, f.Kind)
	if f.GroupKey != nil {
		where = where.and(inbox.InGroup(*f.GroupKey))
	}
	if orZero(f.Folded) {
		where = where.and(inbox.Folded)
	}
	return page(ctx, r.limits, r.Store.Read.InboxEntry.Query(), where, window{domain.InboxEntryID, first, after, last, before})
}

func (inboxEntryResolver) Factory(ctx context.Context, entry *ent.InboxEntry) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, entry.Factory)
}

func (inboxEntryResolver) GroupSize(ctx context.Context, entry *ent.InboxEntry) (int, error) {
	size, err := loadersOf(ctx).groupSizes.load(ctx, entry.GroupKey)
	return max(size, 1), err
}

func (inboxEntryResolver) WorkOrder(ctx context.Context, entry *ent.InboxEntry) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, entry.OrderID)
}

func (inboxEntryResolver) Card(ctx context.Context, entry *ent.InboxEntry) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, entry.CardID)
}

func (inboxEntryResolver) Run(ctx context.Context, entry *ent.InboxEntry) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, entry.RunID)
}

func (inboxEntryResolver) Decision(ctx context.Context, entry *ent.InboxEntry) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, entry.DecisionID)
}
