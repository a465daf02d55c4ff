package move

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lib/pq"

	"github.com/andon/andon/ent"
)

// table is one of the tables that ent declares.
type table ent.Table

// ownersFirst lists every table after those that its foreign keys point to.
func ownersFirst() []table {
	var (
		sorted []table
		visit  func(name string)
	)
	visit = func(name string) {
		if slices.ContainsFunc(sorted, func(t table) bool { return t.Name == name }) {
			return
		}
		t := ent.Tables[tableIndex(name)]
		for _, owner := range t.Owners {
			visit(owner)
		}
		sorted = append(sorted, table(t))
	}
	for _, t := range ent.Tables {
		visit(t.Name)
	}
	return sorted
}

func tableIndex(name string) int {
	return slices.IndexFunc(ent.Tables, func(t ent.Table) bool { return t.Name == name })
}

func unknownTable(name string) bool { return tableIndex(name) < 0 }

func (t table) quoted() string { return pq.QuoteIdentifier(t.Name) }

func (t table) columnList() string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = pq.QuoteIdentifier(column.Name)
	}
	return strings.Join(names, ", ")
}

// copy returns how many rows it wrote, and then found again unchanged.
func (t table) copy(ctx context.Context, from, to *sql.Tx) (int, error) {
	if err := t.matchColumns(ctx, from); err != nil {
		return 0, err
	}
	sent, err := t.send(ctx, from, to)
	if err != nil {
		return 0, err
	}
	switch stored, err := t.read(ctx, to, func(row) error { return nil }); {
	case err != nil:
		return 0, fmt.Errorf("read it back: %w", err)
	case stored != sent:
		return 0, fmt.Errorf("PostgreSQL was sent %d rows, and holds %d that are not the same; look for a trigger or a rule that changes them", sent.rows, stored.rows)
	}
	if err := t.continueSequence(ctx, from, to); err != nil {
		return 0, fmt.Errorf("continue its sequence: %w", err)
	}
	// Without statistics, verifying would read whole tables for each order.
	_, err = to.ExecContext(ctx, "ANALYZE "+t.quoted())
	return sent.rows, err
}

// matchColumns refuses a column that would be left behind, and one that is missing: SQLite would read its quoted name as a text.
func (t table) matchColumns(ctx context.Context, from *sql.Tx) error {
	names, err := texts(ctx, from, "SELECT name FROM pragma_table_info('"+t.Name+"')")
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !t.declares(name) }); i >= 0 {
		return fmt.Errorf("it has a column that is not Andon's, %q, which would be left behind; drop it first", names[i])
	}
	if len(names) < len(t.Columns) {
		return fmt.Errorf("it has only %d of its %d columns; restore a backup", len(names), len(t.Columns))
	}
	return nil
}

func (t table) declares(name string) bool {
	return slices.ContainsFunc(t.Columns, func(column ent.Column) bool { return column.Name == name })
}

func (t table) send(ctx context.Context, from, to *sql.Tx) (sent tally, err error) {
	stream, err := to.PrepareContext(ctx, "COPY "+t.quoted()+" ("+t.columnList()+") FROM STDIN")
	if err != nil {
		return tally{}, err
	}
	defer func() { err = errors.Join(err, stream.Close()) }()
	sent, err = t.read(ctx, from, func(values row) error {
		_, err := stream.ExecContext(ctx, values...)
		return err
	})
	if err != nil {
		return tally{}, err
	}
	_, err = stream.ExecContext(ctx) // No values end the stream.
	return sent, err
}

// read passes each row to visit, and tallies them.
func (t table) read(ctx context.Context, tx *sql.Tx, visit func(row) error) (all tally, err error) {
	scanner, err := newScanner(t.Columns)
	if err != nil {
		return tally{}, err
	}
	rows, err := tx.QueryContext(ctx, "SELECT "+t.columnList()+" FROM "+t.quoted()) //nolint:gosec // The names are the schema's.
	if err != nil {
		return tally{}, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		values, err := scanner.scan(rows)
		if err == nil {
			err = visit(values)
		}
		if err != nil {
			return tally{}, err
		}
		all.add(values)
	}
	return all, rows.Err()
}

// continueSequence has a generated column go on after the last number that SQLite gave out.
func (t table) continueSequence(ctx context.Context, from, to *sql.Tx) error {
	i := slices.IndexFunc(t.Columns, func(column ent.Column) bool { return column.Increment })
	if i < 0 {
		return nil
	}
	var last int64
	if err := from.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", t.Name).Scan(&last); err != nil {
		return err
	}
	_, err := to.ExecContext(ctx, fmt.Sprintf("ALTER TABLE %s ALTER %s RESTART WITH %d", t.quoted(), pq.QuoteIdentifier(t.Columns[i].Name), last+1))
	return err
}
