package move

import (
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"

	"entgo.io/ent/schema/field"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/store"
)

// row has a driver's value for each column, in a form that is the same from either database.
type row = []any

// cell takes one column's value from a driver, as the type that the schema gives it.
type cell interface {
	sql.Scanner
	driver.Valuer
}

// scanner has a cell for each column.
type scanner []any

func newScanner(columns []ent.Column) (scanner, error) {
	cells := make(scanner, len(columns))
	for i, column := range columns {
		switch kind := column.Type; {
		case kind == field.TypeString || kind == field.TypeJSON: // JSON goes as its text, which keeps every digit and escape.
			cells[i] = new(sql.NullString)
		case kind == field.TypeBytes:
			cells[i] = new(sql.Null[[]byte])
		case kind == field.TypeBool:
			cells[i] = new(sql.NullBool)
		case kind == field.TypeTime:
			cells[i] = new(sql.NullTime)
		case kind.Integer():
			cells[i] = new(sql.NullInt64)
		default:
			return nil, fmt.Errorf("the column %s has the type %s, which cannot be moved", column.Name, kind)
		}
	}
	return cells, nil
}

func (s scanner) scan(rows *sql.Rows) (row, error) {
	if err := rows.Scan(s...); err != nil {
		return nil, err
	}
	values := make(row, len(s))
	for i := range s {
		value, err := s[i].(cell).Value()
		if err != nil {
			return nil, err
		}
		values[i] = storable(value)
	}
	return values, nil
}

// storable drops what only SQLite can hold: nanoseconds, and broken UTF-8 inside JSON.
func storable(value driver.Value) driver.Value {
	switch value := value.(type) {
	case time.Time:
		return value.UTC().Truncate(time.Microsecond)
	case string:
		return store.Storable(value)
	default:
		return value
	}
}

// tally sums up rows in any order. No two rows cancel out, since each has a key of its own.
type tally struct {
	rows   int
	digest [sha256.Size]byte
}

func (t *tally) add(values row) {
	hash := sha256.New()
	for _, value := range values {
		text := fmt.Sprint(value)
		fmt.Fprintf(hash, "%T %d %s", value, len(text), text)
	}
	t.rows++
	subtle.XORBytes(t.digest[:], t.digest[:], hash.Sum(nil))
}
