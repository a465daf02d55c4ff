package work

import (
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// carryOut has the cards follow a plan, counts those that then wait, and tells of what changed.
func (s *Service) carryOut(ctx context.Context, h *holdPlan) error {
	tx, before := h.tx, h.current.Holds
	h.current.Holds = h.stored()
	factories, err := s.withNeighbours(ctx, tx, h.current)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(h.touched)) {
		if err := tx.Release(ctx); err != nil {
			return err
		}
		row, err := store.Get(ctx, tx, id, tx.WorkOrder.Get)
		if err != nil {
			return err
		}
		if err := s.followHolds(ctx, NewOrder(tx, row, factories), h); err != nil {
			return err
		}
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	if err := h.tally(ctx); err != nil {
		return err
	}
	row, err := store.Get(ctx, tx, h.current.ID, tx.Factory.Get)
	if err != nil {
		return err
	}
	row.Holds, h.current.Holds = h.stored(), h.stored()
	if err := h.keepOrderClocks(ctx, before, factories); err != nil {
		return err
	}
	return h.announce(ctx, before)
}

func (s *Service) followHolds(ctx context.Context, o *Order, h *holdPlan) error {
	o.Whole = true
	if err := o.LoadPieces(ctx, h.touched[o.ID]...); err != nil {
		return err
	}
	for _, piece := range o.pieces {
		for _, card := range piece.Live() {
			if holdID, caught := h.caught[card.ID]; caught {
				if err := s.catch(ctx, piece, card, holdID); err != nil {
					return err
				}
			}
			if run := piece.Run(card); run != nil && slices.Contains(h.acquitted, run.Queue) {
				card.HoldsCaughtIn, card.ProbesFailed = 0, 0
			}
		}
	}
	return s.drawConsequences(ctx, o)
}

// keepOrderClocks stops or starts the time budget of each order that has begun or ceased to wait for a hold.
func (h *holdPlan) keepOrderClocks(ctx context.Context, before domain.Holds, factories Factories) error {
	for _, hold := range slices.Concat(before, h.holds) {
		for _, id := range hold.OrderIDs {
			if before.Delay(id) == h.holds.Delay(id) {
				continue
			}
			row, err := store.Get(ctx, h.tx, id, h.tx.WorkOrder.Get)
			if err != nil {
				return err
			}
			if row.HeldSince == nil && before.Open(hold.ID) == nil {
				// It gets back the time that passed before the cause was known.
				row.HeldSince = new(later(row.CreatedAt.Add(row.HeldFor), &hold.Since))
			}
			order := NewOrder(h.tx, row, factories)
			order.Whole = true
			order.keepClock()
		}
	}
	return nil
}

// announce keeps one alert and one inbox entry for each open hold, and signs what happened.
func (h *holdPlan) announce(ctx context.Context, before domain.Holds) error {
	tx, name := h.tx, h.current.Name
	for _, hold := range before {
		why, ended := h.endings[hold.ID]
		if !ended {
			continue
		}
		h.record(&hold, "queue.resumed", store.Data{"reason": string(why)})
		inbox.Close(tx, hold.ID)
		alert, err := store.One(ctx, tx, tx.Alert.Query().Where(entalert.SubjectID(hold.ID), entalert.ResolvedAtIsNil()))
		if err != nil {
			return err
		}
		alert.ResolvedAt = new(tx.Now)
		feed.Publish(tx, domain.TopicAlerts, domain.Settled, name, alert.ID)
	}
	return h.eachOpen(ctx, func(_ context.Context, hold *domain.Hold) error {
		earlier := before.Open(hold.ID)
		if earlier == nil {
			alert := &ent.Alert{ID: domain.AlertID.New(), Factory: name, Kind: domain.AlertQueueHeld, SubjectID: hold.ID, Message: hold.Summary(), CreatedAt: tx.Now}
			tx.Add(alert)
			feed.Publish(tx, domain.TopicAlerts, domain.Opened, name, alert.ID)
			h.record(hold, "queue.held", store.Data{
				"kind": hold.Kind, "alertId": alert.ID, "failureCode": hold.Failure.Code, "messageDigest": evidence.Digest(hold.Failure.Message),
			})
			tx.Wake(queueKey(name, hold.Queue)) // A worker that is waiting may be all that it needs.
		}
		if hold.ProbeID != "" && (earlier == nil || earlier.ProbeID != hold.ProbeID) {
			h.record(hold, "queue.probed", store.Data{"runId": hold.ProbeID})
		}
		inbox.Open(tx, &ent.InboxEntry{Factory: name, Kind: domain.InboxHeldQueue, SubjectID: hold.ID, Summary: hold.Summary()})
		return nil
	})
}

func (h *holdPlan) record(hold *domain.Hold, fact string, data store.Data) {
	data["holdId"], data["queue"] = hold.ID, hold.Queue
	h.tx.Record(h.current.ID, fact, data)
}
