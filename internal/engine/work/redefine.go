package work

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// namedInRefusal is how many cards a refused version names for each station.
const namedInRefusal = 10

// FactoryChanged has every live order follow a new version, note or pause. Its error refuses the change.
func (s *Service) FactoryChanged(ctx context.Context, tx *store.Tx, change factory.Change) error {
	if err := refuseStranding(ctx, tx, change); err != nil {
		return err
	}
	if err := runs.FollowPause(ctx, tx, change.After.Factory); err != nil {
		return err
	}
	factories, err := s.withNeighbours(ctx, tx, change.After)
	if err != nil {
		return err
	}
	ids, err := liveOrders(ctx, tx.Client, change.After.Name)
	if err != nil {
		return err
	}
	for _, id := range ids {
		row, err := store.One(ctx, tx, tx.WorkOrder.Query().Where(workorder.ID(id)))
		if err != nil {
			return err
		}
		if err := s.followChange(ctx, NewOrder(tx, row, factories), change); err != nil {
			return err
		}
		if err := tx.Release(ctx); err != nil {
			return err
		}
	}
	return nil
}

func liveOrders(ctx context.Context, client *ent.Client, factory string) ([]string, error) {
	return client.WorkOrder.Query().Where(workorder.Factory(factory), workorder.StatusIn(domain.OrderOpen, domain.OrderPaused)).
		Order(ent.Asc(workorder.FieldID)).IDs(ctx)
}

func (s *Service) followChange(ctx context.Context, o *Order, change factory.Change) error {
	o.Whole = true
	if err := o.LoadLivePieces(ctx); err != nil {
		return err
	}
	for _, piece := range o.pieces {
		for _, card := range piece.Live() {
			if run := piece.Run(card); run != nil {
				piece.follow(card, run, change)
			}
		}
	}
	return s.drawConsequences(ctx, o)
}

func (p *Piece) follow(card *ent.Card, run *ent.Run, change factory.Change) {
	before, after := change.Before.Definition.Station(placeOf(card)), p.Station(card)
	if what := changedUnderRun(change, before, after); what != "" {
		p.supersede(card, domain.AwaitRestart, "Its station's "+what+" changed while it ran.")
	}
	if run.Status == domain.RunQueued {
		if !slices.Equal(before.Crew, after.Crew) {
			run.Served, run.Route, run.Artifacts = nil, "", nil
		}
		p.requeue(card, run)
	}
}

// requeue moves a queued run to the queue whose turn it now is, if that is another.
func (p *Piece) requeue(card *ent.Card, run *ent.Run) {
	if run.Queue != p.nextQueue(card, run) {
		p.enqueue(card, run, later(p.Order.Tx.Now, &run.AvailableAt))
	}
}

// changedUnderRun names the change that a worker already at the station cannot have seen, if any.
func changedUnderRun(change factory.Change, before, after *definition.Station) string {
	switch {
	case slices.Contains(after.Memory, change.Note) || !slices.Equal(before.Memory, after.Memory):
		return "memory"
	case before.Policy != after.Policy ||
		change.Before.Definition.Policies[before.Policy].Digest() != change.After.Definition.Policies[after.Policy].Digest():
		return "policy"
	case !slices.Equal(before.Crew, after.Crew):
		return "roster"
	}
	return ""
}

// refuseStranding refuses a version that takes a station away from under live cards or unstarted items.
func refuseStranding(ctx context.Context, tx *store.Tx, change factory.Change) error {
	var stranded []string
	for _, workflow := range change.Before.Definition.Workflows {
		for _, before := range workflow.Stations {
			what := "removes"
			if after := change.After.Definition.Station(before.Route()); after != nil {
				if (before.Wait == nil) == (after.Wait == nil) && (before.Call == nil) == (after.Call == nil) {
					continue
				}
				what = "changes the kind of"
			}
			names, err := occupants(ctx, tx, change.After.Name, before.Route())
			if err != nil {
				return err
			}
			if len(names) > 0 {
				stranded = append(stranded, fmt.Sprintf("%s %s, which holds %s", what, before.Route(), strings.Join(names, ", ")))
			}
		}
	}
	if len(stranded) == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "this version %s; let that work finish, or move or drop it, first", strings.Join(stranded, "; and "))
}

func occupants(ctx context.Context, tx *store.Tx, factory string, station definition.Route) ([]string, error) {
	cards, err := tx.Card.Query().Where(
		entcard.Factory(factory), entcard.StatusNotIn(domain.CardDone, domain.CardDropped),
		entcard.Workflow(station.Workflow), entcard.Station(station.Station),
	).Order(ent.Asc(entcard.FieldID)).Limit(namedInRefusal + 1).All(ctx)
	if err != nil {
		return nil, err
	}
	items, err := tx.Item.Query().Where(
		entitem.Factory(factory), entitem.StatusIn(domain.ItemWaiting, domain.ItemProposed), entitem.Intake(station.String()),
	).Order(ent.Asc(entitem.FieldID)).Limit(namedInRefusal + 1).All(ctx)
	names := slices.Concat(
		pluck(cards, func(card *ent.Card) string { return fmt.Sprintf("%s (%.60q)", card.ID, card.Title) }),
		pluck(items, func(item *ent.Item) string { return fmt.Sprintf("the unstarted item %q of %s", item.Key, item.OrderID) }),
	)
	if len(names) > namedInRefusal {
		names = append(names[:namedInRefusal], "and more")
	}
	return names, err
}
