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
	at, err := s.siteOf(ctx, tx, current)
	if err != nil {
		return nil, err
	}
	order := at.order(contents.Order)
	if order.Whole = scope.Piece == ""; order.Whole {
		return order, nil
	}
	loaded := pieceRows{[]*ent.Piece{contents.Piece}, []*ent.Item{contents.Item}, contents.Cards, contents.Runs}
	return order, loaded.addTo(ctx, tx, map[string]*Order{order.ID: order})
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
	factories, err := s.Factories.Find(ctx, tx.Client, names...)
	if err != nil {
		return nil, err
	}
	rows, err := store.All(ctx, tx, tx.WorkOrder.Query().Where(workorder.IDIn(orderIDs...)))
	if err != nil {
		return nil, err
	}
	sites := make(map[string]*site, len(factories))
	for name, current := range factories {
		if sites[name], err = s.siteOf(ctx, tx, current); err != nil {
			return nil, err
		}
	}
	orders := make(map[string]*Order, len(rows))
	for _, row := range rows {
		orders[row.ID] = sites[row.Factory].order(row)
	}
	return orders, loadPieces(ctx, tx, orders, pieceIDs)
}

// site is what all the orders of one factory share within a transaction.
type site struct {
	service *Service
	tx      *store.Tx
	current *factory.Current
	// neighbours are the factories behind its doors. They are read up front, so that moving a card needs no I/O.
	neighbours map[string]*factory.Current
}

func (s *Service) siteOf(ctx context.Context, tx *store.Tx, current *factory.Current) (*site, error) {
	at := &site{service: s, tx: tx, current: current}
	names := current.Definition.Neighbours()
	if len(names) == 0 {
		return at, nil
	}
	for _, name := range names {
		if err := tx.ShareFactory(ctx, name); err != nil {
			return nil, err
		}
	}
	var err error
	at.neighbours, err = s.Factories.Find(ctx, tx.Client, names...)
	return at, err
}

func (s *site) order(row *ent.WorkOrder) *Order {
	return &Order{WorkOrder: row, Tx: s.tx, Definition: s.current.Definition, site: s, byID: map[string]*Piece{}}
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
	return pieceRows{rows, items, cards, runs}.addTo(ctx, tx, orders)
}

// pieceRows is all that some pieces are made of.
type pieceRows struct {
	pieces []*ent.Piece
	items  []*ent.Item
	cards  []*ent.Card
	runs   []*ent.Run
}

func (r pieceRows) addTo(ctx context.Context, tx *store.Tx, orders map[string]*Order) error {
	for _, row := range r.pieces {
		orders[row.OrderID].adopt(row, nil)
	}
	for _, item := range r.items {
		orders[item.OrderID].byID[item.CardID].Item = item
	}
	for _, card := range r.cards {
		piece := orders[card.OrderID].byID[card.PieceID]
		piece.cards = append(piece.cards, card)
		piece.published[card.ID] = faceOf(card)
	}
	for _, run := range r.runs {
		orders[run.OrderID].byID[run.PieceID].runs[run.ID] = run
	}
	return markUnresolved(ctx, tx, orders, r.pieces)
}

func markUnresolved(ctx context.Context, tx *store.Tx, orders map[string]*Order, pieces []*ent.Piece) error {
	var gated []string
	for _, piece := range pieces {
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
