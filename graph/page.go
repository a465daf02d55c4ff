package graph

import (
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// Many tables have these columns.
const (
	idColumn      = "id"
	factoryColumn = "factory"
	createdColumn = "created_at"
	statusColumn  = "status"
)

// window is the part of a list that a caller asked for.
type window struct {
	// of is the kind of the list's nodes, and so of its cursors.
	of     domain.IDKind
	first  *int
	after  *string
	last   *int
	before *string
}

func (w window) size(limits Limits) (int, error) {
	size := limits.PageSize
	if w.first != nil || w.last != nil {
		size = orZero(w.first) + orZero(w.last)
	}
	switch {
	case w.first != nil && w.last != nil:
		return 0, fault.New(fault.InvalidInput, "give first or last, not both")
	case !w.fits(w.after) || !w.fits(w.before):
		return 0, fault.New(fault.InvalidInput, "the cursor is from another kind of list; use one from this list's pageInfo or edges")
	case size < 0:
		return 0, fault.New(fault.InvalidInput, "a page cannot have %d nodes", size)
	case size > limits.MaxPageSize:
		return 0, fault.New(fault.LimitExceeded, "a page has at most %d nodes; ask for more with after", limits.MaxPageSize)
	}
	return size, nil
}

func (w window) fits(cursor *string) bool { return cursor == nil || domain.KindOfID(*cursor) == w.of }

type clause = func(*sql.Selector)

// listQuery is any of ent's queries.
type listQuery[Row ent.Row, Query any, Predicate, Order ~clause] interface {
	Where(...Predicate) Query
	Order(...Order) Query
	Limit(int) Query
	Clone() Query
	All(context.Context) ([]Row, error)
	Count(context.Context) (int, error)
}

// page reads one page by key, so its cost does not grow with its distance from the start.
// IDs sort in order of creation.
func page[Row ent.Row, Predicate, Order ~clause, Query listQuery[Row, Query, Predicate, Order]](
	ctx context.Context, limits Limits, query Query, where filter, w window,
) (*model.Connection[Row], error) {
	size, err := w.size(limits)
	if err != nil {
		return nil, err
	}
	if where.err != nil {
		return nil, where.err
	}
	connection := &model.Connection[Row]{Count: query.Clone().Where(where.narrow).Count}

	if w.after != nil {
		where = where.and(where.beyond(sql.OpGT, *w.after))
	}
	if w.before != nil {
		where = where.and(where.beyond(sql.OpLT, *w.before))
	}
	backward, order := w.last != nil || (w.first == nil && w.before != nil && w.after == nil), ent.Asc(where.order()...)
	if backward {
		order = ent.Desc(where.order()...)
	}
	query.Where(onlyNeededColumns(ctx)).Order(order).Limit(size + 1)
	rows, err := fill(size+1, where, order, func(f filter) ([]Row, error) { return query.Clone().Where(f.narrow).All(ctx) })
	if err != nil {
		return nil, err
	}
	more := len(rows) > size
	rows = rows[:min(size, len(rows))]
	if backward {
		slices.Reverse(rows)
	}

	connection.Nodes = rows
	connection.PageInfo.HasNextPage = (more && !backward) || w.before != nil
	connection.PageInfo.HasPreviousPage = (more && backward) || w.after != nil
	if len(rows) > 0 {
		connection.PageInfo.StartCursor, connection.PageInfo.EndCursor = rows[0].RowID(), rows[len(rows)-1].RowID()
	}
	for _, row := range rows {
		loadersOf(ctx).expectLinks(row)
	}
	return connection, nil
}

// sampled is how many rows are tested at first for each one that is wanted.
const sampled = 4

// rarity is one match in so many rows. With fewer, it is quicker to read every match than to test each row.
func (f filter) rarity() int {
	if f.onSQLite {
		return 64
	}
	return 28 // PostgreSQL splits a text into words again to test it.
}

// fill reads the rows of one page. No database can take the first few of a word's matches without reading
// them all, so the nearest rows are tested first, for as long as matches are common among them.
func fill[Row any](wanted int, where filter, order clause, read func(filter) ([]Row, error)) ([]Row, error) {
	if where.sought == nil || where.led {
		return read(where)
	}
	rare := where.rarity()
	for reach := max(wanted, rare) * sampled; ; {
		rows, err := read(where.nearest(reach, order))
		if err != nil || len(rows) == wanted {
			return rows, err
		}
		if len(rows)*rare < reach {
			return read(where)
		}
		// A quarter more than should do, in round numbers, since each is a statement to prepare.
		reach = (reach*wanted/len(rows)*5/4/rare + 1) * rare
	}
}
