package erase

import (
	"context"
	"errors"
	"fmt"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

// Tend finishes the erasures that were interrupted, erases what has outlived the retention period, and goes on
// scrubbing. It finds them through indexes that hold nothing else, and replicas may all run it at once.
func (s *Service) Tend(ctx context.Context) error {
	ctx = access.AsSystem(ctx)
	return errors.Join(s.finishInterrupted(ctx), s.eraseExpired(ctx), s.Store.ScrubSome(ctx))
}

func (s *Service) finishInterrupted(ctx context.Context) error {
	orders, ordersErr := s.Store.Read.WorkOrder.Query().Where(workorder.Erasing(true)).All(ctx)
	runs, runsErr := s.Store.Read.Run.Query().Where(entrun.Erasing(true), withoutOrder).All(ctx)
	return errors.Join(
		store.Sweep(orders, ordersErr, func(order *ent.WorkOrder) error { return s.finishOrder(ctx, order) }),
		store.Sweep(runs, runsErr, func(run *ent.Run) error { return s.finishRun(ctx, run) }),
	)
}

// withoutOrder is in the words of the index of runs that retention has yet to erase.
func withoutOrder(runs *sql.Selector) { runs.Where(sql.ExprP("length(order_id) = 0")) }

func (s *Service) eraseExpired(ctx context.Context) error {
	if s.Retention == 0 {
		return nil
	}
	expired := sql.AndPredicates(sql.FieldNotNull("ended_at"), sql.FieldIsNull("erased_at"), sql.FieldLTE("ended_at", s.Store.Now().Add(-s.Retention)))
	return errors.Join(
		s.eraseEach(ctx, "orders", s.eraseExpiredOrder, func(skip int) ([]string, error) {
			return s.Store.Read.WorkOrder.Query().Where(expired).Order(ent.Asc("ended_at", "id")).Offset(skip).Limit(store.SweepBatch).IDs(ctx)
		}),
		s.eraseEach(ctx, "runs", func(ctx context.Context, id string) error { return s.eraseRun(ctx, id, "") }, func(skip int) ([]string, error) {
			return s.Store.Read.Run.Query().Where(expired, withoutOrder).Order(ent.Asc("ended_at", "id")).Offset(skip).Limit(store.SweepBatch).IDs(ctx)
		}),
	)
}

// eraseEach erases all that oldest lists, a batch at a time. What is refused stays at the head of that
// list, where it is skipped until the next time, so that it holds up nothing behind it.
func (s *Service) eraseEach(ctx context.Context, kind string, erase func(context.Context, string) error, oldest func(skip int) ([]string, error)) (err error) {
	erased, left := 0, 0
	for more := true; more && err == nil; {
		var ids []string
		ids, err = oldest(left)
		err = store.Sweep(ids, err, func(id string) error {
			switch err := erase(ctx, id); {
			case err == nil:
				erased++
			case fault.As(err) != nil:
				left++
			default:
				return fmt.Errorf("erase %s: %w", id, err)
			}
			return nil
		})
		more = len(ids) == store.SweepBatch
	}
	if erased > 0 {
		s.Logger.InfoContext(ctx, "erased the texts of "+kind+" past the retention period", "erased", erased, "stillNeeded", left)
	}
	return err
}

// eraseExpiredOrder leaves the orders that continue it to their own age.
func (s *Service) eraseExpiredOrder(ctx context.Context, id string) error {
	var order *ent.WorkOrder
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if order, err = lockErasableOrder(ctx, tx, id); err == nil {
			markOrder(tx, order, "")
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.finishOrder(ctx, order)
}
