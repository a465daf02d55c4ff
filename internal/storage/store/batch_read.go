package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
)

// read is a member's query, and then its result.
type read struct {
	query   string
	args    []any
	columns []string
	rows    [][]any
}

// newRead returns nil if an argument cannot be put in an array.
func newRead(query string, args []any) *read {
	r := &read{query: query, args: make([]any, len(args))}
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if r.args[i] = value; err != nil || arrayTypeOf(value) == "" {
			return nil
		}
	}
	return r
}

// ExecContext implements ent's ExecQuerier. On PostgreSQL others would see the write before its member is sealed.
func (b *batch) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	m := b.running
	if m.tx.needsLocks {
		return nil, m.leave()
	}
	m.wrote = true
	return b.tx.ExecContext(ctx, query, args...)
}

// QueryContext implements ent's ExecQuerier. SQLite has no round trip to save.
func (b *batch) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	m := b.running
	if !m.tx.needsLocks {
		return b.tx.QueryContext(ctx, query, args...)
	}
	asked := newRead(query, args)
	if asked == nil {
		return nil, m.leave()
	}
	m.read = asked
	if err := m.wait(); err != nil {
		return nil, err
	}
	return m.tx.store.replayer.QueryContext(ctx, "", asked)
}

// serveReads sends one statement for each query that members wait for.
func serveReads(ctx context.Context, on *ent.Client, waiting []*member) error {
	for i, first := range waiting {
		if first.read == nil {
			continue
		}
		query := first.read.query
		var alike []*read
		for _, m := range waiting[i:] {
			if m.read != nil && m.read.query == query {
				alike, m.read = append(alike, m.read), nil
			}
		}
		if err := readAll(ctx, on, alike); err != nil {
			return err
		}
	}
	return nil
}

func readAll(ctx context.Context, on *ent.Client, reads []*read) error {
	first := reads[0]
	if !slices.ContainsFunc(reads, func(r *read) bool { return !slices.Equal(r.args, first.args) }) {
		columns, rows, err := fetch(ctx, on, first.query, first.args)
		for _, r := range reads {
			r.columns, r.rows = columns, rows
		}
		return err
	}
	arrays := make([]any, len(first.args))
	for i := range arrays {
		arrays[i] = arrayOf(reads, func(r *read) any { return r.args[i] })
	}
	columns, rows, err := fetch(ctx, on, forEach(first), arrays)
	if err != nil {
		return err
	}
	for _, r := range reads {
		r.columns = columns[1:]
	}
	for _, row := range rows {
		r := reads[row[0].(int64)-1]
		r.rows = append(r.rows, row[1:])
	}
	return nil
}

var parameter = regexp.MustCompile(`\$(\d+)`)

// forEach rewrites a query to run once for each element of some arrays, and to say which gave each row.
// The offset keeps it from being merged into a join, so it is planned as it would be alone.
func forEach(r *read) string {
	arrays, names := make([]string, len(r.args)), make([]string, len(r.args))
	for i, arg := range r.args {
		arrays[i], names[i] = fmt.Sprintf("$%d::%s", i+1, arrayTypeOf(arg)), fmt.Sprint("arg", i+1)
	}
	return "SELECT asked.ordinal, found.* FROM unnest(" + strings.Join(arrays, ", ") + ") WITH ORDINALITY AS asked(" + strings.Join(names, ", ") +
		", ordinal), LATERAL (SELECT * FROM (" + parameter.ReplaceAllString(r.query, "asked.arg$1") + ") AS one OFFSET 0) AS found"
}

func fetch(ctx context.Context, on *ent.Client, query string, args []any) (columns []string, rows [][]any, err error) {
	results, err := on.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, results.Close()) }()
	if columns, err = results.Columns(); err != nil {
		return nil, nil, err
	}
	targets := make([]any, len(columns))
	for results.Next() {
		row := make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := results.Scan(targets...); err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
	return columns, rows, results.Err()
}

// replayer is a driver whose one argument is a [read], and whose result is that read's. Nothing else makes the sql.Rows that ent scans.
type replayer struct{ driver.Conn }

func newReplayer() *sql.DB { return sql.OpenDB(replayer{}) }

func (r replayer) Connect(context.Context) (driver.Conn, error) { return r, nil }
func (replayer) Driver() driver.Driver                          { return nil }
func (replayer) Close() error                                   { return nil }
func (replayer) CheckNamedValue(*driver.NamedValue) error       { return nil }

func (replayer) QueryContext(_ context.Context, _ string, args []driver.NamedValue) (driver.Rows, error) {
	return args[0].Value.(*read), nil
}

func (r *read) Columns() []string { return r.columns }
func (r *read) Close() error      { return nil }

func (r *read) Next(values []driver.Value) error {
	if len(r.rows) == 0 {
		return io.EOF
	}
	for i, value := range r.rows[0] {
		values[i] = value
	}
	r.rows = r.rows[1:]
	return nil
}
