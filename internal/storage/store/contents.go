package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
)

// Contents is what a scope holds. A part that the scope does not name, or that does not exist, is nil.
type Contents struct {
	Factory *ent.Factory
	Order   *ent.WorkOrder
	Piece   *ent.Piece
	Item    *ent.Item
	// Cards are in order of creation.
	Cards []*ent.Card
	// Runs are the cards' live runs, or the one that stands alone.
	Runs []*ent.Run
}

// Enter locks a scope below a factory and loads its contents, in one statement. Each run's open claim
// and its holder's token are held too, for [Get] to find. As with any query, added rows show only after a flush.
func (tx *Tx) Enter(ctx context.Context, scope Scope) (*Contents, error) {
	if contents := tx.rows.entered[scope]; contents != nil {
		return contents, nil
	}
	if err := tx.Lock(ctx, scope); err != nil {
		return nil, err
	}
	read, args := ofPiece(), []any{scope.Factory, scope.Order, scope.Piece}
	switch {
	case scope.Order == "":
		read, args = ofLoneRun(), []any{scope.Factory, scope.Piece}
	case scope.Piece == "":
		read, args = ofOrder(), []any{scope.Factory, scope.Order}
	}
	contents := &Contents{}
	if err := read.each(ctx, tx, args, func(row ent.Row) { contents.add(tx.rows.hold(row)) }); err != nil {
		return nil, fmt.Errorf("load %s: %w", args[len(args)-1], err)
	}
	slices.SortFunc(contents.Cards, func(a, b *ent.Card) int { return strings.Compare(a.ID, b.ID) })
	tx.rows.entered = map[Scope]*Contents{scope: contents}
	return contents, nil
}

// EnterRun is [Tx.Enter] for a change to one run of the scope. It leaves the piece, its item and its cards unread,
// so their inputs and artifacts cost nothing, however large. A change that turns out to need them calls Enter then.
func (tx *Tx) EnterRun(ctx context.Context, scope Scope, id string) (*ent.Run, error) {
	var err error
	if scope.Order == "" || scope.Piece == "" {
		_, err = tx.Enter(ctx, scope)
	} else {
		err = tx.enterRunOfPiece(ctx, scope, id)
	}
	if err != nil {
		return nil, err
	}
	return Get(ctx, tx, id, tx.Run.Get)
}

func (tx *Tx) enterRunOfPiece(ctx context.Context, scope Scope, id string) error {
	if err := tx.Lock(ctx, scope); err != nil || tx.rows.byKey[rowKey{run.Table, id}] != nil {
		return err
	}
	err := ofRunInOrder().each(ctx, tx, []any{scope.Factory, scope.Order, id}, func(row ent.Row) {
		if order, ok := row.(*ent.WorkOrder); ok {
			tx.rows.outline = order
		} else {
			tx.rows.hold(row)
		}
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", id, err)
	}
	return nil
}

// OrderOutline returns an order only to be read, such as for its budget. Its goal may be missing, and a change
// to it may not be written. [Get] always gives the whole row.
func (tx *Tx) OrderOutline(ctx context.Context, id string) (*ent.WorkOrder, error) {
	if outline := tx.rows.outline; outline != nil && outline.ID == id && tx.rows.byKey[rowKey{workorder.Table, id}] == nil {
		return outline, nil
	}
	return Get(ctx, tx, id, tx.WorkOrder.Get)
}

func (c *Contents) add(row ent.Row) {
	switch row := row.(type) {
	case *ent.Factory:
		c.Factory = row
	case *ent.WorkOrder:
		c.Order = row
	case *ent.Piece:
		c.Piece = row
	case *ent.Item:
		c.Item = row
	case *ent.Card:
		c.Cards = append(c.Cards, row)
	case *ent.Run:
		c.Runs = append(c.Runs, row)
	}
}

var (
	ofLoneRun = joinOf(`factories
		LEFT JOIN runs ON runs.id = $2
		LEFT JOIN permits ON permits.id = runs.open_claim_id
		LEFT JOIN tokens ON tokens.id = runs.holder_id
		WHERE factories.name = $1`,
		&ent.Factory{}, &ent.Run{}, &ent.Permit{}, &ent.Token{})

	ofRunInOrder = joinOf(`factories, work_orders, runs
		LEFT JOIN permits ON permits.id = runs.open_claim_id
		LEFT JOIN tokens ON tokens.id = runs.holder_id
		WHERE factories.name = $1 AND work_orders.id = $2 AND runs.id = $3`,
		&ent.Factory{}, without{&ent.WorkOrder{}, workorder.FieldGoal}, &ent.Run{}, &ent.Permit{}, &ent.Token{})

	ofOrder = joinOf(`factories, work_orders WHERE factories.name = $1 AND work_orders.id = $2`,
		&ent.Factory{}, &ent.WorkOrder{})

	// A result has one row for each card.
	ofPiece = joinOf(`factories, work_orders, pieces
		JOIN items ON items.id = pieces.item_id
		JOIN cards ON cards.piece_id = pieces.id
		LEFT JOIN runs ON runs.id = cards.run_id
		LEFT JOIN permits ON permits.id = runs.open_claim_id
		LEFT JOIN tokens ON tokens.id = runs.holder_id
		WHERE factories.name = $1 AND work_orders.id = $2 AND pieces.id = $3`,
		&ent.Factory{}, &ent.WorkOrder{}, &ent.Piece{}, &ent.Item{}, &ent.Card{}, &ent.Run{}, &ent.Permit{}, &ent.Token{})
)

// join reads rows of several tables side by side.
type join struct {
	query string
	// tables has an empty row of each.
	tables []ent.Row
}

// without is a table of a join with one column left unread. Its rows are not whole, so they must not be held.
type without struct {
	ent.Row
	column string
}

func joinOf(from string, tables ...ent.Row) func() join {
	return sync.OnceValue(func() join {
		var columns []string
		for _, table := range tables {
			for _, column := range table.Columns() {
				if partial, ok := table.(without); ok && partial.column == column {
					columns = append(columns, "NULL")
				} else {
					columns = append(columns, table.Table()+`."`+column+`"`)
				}
			}
		}
		return join{"SELECT " + strings.Join(columns, ", ") + " FROM " + from, tables}
	})
}

// each passes every row that the join finds to found.
func (j join) each(ctx context.Context, tx *Tx, args []any, found func(ent.Row)) (err error) {
	results, err := tx.QueryContext(ctx, j.query, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, results.Close()) }()
	for results.Next() {
		rows, err := j.scan(results)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if row.RowID() != "" { // An outer join found none.
				found(row)
			}
		}
	}
	return results.Err()
}

func (j join) scan(results *sql.Rows) (rows []ent.Row, err error) {
	targets := make([][]any, len(j.tables))
	for i, table := range j.tables {
		rows = append(rows, table.Snapshot())
		if targets[i], err = table.Targets(); err != nil {
			return nil, err
		}
	}
	if err := results.Scan(slices.Concat(targets...)...); err != nil {
		return nil, err
	}
	for i, row := range rows {
		if err := row.Assign(targets[i]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Subject returns the row that a chain of events is about.
func (tx *Tx) Subject(ctx context.Context, id string) (ent.Subject, error) {
	switch domain.KindOfID(id) {
	case domain.RunID:
		return Get(ctx, tx, id, tx.Run.Get)
	case domain.CardID:
		return Get(ctx, tx, id, tx.Piece.Get)
	case domain.OrderID:
		return Get(ctx, tx, id, tx.WorkOrder.Get)
	case domain.FactoryID:
		return Get(ctx, tx, id, tx.Factory.Get)
	case domain.GrantID:
		return Get(ctx, tx, id, tx.Grant.Get)
	case domain.TokenID:
		return Get(ctx, tx, id, tx.Token.Get)
	case domain.UserID:
		return Get(ctx, tx, id, tx.User.Get)
	default:
		return nil, fmt.Errorf("%q has no chain of events", id)
	}
}
