package graph

import (
	"context"
	"maps"
	"slices"
	"sync"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/allowance"
)

// maxBatch keeps a statement under both databases' caps on parameters.
const maxBatch = 5000

// batch loads values by key, many at a time, and keeps them.
//
// A data loader batches the keys that arrive within a short wait, which delays every load and
// splits batches on a busy machine. This is instead told which keys to expect as rows are
// read. The first load fetches them all, so a page costs the same statements every time.
type batch[V any] struct {
	fetch func(ctx context.Context, keys ...string) (map[string]V, error)

	// loading is held through a fetch, which itself announces keys, so those have their own lock.
	loading sync.Mutex
	loaded  map[string]V

	expecting sync.Mutex
	expected  []string
}

func (b *batch[V]) expect(keys ...string) {
	b.expecting.Lock()
	defer b.expecting.Unlock()
	b.expected = append(b.expected, keys...)
}

// keep saves loading a value that is already at hand. Call it before any load.
func (b *batch[V]) keep(key string, value V) {
	if b.loaded == nil {
		b.loaded = map[string]V{}
	}
	b.loaded[key] = value
}

// load returns the key's value, or the zero value if it has none.
func (b *batch[V]) load(ctx context.Context, key string) (V, error) {
	b.loading.Lock()
	defer b.loading.Unlock()
	if value, ok := b.loaded[key]; ok || key == "" {
		return value, nil
	}
	if b.loaded == nil {
		b.loaded = map[string]V{}
	}
	for keys := range slices.Chunk(b.takeExpected(key), maxBatch) {
		found, err := allowance.Read(ctx, func(ctx context.Context) (map[string]V, error) { return b.fetch(ctx, keys...) })
		if err != nil {
			return b.loaded[key], err
		}
		for _, key := range keys {
			b.loaded[key] = found[key]
		}
	}
	return b.loaded[key], nil
}

// loadAfter reads what a mutation changed, unless the mutation failed with err.
func (b *batch[V]) loadAfter(ctx context.Context, key string, err error) (none V, _ error) {
	if err != nil {
		return none, err
	}
	return b.load(ctx, key)
}

func (b *batch[V]) loadAll(ctx context.Context, keys []string) ([]V, error) {
	b.expect(keys...)
	values := make([]V, len(keys))
	for i, key := range keys {
		var err error
		if values[i], err = b.load(ctx, key); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// takeExpected returns key and every other that is expected and not yet loaded.
func (b *batch[V]) takeExpected(key string) []string {
	b.expecting.Lock()
	defer b.expecting.Unlock()
	wanted := map[string]bool{key: true}
	for _, other := range b.expected {
		if _, loaded := b.loaded[other]; !loaded && other != "" {
			wanted[other] = true
		}
	}
	b.expected = nil
	return slices.Collect(maps.Keys(wanted))
}

// byID fetches a table's rows, and announces what they link to.
func byID[Row ent.Row, Predicate, Order ~clause, Query listQuery[Row, Query, Predicate, Order]](
	l *loaders, query func() Query,
) func(ctx context.Context, ids ...string) (map[string]Row, error) {
	return func(ctx context.Context, ids ...string) (map[string]Row, error) {
		found, err := rowsByID(ctx, query, ids...)
		for _, row := range found {
			l.expectLinks(row)
		}
		return found, err
	}
}

// byOwner fetches the rows that belong to each key, oldest first, and announces what they link to.
func byOwner[Row ent.Row, Predicate, Order ~clause, Query listQuery[Row, Query, Predicate, Order]](
	l *loaders, query func() Query, column string, owner func(Row) string,
) func(ctx context.Context, keys ...string) (map[string][]Row, error) {
	return func(ctx context.Context, keys ...string) (map[string][]Row, error) {
		rows, err := query().Where(sql.FieldIn(column, keys...), onlyNeededColumns(ctx)).Order(ent.Asc(idColumn)).All(ctx)
		found := map[string][]Row{}
		for _, row := range rows {
			found[owner(row)] = append(found[owner(row)], row)
			l.expectLinks(row)
		}
		return found, err
	}
}
