package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/search"
)

func (queryResolver) Card(ctx context.Context, id string) (*ent.Card, error) {
	return visible(ctx, &loadersOf(ctx).cards, id)
}

func (r queryResolver) Cards(ctx context.Context, given *model.CardFilter, first *int, after *string, last *int, before *string) (*model.CardConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory).key(entcard.FieldOrderID, f.WorkOrderID).key(entcard.FieldPieceID, f.RootCardID)
	where = where.and(entcard.Deleted(false)).is(entcard.FieldWorkflow, f.Workflow).is(entcard.FieldStation, f.Station)
	where = where.search(search.Query.Cards, f.Search).by(search.CardsLabelled, f.Label).by(search.CardsOf, f.Person)
	return page(ctx, r.limits, r.Store.Read.Card.Query(), inStatus(where, f.Status, f.Since, f.Until), window{domain.CardID, first, after, last, before})
}

func cardAfter(ctx context.Context, id string, err error) (*model.CardPayload, error) {
	card, err := loadersOf(ctx).cards.loadAfter(ctx, id, err)
	return &model.CardPayload{Card: card}, err
}

func cardsAfter(ctx context.Context, ids []string, err error) (*model.CardsPayload, error) {
	if err != nil {
		return nil, err
	}
	cards, err := loadersOf(ctx).cards.loadAll(ctx, ids)
	return &model.CardsPayload{Cards: cards}, err
}

func (r mutationResolver) CardEdit(ctx context.Context, input model.CardEditInput) (*model.CardPayload, error) {
	edit := work.CardEdit{CardID: input.CardID, Title: input.Title, ExpectedVersion: input.ExpectedVersion}
	if data, given := input.Input.ValueOK(); given {
		edit.Input = &data
	}
	return cardAfter(ctx, input.CardID, r.Work.Edit(ctx, edit))
}

func (r mutationResolver) CardSignal(ctx context.Context, input work.SignalRequest) (*model.CardPayload, error) {
	return cardAfter(ctx, input.CardID, r.Work.Signal(ctx, input))
}

func (r mutationResolver) CardRestart(ctx context.Context, input model.CardsInput) (*model.CardsPayload, error) {
	return cardsAfter(ctx, input.CardIds, r.Work.Restart(ctx, input.CardIds))
}

func (r mutationResolver) CardDrop(ctx context.Context, input model.CardsInput) (*model.CardsPayload, error) {
	return cardsAfter(ctx, input.CardIds, r.Work.Drop(ctx, input.CardIds))
}

func (r mutationResolver) CardDelete(ctx context.Context, input model.CardsInput) (*model.CardsPayload, error) {
	return cardsAfter(ctx, input.CardIds, r.Work.Delete(ctx, input.CardIds))
}

func (cardResolver) Factory(ctx context.Context, card *ent.Card) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, card.Factory)
}

func (cardResolver) WorkOrder(ctx context.Context, card *ent.Card) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, card.OrderID)
}

func (cardResolver) Item(ctx context.Context, card *ent.Card) (*ent.Item, error) {
	piece, err := loadersOf(ctx).pieces.load(ctx, card.PieceID)
	if err != nil {
		return nil, err
	}
	return loadersOf(ctx).items.load(ctx, piece.ItemID)
}

func (cardResolver) RootCard(ctx context.Context, card *ent.Card) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, card.PieceID)
}

func (cardResolver) Parent(ctx context.Context, card *ent.Card) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, card.ParentID)
}

// ContinuedAs is the one link that leaves its factory.
func (cardResolver) ContinuedAs(ctx context.Context, card *ent.Card) (*ent.WorkOrder, error) {
	return visible(ctx, &loadersOf(ctx).orders, card.ContinuedAsID)
}

func (r cardResolver) Runs(ctx context.Context, card *ent.Card, first *int, after *string, last *int, before *string) (*model.RunConnection, error) {
	return page(ctx, r.limits, r.Store.Read.Run.Query(), filter{}.and(entrun.CardID(card.ID)), window{domain.RunID, first, after, last, before})
}
