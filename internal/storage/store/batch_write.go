package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"entgo.io/ent/schema/field"

	"github.com/andon/andon/ent"
)

// write sends the changes of the members that have been sealed since the last write.
func (b *batch) write(ctx context.Context) error {
	var updates, inserts []rowWrite
	earlier := map[rowKey]*[]ent.Cell{}
	add := func(to *[]rowWrite, table string, cells, expected []ent.Cell) {
		*to = append(*to, rowWrite{table, &cells, expected})
		if id, ok := slices.Concat(expected, cells[:1])[0].Value.(string); ok {
			earlier[rowKey{table, id}] = &cells
		}
	}
	for _, m := range b.sealed[b.written:] {
		own, added := m.tx.rows.changes()
		for _, w := range own {
			// A row that was carried from one member to the next is written once. One with a status never is.
			if id, _ := w.expected[0].Value.(string); len(w.expected) == 1 && earlier[rowKey{w.table, id}] != nil {
				overwrite(earlier[rowKey{w.table, id}], w.rows[0])
			} else {
				add(&updates, w.table, w.rows[0], w.expected)
			}
		}
		for _, w := range added {
			for _, cells := range w.rows {
				add(&inserts, w.table, cells, nil)
			}
		}
	}
	b.written = len(b.sealed)
	clear(b.carried)
	for _, group := range inOrder(updates, inserts, func(w rowWrite) string { return w.table }) {
		if err := b.writeAtOnce(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// rowWrite is an update of one row or, with nothing expected, its insert.
type rowWrite struct {
	table    string
	cells    *[]ent.Cell
	expected []ent.Cell
}

func overwrite(cells *[]ent.Cell, later []ent.Cell) {
	for _, cell := range later {
		if i := slices.IndexFunc(*cells, func(c ent.Cell) bool { return c.Column == cell.Column }); i >= 0 {
			(*cells)[i] = cell
		} else {
			*cells = append(*cells, cell)
		}
	}
}

// shape is the same for writes that one statement can make.
func (w rowWrite) shape() string {
	if w.expected == nil {
		return w.table
	}
	var shape strings.Builder
	shape.WriteString(w.table)
	for _, cell := range *w.cells {
		shape.WriteString(" " + cell.Column)
	}
	return shape.String()
}

// writeAtOnce sends an array for each column, so that a statement's text does not depend on how many rows it has.
func (b *batch) writeAtOnce(ctx context.Context, writes []rowWrite) error {
	if len(writes) == 0 {
		return nil
	}
	byShape, updates := map[string][]rowWrite{}, 0
	for _, w := range writes {
		shape := w.shape()
		if byShape[shape] = append(byShape[shape], w); w.expected != nil {
			updates++
		}
	}
	shapes := slices.Sorted(maps.Keys(byShape))
	s := statement{numbered: true}
	s.addParts(len(shapes), func(i int) bool {
		s.addArrays(byShape[shapes[i]])
		return byShape[shapes[i]][0].expected != nil
	})
	if err := b.tx.expect(ctx, &s, updates); err != nil {
		return fmt.Errorf("write a batch: %w", err)
	}
	return nil
}

// addArrays writes: INSERT INTO t (a, b) SELECT * FROM unnest($1, $2), or UPDATE t SET a = c0 FROM unnest($1, $2) AS given(c0, c1) WHERE id = c1.
func (s *statement) addArrays(writes []rowWrite) {
	first := writes[0]
	cells := *first.cells
	all := slices.Concat(cells, first.expected)
	given := func(i int) string { return "given.c" + strconv.Itoa(i) }
	if first.expected == nil {
		s.text("INSERT INTO ", first.table, " (")
		list(s, cells, ", ", s.column)
		s.text(") SELECT *")
	} else {
		s.text("UPDATE ", first.table, " SET ")
		list(s, upTo(0, len(cells)), ", ", func(i int) { s.column(all[i]); s.text(" = ", given(i)) })
	}
	s.text(" FROM unnest(")
	before := len(s.args)
	list(s, upTo(0, len(all)), ", ", func(i int) {
		s.value(ent.Cell{Value: arrayOf(writes, func(w rowWrite) any {
			if i < len(cells) {
				return (*w.cells)[i].Value
			}
			return w.expected[i-len(cells)].Value
		})})
		s.text("::", arrayTypes()[rowKey{first.table, all[i].Column}])
	})
	s.text(")")
	if first.expected == nil {
		return
	}
	s.text(" AS given(")
	list(s, upTo(0, len(all)), ", ", func(i int) { s.text("c", strconv.Itoa(i)) })
	// The first condition keeps a plan that was made for a small table from reading all of it later.
	s.text(") WHERE id = ANY($", strconv.Itoa(before+len(cells)+1), ")")
	for i := len(cells); i < len(all); i++ {
		s.text(" AND ")
		s.column(all[i])
		s.text(" = ", given(i))
	}
}

func upTo(first, end int) []int {
	numbers := make([]int, end-first)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// arrayTypes is by table and column. Bytes have none, since an array would need them escaped: their write fails, and is made alone.
var arrayTypes = sync.OnceValue(func() map[rowKey]string {
	named := map[field.Type]string{
		field.TypeString: "text[]", field.TypeEnum: "text[]", field.TypeBool: "boolean[]", field.TypeTime: "timestamptz[]",
		field.TypeJSON: "json[]", field.TypeInt: "bigint[]", field.TypeInt64: "bigint[]",
	}
	types := map[rowKey]string{}
	for _, table := range ent.Tables {
		for _, column := range table.Columns {
			types[rowKey{table.Name, column.Name}] = named[column.Type]
		}
	}
	return types
})
