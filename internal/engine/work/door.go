package work

import (
	"context"
	"maps"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// departure is a card that left through a door. The other factory takes the work on as an
// order of its own, so that no order, lock or token's limit ever spans two factories.
type departure struct {
	piece *Piece
	card  *ent.Card
	door  definition.Route
}

func (p *Piece) depart(card *ent.Card, door definition.Route) {
	card.Status, card.StatusReason, card.Signals = domain.CardDone, "Handed to "+door.String()+".", nil
	card.ContinuedAsID = domain.OrderID.New()
	p.Order.departures = append(p.Order.departures, departure{piece: p, card: card, door: door})
}

// openBehindDoor opens the order behind the door, with the same goal and caps.
func (s *Service) openBehindDoor(ctx context.Context, from departure) error {
	o, id := from.piece.Order, from.card.ContinuedAsID
	if err := o.Tx.Lock(ctx, store.Scope{Factory: from.door.Factory, Order: id}); err != nil {
		return err
	}
	factories, err := s.withNeighbours(ctx, o.Tx, o.factories.Neighbours[from.door.Factory])
	if err != nil {
		return err
	}
	order := openOrder(o.Tx, &ent.WorkOrder{ID: id, Goal: o.Goal, Labels: o.Labels, Budget: o.Budget, Autonomy: o.Autonomy, OrderedBy: o.OrderedBy, OrdererID: o.OrdererID}, factories)
	intake := definition.Route{Workflow: from.door.Workflow, Station: from.door.Station}
	spec := ItemSpec{Key: from.piece.Item.Key, Title: from.card.Title, Intake: intake.String(), Input: from.card.Input, Labels: from.piece.Item.Labels}
	piece := order.startIfReady(order.addItems([]ItemSpec{spec}, domain.ItemWaiting, nil)[0])
	piece.Item.Lineage = lineageAfter(from.piece.Item)
	// The loop check goes on counting, or two factories could pass work back and forth for ever.
	piece.Entries, piece.Root().Artifacts = maps.Clone(from.piece.Entries), maps.Clone(from.card.Artifacts)
	return s.drawConsequences(ctx, order)
}
