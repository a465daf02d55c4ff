// Package erase removes the texts of finished work, and keeps its rows, figures and signed events.
//
// Work is a whole order, or a run that has no order. An order's texts are copied among its items, cards, runs
// and decisions, so no part of one can be erased alone. An erasure goes this way:
//
//  1. One transaction checks that the work is at rest (refuse.go), marks it as erased, and signs that.
//  2. Short transactions blank its rows (rows.go), as package columns says, and the copies that
//     standing grants (grants.go) and holds (holds.go) have. Each can be repeated, by any replica.
//  3. The store scrubs SQLite's files.
//
// [Service.Tend] finishes an erasure that was interrupted, and erases what has outlived the retention period.
package erase

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/erase/columns"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
)

// Service erases work.
type Service struct {
	Store *store.Store
	// Retention is how long work keeps its texts after it has ended. Zero is for ever.
	Retention time.Duration
	Logger    *slog.Logger
}

// Erasure says that some work was erased.
type Erasure struct {
	At time.Time
	// By is nil if the retention period did it.
	By       *string
	Finished bool
}

// OfOrder returns an order's erasure, or nil.
func OfOrder(order *ent.WorkOrder) *Erasure {
	return erasure(order.ErasedAt, order.ErasedBy, order.Erasing)
}

// OfRun returns a run's erasure, or nil.
func OfRun(run *ent.Run) *Erasure { return erasure(run.ErasedAt, run.ErasedBy, run.Erasing) }

func erasure(at *time.Time, by string, erasing bool) *Erasure {
	if at == nil {
		return nil
	}
	e := &Erasure{At: *at, Finished: !erasing}
	if by != "" {
		e.By = &by
	}
	return e
}

// Order erases an order, and the orders that carried on its cards behind doors. If any of them is refused, none is erased.
// Erasing again finishes whatever was left, and changes nothing else.
func (s *Service) Order(ctx context.Context, id string) error {
	ctx = allowance.Exempt(context.WithoutCancel(ctx))
	var orders []*ent.WorkOrder
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if orders, err = lockErasableOrders(ctx, tx, id); err != nil {
			return err
		}
		for _, order := range orders {
			markOrder(tx, order, access.From(ctx).Name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, order := range orders {
		if err := s.finishOrder(ctx, order); err != nil {
			return err
		}
	}
	return s.scrub(ctx)
}

// Run erases a run that has no order.
func (s *Service) Run(ctx context.Context, id string) error {
	ctx = allowance.Exempt(context.WithoutCancel(ctx))
	if err := s.eraseRun(ctx, id, access.From(ctx).Name); err != nil {
		return err
	}
	return s.scrub(ctx)
}

func (s *Service) eraseRun(ctx context.Context, id, by string) error {
	var run *ent.Run
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if run, err = lockErasableRun(ctx, tx, id); err == nil {
			markRun(tx, run, by)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.finishRun(ctx, run)
}

// scrub words its own failures, which unlike others come after something has changed.
func (s *Service) scrub(ctx context.Context) error {
	var cause string
	switch err := s.Store.Scrub(ctx); {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrLogInUse):
		cause = err.Error()
	default:
		s.Logger.ErrorContext(ctx, "cannot scrub the database's files", "error", err)
		cause = "the server's log has the cause"
	}
	return fault.New(fault.Unavailable, "the texts can no longer be read, but may still be in the database's files (%s); erase it again later", cause)
}

// lockErasableOrders returns an order and all that continue it. Those began with copies of its goal and its cards.
func lockErasableOrders(ctx context.Context, tx *store.Tx, id string) ([]*ent.WorkOrder, error) {
	var orders []*ent.WorkOrder
	for ids := []string{id}; len(ids) > 0; ids = ids[1:] {
		order, err := lockErasableOrder(ctx, tx, ids[0])
		switch refusal := fault.As(err); {
		case err == nil:
		case refusal == nil || ids[0] == id:
			return nil, err
		case refusal.Code == fault.NotFound:
			return nil, fault.New(fault.Forbidden, "a card of the order went on, with its texts, to a factory that this token does not reach; erase it with one that does")
		default:
			return nil, fault.New(refusal.Code, "a card of the order went on, with its texts, as another order: %s", refusal.Message)
		}
		continued, err := tx.Card.Query().Where(entcard.OrderID(order.ID), entcard.ContinuedAsIDNEQ("")).Select(entcard.FieldContinuedAsID).Strings(ctx)
		if err != nil {
			return nil, err
		}
		orders, ids = append(orders, order), append(ids, continued...)
	}
	return orders, nil
}

func lockErasableOrder(ctx context.Context, tx *store.Tx, id string) (*ent.WorkOrder, error) {
	located, err := tx.WorkOrder.Query().Where(workorder.ID(id)).Select(workorder.FieldFactory).Only(ctx)
	if err := access.Visible(ctx, "work order", id, located, err); err != nil {
		return nil, err
	}
	if err := tx.Lock(ctx, scopeOfOrder(located)); err != nil {
		return nil, err
	}
	order, err := store.Get(ctx, tx, id, tx.WorkOrder.Get)
	if err != nil || order.ErasedAt != nil {
		return order, err
	}
	return order, checkOrder(ctx, tx, order)
}

func lockErasableRun(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error) {
	located, err := tx.Run.Query().Where(entrun.ID(id)).Select(entrun.FieldFactory, entrun.FieldOrderID).Only(ctx)
	if err := access.Visible(ctx, "run", id, located, err); err != nil {
		return nil, err
	}
	if located.OrderID != "" {
		return nil, fault.New(fault.Conflict,
			"the run is part of an order, whose cards, decisions and other runs have copies of its texts; erase the whole order, %s", located.OrderID)
	}
	if err := tx.Lock(ctx, scopeOfRun(located)); err != nil {
		return nil, err
	}
	run, err := store.Get(ctx, tx, id, tx.Run.Get)
	if err != nil || run.ErasedAt != nil {
		return run, err
	}
	return run, checkRun(ctx, tx, run)
}

func scopeOfOrder(order *ent.WorkOrder) store.Scope {
	return store.Scope{Factory: order.Factory, Order: order.ID}
}

func scopeOfRun(run *ent.Run) store.Scope { return store.Scope{Factory: run.Factory, Piece: run.ID} }

// markOrder begins an order's erasure, unless that has begun. The name is empty for the retention period.
func markOrder(tx *store.Tx, order *ent.WorkOrder, by string) {
	if order.ErasedAt == nil {
		order.ErasedAt, order.ErasedBy, order.Erasing = new(tx.Now), by, true
		blankAndSign(tx, order, by)
	}
}

// markRun is markOrder for a run. From then on, nothing that comes late puts text back: see [columns.KeepBlank].
func markRun(tx *store.Tx, run *ent.Run, by string) {
	if run.ErasedAt == nil {
		run.ErasedAt, run.ErasedBy, run.Erasing = new(tx.Now), by, true
		blankAndSign(tx, run, by)
	}
}

func blankAndSign(tx *store.Tx, subject ent.Subject, by string) {
	columns.Blank(subject)
	cause := chain.ErasedByPerson
	if by == "" {
		cause = chain.ErasedByRetention
	}
	tx.Record(subject.RowID(), chain.ErasedEvent, store.Data{"cause": cause, "erasedBy": by})
}
