package feed

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// actionApproved is the one event with no fact of its name. It is the recovery that approves an action.
const actionApproved = "action.approved"

// changes has the facts that are events, and what each means for its subject.
var changes = map[string]domain.Change{
	"order.created":   domain.Opened,
	"order.paused":    domain.Updated,
	"order.resumed":   domain.Updated,
	"order.budgeted":  domain.Updated,
	"replan.started":  domain.Updated,
	"replan.ended":    domain.Updated,
	"items.accepted":  domain.Updated,
	"items.rejected":  domain.Updated,
	"order.completed": domain.Settled,
	"order.cancelled": domain.Settled,

	"run.started":         domain.Opened,
	"run.claimed":         domain.Updated,
	"run.requeued":        domain.Updated,
	"turn.completed":      domain.Updated,
	"run.stopped":         domain.Updated, // unless the stop ends the run
	"run.recovered":       domain.Updated,
	"request.withdrawn":   domain.Updated,
	"approval.given":      domain.Updated,
	actionApproved:        domain.Updated,
	"receipt.recorded":    domain.Updated,
	"dispatch.reconciled": domain.Updated,
	"run.completed":       domain.Settled,

	"definition.applied": domain.Updated,
	"memory.set":         domain.Updated,
	"factory.paused":     domain.Updated,
	"factory.resumed":    domain.Updated,
	"all.paused":         domain.Updated,
	"all.resumed":        domain.Updated,
	"cap.reached":        domain.Updated,
	"cap.lifted":         domain.Updated,
	"queue.held":         domain.Updated,
	"queue.resumed":      domain.Updated,
}

// EventTypes lists what can happen to an order, a run or a factory.
func EventTypes() []string { return slices.Sorted(maps.Keys(changes)) }

// Event is a fact about an order, a run or a factory that others can follow. It holds no text of a user's.
type Event struct {
	store.Fact
	Topic   domain.Topic
	Factory string
}

// Announce returns the hook [store.Hooks.Announce], which publishes the facts that are events and passes each to tell.
// Since they are drawn from what is signed, no operation can record one and forget to publish it.
func Announce(tell func(*store.Tx, Event)) func(context.Context, *store.Tx, []store.Fact) error {
	return func(ctx context.Context, tx *store.Tx, facts []store.Fact) error {
		for _, fact := range facts {
			if _, isEvent := changes[fact.Type]; !isEvent {
				continue
			}
			entry, err := entryOf(ctx, tx, fact)
			if err != nil {
				return err
			}
			fact.Type = entry.Event
			tell(tx, Event{Fact: fact, Topic: entry.Topic, Factory: entry.Factory})
			wanted, err := isWanted(ctx, tx, entry)
			if err != nil {
				return err
			}
			if wanted {
				publish(tx, entry)
			}
		}
		return nil
	}
}

func entryOf(ctx context.Context, tx *store.Tx, fact store.Fact) (*ent.FeedEntry, error) {
	subject, err := tx.Subject(ctx, fact.Subject)
	if err != nil {
		return nil, err
	}
	entry := &ent.FeedEntry{Change: changes[fact.Type], Event: fact.Type, ObjectID: fact.Subject, ReceiptID: fact.ReceiptID}
	switch subject := subject.(type) {
	case *ent.WorkOrder:
		entry.Topic, entry.Factory = domain.TopicOrders, subject.Factory
	case *ent.Run:
		entry.Topic, entry.Factory = domain.TopicRuns, subject.Factory
	case *ent.Factory:
		entry.Topic, entry.Factory = domain.TopicFactories, subject.Name
	default:
		return nil, fmt.Errorf("%s of %s belongs in no feed", fact.Type, fact.Subject)
	}
	switch status, _ := fact.Data["status"].(domain.RunStatus); {
	case fact.Type == "run.stopped" && !status.Live():
		entry.Change = domain.Settled
	case fact.Type == "run.recovered" && fact.Data["recovery"] == domain.RecoverApprove:
		entry.Event = actionApproved
	}
	return entry, nil
}

// isWanted leaves out a receipt while nobody follows its factory's runs, since there is one for every action.
// The factory's row came with the run's lock, so this costs no statement.
func isWanted(ctx context.Context, tx *store.Tx, entry *ent.FeedEntry) (_ bool, err error) {
	if entry.ReceiptID == "" {
		return true, nil
	}
	var row *ent.Factory
	loaded := store.Loaded[*ent.Factory](tx)
	if i := slices.IndexFunc(loaded, func(f *ent.Factory) bool { return f.Name == entry.Factory }); i >= 0 {
		row = loaded[i]
	} else if row, err = tx.Factory.Query().Where(entfactory.Name(entry.Factory)).Only(ctx); err != nil {
		return false, err
	}
	return row.FollowedUntil != nil && row.FollowedUntil.After(tx.Now), nil
}
