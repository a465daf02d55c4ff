package erase

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/inboxentry"
	entitem "github.com/andon/andon/ent/item"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// checkOrder refuses a locked order whose texts somebody still needs.
func checkOrder(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) error {
	if order.Status.Live() {
		return fault.New(fault.Conflict, "%s is %s, and only finished work can be erased; wait for it, or cancel it", order.ID, order.Status)
	}
	if err := checkAtRest(ctx, tx, entrun.OrderID(order.ID), inboxentry.OrderID(order.ID)); err != nil {
		return err
	}
	return checkNotBuiltOn(ctx, tx, order)
}

// checkRun is checkOrder for a run that has no order.
func checkRun(ctx context.Context, tx *store.Tx, run *ent.Run) error {
	if run.Status.Live() {
		return fault.New(fault.Conflict, "%s is %s, and only finished work can be erased; wait for it, or revoke it", run.ID, run.Status)
	}
	return checkAtRest(ctx, tx, entrun.ID(run.ID), entriesOfRun(run.ID))
}

func entriesOfRun(id string) predicate.InboxEntry {
	return inboxentry.And(inboxentry.OrderID(""), inboxentry.RunID(id))
}

func checkAtRest(ctx context.Context, tx *store.Tx, runs predicate.Run, entries predicate.InboxEntry) error {
	// A supervisor's run can outlast its order.
	if live, err := tx.Run.Query().Where(runs, entrun.EndedAtIsNil()).IDs(ctx); err != nil {
		return err
	} else if len(live) > 0 {
		return fault.New(fault.Conflict, "%s has not ended yet; try again when it has", slices.Min(live))
	}

	inDoubt := entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true))
	if permits, err := tx.Permit.Query().Where(among(entpermit.FieldRunID, entrun.Table, runs), inDoubt).Select(entpermit.FieldRunID).All(ctx); err != nil {
		return err
	} else if len(permits) > 0 {
		return fault.New(fault.UnresolvedDispatch,
			"%s has an action whose outcome is not known (%s), and finding out takes its arguments; send its receipt, or reconcile it, first", permits[0].RunID, permits[0].ID)
	}

	if waiting, err := tx.InboxEntry.Query().Where(entries, inboxentry.SettledAtIsNil()).IDs(ctx); err != nil {
		return err
	} else if len(waiting) > 0 {
		return fault.New(fault.Conflict, "some of the work waits for a person in the inbox (%s); settle that first", slices.Min(waiting))
	}
	return checkNoGrantStands(ctx, tx, runs)
}

// checkNotBuiltOn refuses an order whose titles and artifacts the workers of a live one are given.
func checkNotBuiltOn(ctx context.Context, tx *store.Tx, order *ent.WorkOrder) error {
	live := workorder.And(workorder.Factory(order.Factory), workorder.StatusIn(domain.OrderOpen, domain.OrderPaused))
	builders, err := tx.Item.Query().Where(among(entitem.FieldOrderID, workorder.Table, live), entitem.BuildsOnNotNil()).
		Select(entitem.FieldOrderID, entitem.FieldBuildsOn).All(ctx)
	if len(builders) == 0 {
		return err
	}
	own, err := tx.Item.Query().Where(entitem.OrderID(order.ID)).IDs(ctx)
	slices.Sort(own)
	for _, builder := range builders {
		for _, id := range builder.BuildsOn {
			if _, found := slices.BinarySearch(own, id); found {
				return fault.New(fault.Conflict, "%s builds on this order, and has not ended; wait for it, or cancel it", builder.OrderID)
			}
		}
	}
	return err
}
