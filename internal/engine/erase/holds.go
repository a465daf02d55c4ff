package erase

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	"github.com/andon/andon/ent/event"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/inboxentry"
	entpiece "github.com/andon/andon/ent/piece"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// blankHolds removes the failure that is quoted by each hold which excused a card of the order, and by its alert and
// its inbox entry. Nothing says which card's failure that was, but the failures of one hold are alike.
func (s *Service) blankHolds(ctx context.Context, order *ent.WorkOrder) error {
	ids, err := holdsOf(ctx, s.Store.Read, order)
	if len(ids) == 0 {
		return err
	}
	scope := store.Scope{Factory: order.Factory}
	err = s.change(ctx, scope, func(ctx context.Context, tx *store.Tx) error {
		factory, err := store.One(ctx, tx, tx.Factory.Query().Where(entfactory.Name(order.Factory)))
		if err != nil {
			return err
		}
		for _, id := range ids {
			if hold := factory.Holds.Open(id); hold != nil {
				hold.Failure.Message = domain.Erased
				inbox.Open(tx, &ent.InboxEntry{Factory: factory.Name, Kind: domain.InboxHeldQueue, SubjectID: id, Summary: hold.Summary()})
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	settled := inboxentry.And(inboxentry.OrderID(""), inboxentry.RunID(""), inboxentry.SubjectIDIn(ids...), inboxentry.SettledAtNotNil())
	return s.blank(ctx, scope, rows(alerts, entalert.SubjectIDIn(ids...)), rows(entries, settled))
}

// holdsOf reads the pieces' chains, since no row remembers a hold that has ended.
func holdsOf(ctx context.Context, db *ent.Client, order *ent.WorkOrder) (ids []string, _ error) {
	excuses, err := db.Event.Query().Where(among(event.FieldSubject, entpiece.Table, entpiece.OrderID(order.ID)), event.Type("card.excused")).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, excuse := range excuses {
		data, err := evidence.DataOf(string(excuse.Jws))
		if err != nil {
			return nil, err
		}
		ids = append(ids, data.Text("holdId"))
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), nil
}
