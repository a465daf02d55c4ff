package graph

import (
	"context"

	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/search"
)

func (r queryResolver) Permits(ctx context.Context, given *model.PermitFilter, first *int, after *string, last *int, before *string) (*model.PermitConnection, error) {
	f := orZero(given)
	// The first clause that has an index decides which is read, so the rarest come first.
	where := reachable(ctx, factoryColumn, f.Factory).keyBy(search.PermitsOfOrder, f.WorkOrderID)
	switch orZero(f.Outcome) {
	case domain.ReceiptUnknown:
		where = where.and(entpermit.Unresolved(true))
		where.led = true
	case domain.ReceiptFailed:
		where = where.and(entpermit.OutcomeEQ(domain.ReceiptFailed)).along(entpermit.FieldOutcome)
	case domain.ReceiptSucceeded:
		where = where.and(entpermit.OutcomeEQ(domain.ReceiptSucceeded))
	}
	where = where.alongValue(entpermit.FieldAction, f.Action)
	if len(f.Effect) == 1 {
		where = where.along(entpermit.FieldEffect)
	}
	where = where.alongFactory().along(idColumn)
	where = oneOf(where, entpermit.FieldEffect, f.Effect).between(f.Since, f.Until)
	where.inTime = true // Even where no timeline is read: by ID, a database might walk every permit.
	return page(ctx, r.limits, r.Store.Read.Permit.Query(), where, window{domain.PermitID, first, after, last, before})
}
