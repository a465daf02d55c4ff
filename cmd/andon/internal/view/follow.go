package view

import (
	"context"
	"errors"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
)

// Follow passes an order's events after a cursor to see, and returns once the order has ended.
// Its end may overtake other events, but see is always told how each decision was settled.
func Follow(ctx context.Context, api *client.Client, id string, options client.WatchOptions, see func(client.FeedEvent)) error {
	settled := map[string]bool{}
	err := watchUntilEnded(ctx, api, id, options, func(event client.FeedEvent) {
		if event.Decision != nil && event.Change == client.FeedChangeSettled {
			settled[event.Decision.ID] = true
		}
		see(event)
	})
	if err != nil {
		return err
	}
	for decision, err := range api.Decisions(ctx, client.DecisionFilter{WorkOrderID: id}) {
		if err != nil {
			return err
		}
		if !settled[decision.ID] {
			see(client.FeedEvent{Feed: client.FeedDecisions, Change: client.FeedChangeSettled, Decision: &decision})
		}
	}
	return nil
}

func watchUntilEnded(ctx context.Context, api *client.Client, id string, options client.WatchOptions, see func(client.FeedEvent)) error {
	// An order that was placed before under the same key may have ended before the cursor.
	if order, err := api.WorkOrder(ctx, id); err != nil || order.EndedAt != nil {
		return err
	}
	for event, err := range api.Watch(ctx, options) {
		if err != nil {
			return err
		}
		order := OrderOf(event)
		if order == nil || order.ID != id {
			continue
		}
		see(event)
		if HasEnded(*order) {
			return nil
		}
	}
	return errors.New("the feeds ended before the order did")
}

// HasEnded reports whether an order was completed or cancelled.
func HasEnded(order client.WorkOrderRef) bool {
	return order.Status == client.WorkOrderStatusCompleted || order.Status == client.WorkOrderStatusCancelled
}

// OrderOf returns the order that an event is about, or nil.
func OrderOf(event client.FeedEvent) *client.WorkOrderRef {
	switch {
	case event.Card != nil:
		return &event.Card.WorkOrder
	case event.Decision != nil:
		return &event.Decision.WorkOrder
	case event.Alert != nil:
		return event.Alert.WorkOrder
	case event.Entry != nil:
		return event.Entry.WorkOrder
	case event.Run != nil && event.Run.Card != nil:
		return &event.Run.Card.WorkOrder
	default:
		return nil
	}
}

// replanPollInterval paces the wait for a planner, whose progress no feed reports.
const replanPollInterval = 200 * time.Millisecond

// AwaitReplan waits until the planner has answered an order's latest replan, and returns it.
func AwaitReplan(ctx context.Context, api *client.Client, order client.WorkOrder) (client.Replan, error) {
	for {
		if len(order.Replans) == 0 {
			return client.Replan{}, errors.New("the order has no replan")
		}
		if latest := order.Replans[len(order.Replans)-1]; latest.Status != client.ReplanStatusRunning {
			return latest, nil
		}
		err := domain.Sleep(ctx, replanPollInterval)
		if err != nil {
			return client.Replan{}, err
		}
		if order, err = api.WorkOrder(ctx, order.ID); err != nil {
			return client.Replan{}, err
		}
	}
}
