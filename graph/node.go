package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
)

func (r queryResolver) Node(ctx context.Context, id string) (ent.Row, error) {
	l := loadersOf(ctx)
	switch domain.KindOfID(id) {
	case domain.OrderID:
		return asNode(visible(ctx, &l.orders, id))
	case domain.ItemID:
		return asNode(visible(ctx, &l.items, id))
	case domain.CardID:
		return asNode(visible(ctx, &l.cards, id))
	case domain.RunID:
		return asNode(visible(ctx, &l.runs, id))
	case domain.DecisionID:
		return asNode(visible(ctx, &l.decisions, id))
	case domain.AlertID:
		return asNode(visible(ctx, &l.alerts, id))
	case domain.InboxEntryID:
		return asNode(visible(ctx, &l.entries, id))
	case domain.ReplanID:
		return asNode(visible(ctx, &l.replans, id))
	case domain.AttemptID:
		return asNode(visible(ctx, &l.attempts, id))
	case domain.PermitID:
		return asNode(visible(ctx, &l.permits, id))
	case domain.GrantID:
		return asNode(visible(ctx, &l.grants, id))
	case domain.FactoryID:
		row, err := r.Store.Read.Factory.Get(ctx, id)
		if err != nil {
			return nil, ent.MaskNotFound(err)
		}
		return asNode(r.Factory(ctx, row.Name))
	case domain.TokenID:
		row, err := r.Store.Read.Token.Get(ctx, id)
		if err != nil || !access.From(ctx).Manages(row) {
			return nil, ent.MaskNotFound(err)
		}
		return row, nil
	case domain.UserID:
		row, err := r.Store.Read.User.Get(ctx, id)
		if err != nil || !access.From(ctx).Oversees(row) {
			return nil, ent.MaskNotFound(err)
		}
		return row, nil
	default:
		return nil, nil
	}
}

// row is a pointer to an entity.
type row interface {
	comparable
	ent.Row
}

// visible loads an object that the caller named. What it may not see is as if it were not there.
func visible[R row](ctx context.Context, table *batch[R], key string) (none R, err error) {
	found, err := table.load(ctx, key)
	if found == none || err != nil {
		return none, err
	}
	caller := access.From(ctx)
	if !caller.Reaches(factoryOf(found)) || (caller.RunID != "" && caller.RunID != found.RowID()) {
		return none, nil
	}
	return found, nil
}

// asNode keeps a nil pointer from becoming an interface that is not nil.
func asNode[R row](found R, err error) (ent.Row, error) {
	var none R
	if found == none {
		return nil, err
	}
	return found, err
}

// factoryOf names the factory that an object belongs to, or "" if it belongs to none.
func factoryOf(row ent.Row) string {
	if owned, ok := row.(interface{ FactoryName() string }); ok {
		return owned.FactoryName()
	}
	return ""
}
