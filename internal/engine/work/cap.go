package work

import (
	"context"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/factorytotal"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/store"
)

// ReviewCap begins, changes or ends the hold that a factory's budget calls for. Its cards catch up afterwards.
func (s *Service) ReviewCap(ctx context.Context, name string) error {
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		row, err := factory.Lock(ctx, tx, name)
		if err != nil {
			return err
		}
		current, err := s.Factories.Resolve(ctx, tx.Client, row)
		if err != nil {
			return err
		}
		wasHeld := row.CapHold != nil
		if err := keepCapHold(ctx, tx, current); err != nil {
			return err
		}
		if wasHeld != (row.CapHold != nil) {
			LeaveBehind(tx, row)
			CatchUp(tx, name)
		}
		return nil
	})
}

// sweepCaps ends the holds whose period has turned, and begins any that the request which reached a cap did not.
func (s *Service) sweepCaps(ctx context.Context) error {
	due, err := s.Store.Read.FactoryTotal.Query().Where(factorytotal.ReviewAtLTE(s.Store.Now())).Limit(store.SweepBatch).IDs(ctx)
	return store.Sweep(due, err, func(id string) error {
		name, err := s.Store.Read.Factory.Query().Where(entfactory.ID(id)).Select(entfactory.FieldName).String(ctx)
		if err != nil {
			return err
		}
		return s.ReviewCap(ctx, name)
	})
}

// FollowBudget has a locked factory's total and hold follow a new version. Call it before [Service.FactoryChanged].
// A new factory has no definition before.
func FollowBudget(ctx context.Context, tx *store.Tx, change factory.Change) error {
	before := change.Before.Definition
	switch had, has := before != nil && before.Budget.IsSet(), change.After.Definition.Budget.IsSet(); {
	case !had && !has:
		return nil
	case !had:
		if err := budget.Recount(ctx, tx, change.After); err != nil {
			return err
		}
	}
	return keepCapHold(ctx, tx, change.After)
}

// keepCapHold gives a locked factory a hold, with one inbox entry, for as long as any of its caps is reached.
func keepCapHold(ctx context.Context, tx *store.Tx, current *factory.Current) error {
	total, err := budget.LockFactoryTotal(ctx, tx, current)
	if err != nil {
		return err
	}
	total.Spending = new(total.Spending.AsOf(tx.Now))
	held, due := current.CapHold, budget.HoldFor(current.Definition.Budget, *total.Spending, tx.Now)
	current.CapHold, total.ReviewAt = due, nil
	if due == nil {
		if held != nil {
			tx.Record(current.ID, "cap.lifted", store.Data{"holdId": held.ID})
			inbox.Close(tx, held.ID)
		}
		return nil
	}
	if due.ID = domain.HoldID.New(); held != nil {
		due.ID, due.Since = held.ID, held.Since
	}
	if held == nil || held.Summary() != due.Summary() {
		tx.Record(current.ID, "cap.reached", store.Data{"holdId": due.ID, "key": due.Key, "until": due.Until})
	}
	total.ReviewAt = new(due.Until)
	inbox.Open(tx, &ent.InboxEntry{Factory: current.Name, Kind: domain.InboxCapReached, SubjectID: due.ID, Summary: due.Summary()})
	return nil
}

// SetAside ends a card's running run, which needs a model that may not be called for now. Its card
// goes back to its queue, to wait there like the others, and has the run given back.
func (s *Service) SetAside(ctx context.Context, tx *store.Tx, run *ent.Run, why string) error {
	return s.changeCardOf(ctx, tx, run, func(ctx context.Context, piece *Piece, card *ent.Card) error {
		piece.supersede(card, domain.AwaitResume, why)
		return piece.Order.refund(ctx, []string{run.ID})
	})
}
