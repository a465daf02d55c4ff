package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"entgo.io/ent/dialect"

	"github.com/andon/andon/ent"
)

const (
	// An insert has at most so many rows, and fewer if they are wide: SQLite's cap on parameters is the lower of the two.
	insertBatch  = 400
	maxArguments = 32766
	// maxWritesAtOnce bounds what is joined into one statement. Larger changes are too varied to be worth planning.
	maxWritesAtOnce = 12
)

// write is one update of a row, or one insert of several.
type write struct {
	table string
	// rows are the cells of each new row or, for an update, those of the one row that have changed.
	rows [][]ent.Cell
	// expected is set for an update, which fails unless it finds a row with these cells.
	expected []ent.Cell
}

func (w write) isUpdate() bool { return w.expected != nil }

// inOrder groups writes that may go in one statement, whose parts have no order. A table is updated
// before anything is inserted into it, so that a row can leave a unique index before its successor enters it.
func inOrder[W any](updates, inserts []W, table func(W) string) [][]W {
	updated := map[string]bool{}
	for _, update := range updates {
		updated[table(update)] = true
	}
	if slices.ContainsFunc(inserts, func(insert W) bool { return updated[table(insert)] }) {
		return [][]W{updates, inserts}
	}
	return [][]W{slices.Concat(updates, inserts)}
}

func (tx *Tx) apply(ctx context.Context, updates, inserts []write) error {
	for _, group := range inOrder(updates, inserts, func(w write) string { return w.table }) {
		for writes := range slices.Chunk(group, tx.atOnce(group)) {
			if err := tx.execute(ctx, writes); err != nil {
				return fmt.Errorf("write %s: %w", tablesOf(writes), err)
			}
		}
	}
	return nil
}

// atOnce says how many of the writes go in one statement. SQLite has no round trip to save.
func (tx *Tx) atOnce(writes []write) int {
	arguments := 0
	for _, w := range writes {
		arguments += len(w.rows)*len(w.rows[0]) + len(w.expected)
	}
	if tx.store.backend.dialect == dialect.SQLite || len(writes) > maxWritesAtOnce || arguments > maxPreparedArguments {
		return 1
	}
	return maxWritesAtOnce
}

// execute sends writes as one statement, whose count of rows is that of its updates.
func (tx *Tx) execute(ctx context.Context, writes []write) error {
	s := statement{numbered: tx.store.backend.dialect == dialect.Postgres}
	if len(writes) == 1 {
		s.add(writes[0])
	} else {
		s.addParts(len(writes), func(i int) bool {
			s.add(writes[i])
			return writes[i].isUpdate()
		})
	}
	updates := 0
	for _, w := range writes {
		if w.isUpdate() {
			updates++
		}
	}
	return tx.expect(ctx, &s, updates)
}

// expect runs a statement that must update so many rows, if any.
func (tx *Tx) expect(ctx context.Context, s *statement, updates int) error {
	result, err := tx.ExecContext(ctx, s.String(), s.args...)
	if err != nil || updates == 0 {
		return err
	}
	updated, err := result.RowsAffected()
	if err == nil && int(updated) != updates {
		return ent.ErrRowChanged
	}
	return err
}

func tablesOf(writes []write) string {
	tables := make([]string, len(writes))
	for i, w := range writes {
		tables[i] = w.table
	}
	return strings.Join(slices.Compact(tables), ", ")
}

// statement is SQL with its arguments. Its text has only names from the schema.
type statement struct {
	strings.Builder
	args []any
	// numbered parameters are $1, $2 and so on, in place of question marks.
	numbered bool
}

func (s *statement) text(parts ...string) {
	for _, part := range parts {
		s.WriteString(part)
	}
}

func (s *statement) value(cell ent.Cell) {
	if s.args = append(s.args, cell.Value); s.numbered {
		s.text("$", strconv.Itoa(len(s.args)))
	} else {
		s.text("?")
	}
}

func (s *statement) column(cell ent.Cell) { s.text(`"`, cell.Column, `"`) }

func (s *statement) equality(cell ent.Cell) {
	s.column(cell)
	s.text(" = ")
	s.value(cell)
}

func list[T any](s *statement, elements []T, separator string, add func(T)) {
	for i, element := range elements {
		if i > 0 {
			s.text(separator)
		}
		add(element)
	}
}

func (s *statement) add(w write) {
	if w.isUpdate() {
		s.text("UPDATE ", w.table, " SET ")
		list(s, w.rows[0], ", ", s.equality)
		s.text(" WHERE ")
		list(s, w.expected, " AND ", s.equality)
		return
	}
	s.text("INSERT INTO ", w.table, " (")
	list(s, w.rows[0], ", ", s.column)
	s.text(") VALUES (")
	list(s, w.rows, "), (", func(cells []ent.Cell) { list(s, cells, ", ", s.value) })
	s.text(")")
}

// addParts writes: WITH w0 AS (UPDATE … RETURNING 1), w1 AS (INSERT …) SELECT FROM w0.
func (s *statement) addParts(count int, add func(i int) (isUpdate bool)) {
	var updated []string
	separator := "WITH "
	for i := range count {
		name := "w" + strconv.Itoa(i)
		s.text(separator, name, " AS (")
		if add(i) {
			s.text(" RETURNING 1")
			updated = append(updated, " FROM "+name)
		}
		s.text(")")
		separator = ", "
	}
	s.text(" SELECT", strings.Join(updated, " UNION ALL SELECT"))
}
