package work

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entitem "github.com/andon/andon/ent/item"
	entpermit "github.com/andon/andon/ent/permit"
	entpiece "github.com/andon/andon/ent/piece"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/store"
)

func (s *Service) lock(ctx context.Context, tx *store.Tx, scope store.Scope) (*Order, error) {
	contents, err := tx.Enter(ctx, scope)
	if err != nil {
		return nil, err
	}
	current, err := s.Factories.Resolve(ctx, tx.Client, contents.Factory)
	if err != nil {
		return nil, err
	}
	factories, err := s.withNeighbours(ctx, tx, current)
	if err != nil {
		return nil, err
	}
	order := NewOrder(tx, contents.Order, factories)
	if order.Whole = scope.Piece == ""; order.Whole {
		return order, nil
	}
	loaded := Rows{[]*ent.Piece{contents.Piece}, []*ent.Item{contents.Item}, contents.Cards, contents.Runs}
	return order, loaded.load(ctx, tx, map[string]*Order{order.ID: order})
}

// Load reads the orders and pieces that the scopes name, in a fixed number of statements.
// It takes no lock on them, so use it only in a view.
func (s *Service) Load(ctx context.Context, tx *store.Tx, scopes []store.Scope) (map[string]*Order, error) {
	var names, orderIDs, pieceIDs []string
	for _, scope := range scopes {
		names, orderIDs = append(names, scope.Factory), append(orderIDs, scope.Order)
		if scope.Piece != "" {
			pieceIDs = append(pieceIDs, scope.Piece)
		}
	}
	found, err := s.Factories.Find(ctx, tx.Client, names...)
	if err != nil {
		return nil, err
	}
	rows, err := store.All(ctx, tx, tx.WorkOrder.Query().Where(workorder.IDIn(orderIDs...)))
	if err != nil {
		return nil, err
	}
	factories := make(map[string]Factories, len(found))
	for name, current := range found {
		if factories[name], err = s.withNeighbours(ctx, tx, current); err != nil {
			return nil, err
		}
	}
	orders := make(map[string]*Order, len(rows))
	for _, row := range rows {
		orders[row.ID] = NewOrder(tx, row, factories[row.Factory])
	}
	return orders, loadPieces(ctx, tx, orders, pieceIDs)
}

// Factories are an order's own factory, and those behind its doors, which are read up front so that
// moving a card needs no I/O.
type Factories struct {
	Own        *factory.Current
	Neighbours map[string]*factory.Current
}

func (s *Service) withNeighbours(ctx context.Context, tx *store.Tx, own *factory.Current) (Factories, error) {
	names := own.Definition.Neighbours()
	if len(names) == 0 {
		return Factories{Own: own}, nil
	}
	for _, name := range names {
		if err := tx.ShareFactory(ctx, name); err != nil {
			return Factories{}, err
		}
	}
	neighbours, err := s.Factories.Find(ctx, tx.Client, names...)
	return Factories{own, neighbours}, err
}

// LoadPieces adds pieces to an order that is locked whole.
func (o *Order) LoadPieces(ctx context.Context, ids ...string) error {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" || o.byID[id] != nil })
	return loadPieces(ctx, o.Tx, map[string]*Order{o.ID: o}, missing)
}

// LoadLivePieces adds every piece that has not ended to an order that is locked whole, or is ending.
func (o *Order) LoadLivePieces(ctx context.Context) error {
	ids, err := o.Tx.Piece.Query().Where(entpiece.OrderID(o.ID), entpiece.Ended(false)).IDs(ctx)
	if err != nil {
		return err
	}
	return o.LoadPieces(ctx, ids...)
}

func loadPieces(ctx context.Context, tx *store.Tx, orders map[string]*Order, ids []string) error {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	rows, err := store.Each[*ent.Piece](ctx, tx, ids, func(ids ...string) *ent.PieceQuery {
		return tx.Piece.Query().Where(entpiece.IDIn(ids...)).Order(ent.Asc(entpiece.FieldID))
	})
	if err != nil {
		return err
	}
	cards, err := store.Each[*ent.Card](ctx, tx, ids, func(ids ...string) *ent.CardQuery {
		return tx.Card.Query().Where(entcard.PieceIDIn(ids...)).Order(ent.Asc(entcard.FieldID))
	})
	if err != nil {
		return err
	}
	items, err := loadItems(ctx, tx, pluck(rows, func(piece *ent.Piece) string { return piece.ItemID }))
	if err != nil {
		return err
	}
	runs, err := store.Each[*ent.Run](ctx, tx, pluck(cards, func(card *ent.Card) string { return card.RunID }), func(ids ...string) *ent.RunQuery {
		return tx.Run.Query().Where(entrun.IDIn(ids...))
	})
	if err != nil {
		return err
	}
	return Rows{rows, items, cards, runs}.load(ctx, tx, orders)
}

// Rows are all that some pieces are made of.
type Rows struct {
	Pieces []*ent.Piece
	Items  []*ent.Item
	Cards  []*ent.Card
	Runs   []*ent.Run
}

// AddTo makes pieces of the rows, in their orders.
func (r Rows) AddTo(orders map[string]*Order) {
	for _, row := range r.Pieces {
		orders[row.OrderID].adopt(row, nil)
	}
	for _, item := range r.Items {
		orders[item.OrderID].byID[item.CardID].Item = item
	}
	for _, card := range r.Cards {
		piece := orders[card.OrderID].byID[card.PieceID]
		piece.cards = append(piece.cards, card)
		piece.published[card.ID] = publishedOf(card)
	}
	for _, run := range r.Runs {
		orders[run.OrderID].byID[run.PieceID].runs[run.ID] = run
	}
}

// load is [Rows.AddTo], and marks the pieces that have an unresolved dispatch.
func (r Rows) load(ctx context.Context, tx *store.Tx, orders map[string]*Order) error {
	r.AddTo(orders)
	var gated []string
	for _, piece := range r.Pieces {
		if piece.Gated {
			gated = append(gated, piece.ID)
		}
	}
	unresolved, err := loadUnresolved(ctx, tx, gated)
	for _, permit := range unresolved {
		orders[permit.OrderID].byID[permit.PieceID].Unresolved = true
	}
	return err
}

func loadUnresolved(ctx context.Context, tx *store.Tx, pieceIDs []string) ([]*ent.Permit, error) {
	return store.Each[*ent.Permit](ctx, tx, pieceIDs, func(ids ...string) *ent.PermitQuery {
		return tx.Permit.Query().Where(entpermit.PieceIDIn(ids...), entpermit.Unresolved(true))
	})
}

func loadItems(ctx context.Context, tx *store.Tx, ids []string) ([]*ent.Item, error) {
	return store.Each[*ent.Item](ctx, tx, ids, func(ids ...string) *ent.ItemQuery {
		return tx.Item.Query().Where(entitem.IDIn(ids...)).Order(ent.Asc(entitem.FieldID))
	})
}

// pluck lists the references that are set.
func pluck[T any](rows []T, reference func(T) string) []string {
	var ids []string
	for _, row := range rows {
		if id := reference(row); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
