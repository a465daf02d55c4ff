package graph

import (
	"context"
	"reflect"
	"time"

	"entgo.io/ent/dialect/sql"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/feed"
)

// At most so many rows are kept, and none from a read that is larger than this.
const (
	maxEventRows      = 512
	maxEventReadBytes = 64 << 10
)

// eventRows lets subscriptions whose queries differ share the reading of an event's rows.
// A row is the same whoever reads it. Each execution still checks its own access to each field.
type eventRows = lru.Cache[eventRowKey, eventRow]

type eventRowKey struct {
	event   feed.Cursor
	columns columnSet
	kind    reflect.Type
	id      string
}

type eventRow struct {
	row    any
	readAt time.Time
}

func newEventRows() *eventRows {
	rows, _ := lru.New[eventRowKey, eventRow](maxEventRows) // It fails only for a size below one.
	return rows
}

// eventRendering is one subscription's execution for one entry of the feed.
type eventRendering struct {
	entry *ent.FeedEntry
	rows  *eventRows
	// It takes no row that was read before notBefore, and newest is when the latest that it has used was read.
	notBefore, newest time.Time
}

type renderingKey struct{}

// renderingOf returns nil outside an event.
func renderingOf(ctx context.Context) *eventRendering {
	r, _ := ctx.Value(renderingKey{}).(*eventRendering)
	return r
}

func (r *eventRendering) use(row eventRow) {
	if row.readAt.After(r.newest) {
		r.newest = row.readAt
	}
}

// shareRows returns rows by ID. Within an event, it fetches only those that no other subscription has read for it.
func shareRows[Row any](ctx context.Context, ids []string, fetch func(ids []string) (map[string]Row, error)) (map[string]Row, error) {
	r := renderingOf(ctx)
	if r == nil {
		return fetch(ids)
	}
	key := eventRowKey{event: feed.CursorOf(r.entry), columns: columnsNeededBy(ctx), kind: reflect.TypeFor[Row]()}
	found, now := make(map[string]Row, len(ids)), time.Now()
	var missing []string
	for _, key.id = range ids {
		if kept, ok := r.rows.Get(key); ok && !kept.readAt.Before(r.notBefore) && now.Sub(kept.readAt) < frameLifetime {
			found[key.id], _ = kept.row.(Row)
			r.use(kept)
		} else {
			missing = append(missing, key.id)
		}
	}
	if missing == nil {
		return found, nil
	}

	meter := allowance.From(ctx)
	before := meter.Bytes()
	fetched, err := fetch(missing)
	if err != nil {
		return nil, err
	}
	for id, row := range fetched {
		read := eventRow{row: row, readAt: now}
		key.id, found[id] = id, row
		r.use(read)
		if meter.Bytes()-before <= maxEventReadBytes {
			r.rows.Add(key, read)
		}
	}
	return found, nil
}

// rowsByID reads a table's rows, without the large columns that the operation has no use for.
func rowsByID[Row ent.Row, Predicate, Order ~clause, Query listQuery[Row, Query, Predicate, Order]](
	ctx context.Context, query func() Query, ids ...string,
) (map[string]Row, error) {
	return shareRows(ctx, ids, func(ids []string) (map[string]Row, error) {
		rows, err := query().Where(sql.FieldIn(idColumn, ids...), onlyNeededColumns(ctx)).All(ctx)
		found := make(map[string]Row, len(rows))
		for _, row := range rows {
			found[row.RowID()] = row
		}
		return found, err
	})
}

// eventObject returns a function that reads the row which an entry of the feed names.
func eventObject[Row ent.Row, Predicate, Order ~clause, Query listQuery[Row, Query, Predicate, Order]](
	query func() Query,
) func(context.Context, string) (Row, error) {
	return func(ctx context.Context, id string) (Row, error) {
		found, err := rowsByID(ctx, query, id)
		row, ok := found[id]
		if err == nil && !ok {
			err = fault.Missing("object", id)
		}
		return row, err
	}
}
