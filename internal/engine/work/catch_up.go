package work

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
)

const (
	catchUpJob = "catch-up"
	// catchUpWithin is how long that job may take before it is presumed lost.
	catchUpWithin = 30 * time.Second
)

// LeaveBehind notes that a locked factory has stopped or started, and that its live work has yet to follow.
// The change holds at once all the same, since whatever starts anything reads the factory's row. So it costs
// the same however much work there is.
func LeaveBehind(tx *store.Tx, row *ent.Factory) {
	row.Switches++
	row.CatchUpAt = new(tx.Now.Add(catchUpWithin))
}

// CatchUp has a factory's work follow what left it behind, once the transaction has committed.
func CatchUp(tx *store.Tx, name string) { tx.Enqueue(store.Job{Name: catchUpJob, Subject: name}) }

// catchUp draws the consequences for each live order, in a transaction of its own.
func (s *Service) catchUp(ctx context.Context, name string) error {
	seen, err := s.Factories.Get(ctx, s.Store.Read, name)
	if err != nil || seen.CatchUpAt == nil {
		return err
	}
	ids, err := liveOrders(ctx, s.Store.Read, name)
	err = store.Sweep(ids, err, func(id string) error {
		return s.Change(ctx, store.Scope{Factory: name, Order: id}, func(ctx context.Context, o *Order) error { return o.LoadLivePieces(ctx) })
	})
	if err != nil {
		return err
	}
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		row, err := factory.Lock(ctx, tx, name)
		if err != nil || row.Switches != seen.Switches {
			return err // The later change has a job of its own.
		}
		row.CatchUpAt = nil
		for _, queue := range seen.Definition.Queues() {
			tx.Wake(queueKey(name, queue)) // A worker may have been refused a run that never followed.
		}
		return runs.FollowPause(ctx, tx, row)
	})
}

// sweepCatchUps enqueues again each job that is presumed lost, once across all replicas.
func (s *Service) sweepCatchUps(ctx context.Context) error {
	names, err := s.Store.Read.Factory.Query().Where(entfactory.CatchUpAtLTE(s.Store.Now())).Select(entfactory.FieldName).Strings(ctx)
	return store.Sweep(names, err, func(name string) error {
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			won, err := tx.Factory.Set(ctx, entfactory.FieldCatchUpAt, tx.Now.Add(catchUpWithin), entfactory.Name(name), entfactory.CatchUpAtLTE(tx.Now))
			if won > 0 {
				CatchUp(tx, name)
			}
			return err
		})
	})
}
