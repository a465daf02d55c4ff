package erase

import (
	"context"
	"errors"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

// Plan counts what would lose its texts.
type Plan struct {
	// Continuations are the other orders that go with the one that was named.
	Continuations                            []string
	Items, Runs, Attempts, Decisions, Grants int
	// HasOrigin is set if the order continues a card of one that has not been erased, and so keeps what this one began with.
	HasOrigin bool
	// OriginID is that order's, if the caller may see it.
	OriginID *string
}

// PlanOrder says what [Service.Order] would erase, or refuses as it would.
func (s *Service) PlanOrder(ctx context.Context, id string) (*Plan, error) {
	plan := &Plan{}
	return plan, s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		orders, err := lockErasableOrders(ctx, tx, id)
		if err != nil {
			return err
		}
		for _, order := range orders {
			if order.ID != id {
				plan.Continuations = append(plan.Continuations, order.ID)
			}
			items, itemsErr := tx.Item.Query().Where(entitem.OrderID(order.ID)).Count(ctx)
			decisions, decisionsErr := tx.Decision.Query().Where(entdecision.OrderID(order.ID)).Count(ctx)
			if err := errors.Join(itemsErr, decisionsErr, plan.addRuns(ctx, tx.Client, entrun.OrderID(order.ID))); err != nil {
				return err
			}
			plan.Items, plan.Decisions = plan.Items+items, plan.Decisions+decisions
		}
		return plan.findOrigin(ctx, tx.Client, id)
	})
}

// PlanRun says what [Service.Run] would erase, or refuses as it would.
func (s *Service) PlanRun(ctx context.Context, id string) (*Plan, error) {
	plan := &Plan{}
	return plan, s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		if _, err := lockErasableRun(ctx, tx, id); err != nil {
			return err
		}
		return plan.addRuns(ctx, tx.Client, entrun.ID(id))
	})
}

func (p *Plan) addRuns(ctx context.Context, db *ent.Client, which predicate.Run) error {
	runs, runsErr := db.Run.Query().Where(which).Count(ctx)
	attempts, attemptsErr := db.Attempt.Query().Where(among(entattempt.FieldRunID, entrun.Table, which)).Count(ctx)
	grants, grantsErr := grantsFrom(ctx, db, which)
	p.Runs, p.Attempts, p.Grants = p.Runs+runs, p.Attempts+attempts, p.Grants+len(grants)
	return errors.Join(runsErr, attemptsErr, grantsErr)
}

// findOrigin follows the one item that an order behind a door is given. Its lineage ends with the piece that it came from.
func (p *Plan) findOrigin(ctx context.Context, db *ent.Client, orderID string) error {
	given, err := db.Item.Query().Where(entitem.OrderID(orderID), entitem.ReplanID(""), entitem.LineageNotNil()).Select(entitem.FieldLineage).First(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	from, err := db.Card.Query().Where(entcard.PieceIDIn(given.Lineage...), entcard.ContinuedAsID(orderID)).
		Select(entcard.FieldFactory, entcard.FieldOrderID).First(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	p.HasOrigin, err = db.WorkOrder.Query().Where(workorder.ID(from.OrderID), workorder.ErasedAtIsNil()).Exist(ctx)
	if p.HasOrigin && access.From(ctx).Reaches(from.Factory) {
		p.OriginID = &from.OrderID
	}
	return err
}
