package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/internal/storage/store"
)

// filter narrows a list.
type filter struct {
	clauses []clause
	err     error
	// onSQLite is set for SQLite, which must be led to an index where PostgreSQL finds its own way.
	onSQLite bool
	// factories are those whose rows it keeps, by factoryIn. Nil keeps those of all.
	factories []string
	factoryIn string
	// eachFactory names every factory even then, so that an index which begins with the factory can be read.
	eachFactory bool
	// led is set once a clause has an index that leads straight to its rows, so that the list need not be walked.
	led bool
	// timeline is the first column of the index that the list is walked along, if it has one.
	timeline string
	// inTime has the list read by created_at and then by ID, as a timeline has it.
	inTime bool
	// sought are the conditions that may match few rows or most, which shows only as they are read.
	sought []search.Condition
}

// reachable starts the filter of every root list: only the caller's factories, and of those
// only the one that it named, if it did.
func reachable(ctx context.Context, column string, named *string) filter {
	caller := access.From(ctx)
	f := filter{onSQLite: loadersOf(ctx).onSQLite, factories: caller.Factories, factoryIn: column}
	if named != nil {
		f.err, f.factories = caller.RequireFactory(*named), []string{*named}
	}
	return f
}

// narrow applies the whole filter to a query. What is sought leads it, unless a key does.
func (f filter) narrow(s *sql.Selector) {
	seek := search.Condition.Test
	if !f.led && f.sought != nil {
		seek, f.led = search.Condition.Lead, true
	}
	f.narrowByColumns(s)
	for _, condition := range f.sought {
		seek(condition, s)
	}
}

// narrowByColumns applies all but what is sought.
func (f filter) narrowByColumns(s *sql.Selector) {
	if f.factories != nil {
		column := s.C(f.factoryIn)
		if f.led && f.onSQLite {
			// SQLite takes any equality for a rare one, and would read all of the factory's rows. A plus rules out their index.
			column = "(+" + column + ")"
		}
		names := make([]any, len(f.factories))
		for i, name := range f.factories {
			names[i] = name
		}
		s.Where(sql.In(column, names...))
	} else if f.eachFactory && !f.led {
		search.InAnyFactory.Lead(s)
	}
	if f.timeline != "" && !f.led {
		store.NotEmpty(f.timeline)(s)
	}
	for _, clause := range f.clauses {
		clause(s)
	}
}

// nearest is the filter of only the first so many rows that a list would have if nothing were sought.
func (f filter) nearest(rows int, order clause) filter {
	return filter{led: true, sought: f.sought}.and(func(s *sql.Selector) {
		first := sql.Dialect(s.Dialect()).Select(idColumn).From(sql.Table(s.TableName())).Limit(rows)
		f.narrowByColumns(first)
		order(first)
		s.Where(sql.P(func(b *sql.Builder) { search.ReadFirst(b, idColumn, func() { b.Join(first) }) }))
	})
}

func (f filter) and(c clause) filter {
	f.clauses = append(f.clauses, c)
	return f
}

func (f filter) is(column string, value *string) filter {
	if value == nil {
		return f
	}
	return f.and(sql.FieldEQ(column, *value))
}

// key is [filter.is] for a column that holds an ID, which few rows share.
func (f filter) key(column string, id *string) filter {
	f.led = f.led || id != nil
	return f.is(column, id)
}

// keyBy is [filter.key] for an ID that a condition follows.
func (f filter) keyBy(condition func(string) search.Condition, id *string) filter {
	if id == nil {
		return f
	}
	f.led = true
	return f.and(condition(*id).Lead)
}

// by seeks the rows that a condition finds for a value, if one is given.
func (f filter) by(condition func(string) search.Condition, value *string) filter {
	if value != nil {
		f.sought = append(f.sought, condition(*value))
	}
	return f
}

// search does not narrow for a blank text.
func (f filter) search(in func(search.Query) search.Condition, text *string) filter {
	if strings.TrimSpace(orZero(text)) == "" {
		return f
	}
	query, err := search.Parse(*text)
	f.err, f.sought = cmp.Or(f.err, err), append(f.sought, in(query))
	return f
}

func (f filter) since(instant *time.Time) filter {
	if instant == nil {
		return f
	}
	return f.and(sql.FieldGTE(createdColumn, *instant))
}

func (f filter) between(since, until *time.Time) filter {
	if until == nil {
		return f.since(since)
	}
	if since != nil && !until.After(*since) {
		f.err = cmp.Or(f.err, fault.New(fault.InvalidInput, "until must be later than since; a period ends just before until"))
	}
	return f.since(since).and(sql.FieldLT(createdColumn, *until))
}

// along reads the list from the timeline that begins with a column, unless it has a better index.
func (f filter) along(column string) filter {
	if f.led || f.inTime {
		return f
	}
	f.timeline, f.inTime = column, true
	return f
}

// alongValue is [filter.is] for a column that has a timeline.
func (f filter) alongValue(column string, value *string) filter {
	if value == nil {
		return f
	}
	// A timeline leaves out the rows that have no value, so every other way of reading the list must too.
	return f.is(column, value).and(sql.FieldNEQ(column, "")).along(column)
}

// alongFactory reads one factory's list from its timeline.
func (f filter) alongFactory() filter {
	if len(f.factories) != 1 {
		return f
	}
	return f.along(factoryColumn)
}

// inStatus ends the filter of a list that has an index of statuses, which is the better one unless there is a range of time.
func inStatus[T ~string](f filter, statuses []T, since, until *time.Time) filter {
	f = oneOf(f, statusColumn, statuses).between(since, until)
	switch ranged := since != nil || until != nil; {
	case f.inTime:
		return f
	case ranged && f.onSQLite:
		f.eachFactory = true
		return f.along(factoryColumn)
	case statuses != nil && !ranged:
		f.eachFactory = f.onSQLite
		return f
	}
	return f.alongFactory()
}

// oneOf does not narrow for a nil list, and matches nothing for an empty one.
func oneOf[T ~string](f filter, column string, values []T) filter {
	if values == nil {
		return f
	}
	// A caller may repeat a value more often than a statement has room for parameters.
	return f.and(sql.FieldIn(column, slices.Compact(slices.Sorted(slices.Values(values)))...))
}

// order lists the columns that the list is sorted by.
func (f filter) order() []string {
	if f.inTime {
		return []string{createdColumn, idColumn}
	}
	return []string{idColumn}
}

// beyond keeps the rows that sort before or after a cursor, which is a row's ID.
func (f filter) beyond(comparison sql.Op, cursor string) clause {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			if !f.inTime {
				b.WriteString(s.C(idColumn)).WriteOp(comparison).Arg(cursor)
				return
			}
			b.WriteString("(created_at, id)").WriteOp(comparison)
			b.WriteString("((SELECT created_at FROM " + s.TableName() + " WHERE id = ").Arg(cursor).WriteString("), ").Arg(cursor).WriteString(")")
		}))
	}
}
