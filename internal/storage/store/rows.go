package store

import (
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/piece"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
)

// Query is any of ent's queries.
type Query[R ent.Row] interface {
	All(ctx context.Context) ([]R, error)
}

// All loads rows whose changes tx will write. A row that tx already holds is returned as it
// is held, so that each row has one copy. Load a row only after locking it.
func All[R ent.Row](ctx context.Context, tx *Tx, query Query[R]) ([]R, error) {
	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		rows[i] = tx.rows.hold(row).(R) // A table has one type.
	}
	return rows, nil
}

// One is [All] for a query of at most one row. It returns nil if there is none.
func One[R ent.Row](ctx context.Context, tx *Tx, query Query[R]) (R, error) {
	rows, err := All(ctx, tx, query)
	if err != nil || len(rows) == 0 {
		var none R
		return none, err
	}
	return rows[0], nil
}

// Get returns the row with an ID, which it loads with get only if tx does not hold it yet.
func Get[R ent.Row](ctx context.Context, tx *Tx, id string, get func(context.Context, string) (R, error)) (row R, err error) {
	if held, ok := tx.rows.byKey[rowKey{row.Table(), id}]; ok {
		return held.row.(R), nil // A table has one type.
	}
	if row, err = get(ctx, id); err != nil {
		return row, err
	}
	return tx.rows.hold(row).(R), nil
}

// NotEmpty is the condition that a text column is not empty, in the words of the indexes that leave out the empty ones.
func NotEmpty(column string) func(*sql.Selector) {
	return func(query *sql.Selector) { query.Where(sql.ExprP("length(" + column + ") > 0")) }
}

// Each is [All] for a query by a list of keys of any length.
func Each[R ent.Row, Q Query[R]](ctx context.Context, tx *Tx, keys []string, query func(keys ...string) Q) ([]R, error) {
	var rows []R
	for batch := range slices.Chunk(keys, keyBatch) {
		found, err := All[R](ctx, tx, query(batch...))
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// Loaded lists the rows of one type that tx has loaded or added, in that order.
func Loaded[R ent.Row](tx *Tx) []R {
	var table R
	held := tx.rows.byTable[table.Table()]
	rows := make([]R, len(held))
	for i, entry := range held {
		rows[i] = entry.row.(R) // A table has one type.
	}
	return rows
}

// Add makes tx insert the row, as it stands at the next flush.
func (tx *Tx) Add(row ent.Row) { tx.rows.add(&heldRow{row: row}) }

// Release flushes and then lets go of every row, so that a long transaction's flushes stay short.
func (tx *Tx) Release(ctx context.Context) error {
	err := tx.Flush(ctx)
	tx.rows = rowSet{}
	return err
}

// keyBatch keeps a statement under both databases' caps on parameters.
const keyBatch = 5000

type heldRow struct {
	row ent.Row
	// stored is the row as the database has it, or nil before it is inserted.
	stored ent.Row
}

type rowKey struct{ table, id string }

type rowSet struct {
	byKey   map[rowKey]*heldRow
	byTable map[string][]*heldRow
	tables  []string
	// entered is the scope that was last loaded, until a flush may have added to it.
	entered map[Scope]*Contents
	// outline is the order of the run that [Tx.EnterRun] loaded, without its goal.
	outline *ent.WorkOrder
}

func (s *rowSet) hold(row ent.Row) ent.Row {
	if held, ok := s.byKey[rowKey{row.Table(), row.RowID()}]; ok {
		return held.row
	}
	s.add(&heldRow{row: row, stored: row.Snapshot()})
	return row
}

func (s *rowSet) add(held *heldRow) {
	if s.byKey == nil {
		s.byKey, s.byTable = map[rowKey]*heldRow{}, map[string][]*heldRow{}
		// Owners come first, for the sake of the foreign keys.
		s.tables = []string{workorder.Table, item.Table, piece.Table, run.Table, permit.Table}
	}
	table := held.row.Table()
	if !slices.Contains(s.tables, table) {
		s.tables = append(s.tables, table)
	}
	s.byTable[table] = append(s.byTable[table], held)
	if id := held.row.RowID(); id != "" {
		s.byKey[rowKey{table, id}] = held
	}
}

// changes returns the writes that bring the database up to the rows, and takes them to be made.
func (s *rowSet) changes() (updates, inserts []write) {
	for _, table := range s.tables {
		var added [][]ent.Cell
		for _, held := range s.byTable[table] {
			if held.stored == nil {
				added = append(added, held.row.Cells())
			} else if changed, expected := held.row.Changes(held.stored); len(changed) > 0 {
				updates = append(updates, write{table, [][]ent.Cell{changed}, expected})
			} else {
				continue
			}
			held.stored = held.row.Snapshot()
		}
		if len(added) == 0 {
			continue
		}
		for batch := range slices.Chunk(added, min(insertBatch, maxArguments/len(added[0]))) {
			inserts = append(inserts, write{table: table, rows: batch})
		}
	}
	s.entered = nil
	return updates, inserts
}
