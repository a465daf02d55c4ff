package feed

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// headGauge is the last position given out, and floorGauge the last one pruned.
	headGauge  store.SharedInt = "feed_head"
	floorGauge store.SharedInt = "feed_floor"
)

// A serial column would not do for positions: transactions commit out of order.
const assignPositions = `
UPDATE feed_entries SET position = numbered.position
FROM (
	SELECT id, CAST($1 AS bigint) + row_number() OVER (ORDER BY id) AS position
	FROM feed_entries WHERE position IS NULL
) AS numbered
WHERE feed_entries.id = numbered.id`

// sequence gives every committed entry a position. One replica at a time does so.
func (h *Hub) sequence(ctx context.Context) error {
	pending, err := h.db.Read.FeedEntry.Query().Where(feedentry.PositionIsNil()).Exist(ctx)
	if err != nil || !pending {
		return err
	}
	return h.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		head, err := headGauge.Lock(ctx, tx)
		if err != nil {
			return err
		}
		result, err := tx.ExecContext(ctx, assignPositions, head.Reading)
		if err != nil {
			return fmt.Errorf("assign positions: %w", err)
		}
		assigned, err := result.RowsAffected()
		head.Reading += assigned
		tx.Wake(sequencedKey)
		return err
	})
}

// Head returns a cursor that lies after every change committed so far.
func (h *Hub) Head(ctx context.Context) (Cursor, error) {
	if err := h.sequence(ctx); err != nil {
		return 0, err
	}
	head, err := headGauge.Read(ctx, h.db.Read)
	return Cursor(head), err
}

// Span returns the last position that was pruned, and the last that was given out.
func Span(ctx context.Context, db *ent.Client) (floor, head int64, err error) {
	if floor, err = floorGauge.Read(ctx, db); err != nil {
		return 0, 0, err
	}
	head, err = headGauge.Read(ctx, db)
	return floor, head, err
}

// ExpireCursors ends every cursor that has been given out, even by a later state of the database
// that is now lost. Positions go on from the clock's microseconds, which no feed has kept pace with.
func ExpireCursors(ctx context.Context, tx *store.Tx) error {
	head, err := headGauge.Lock(ctx, tx)
	if err != nil {
		return err
	}
	floor, err := floorGauge.Lock(ctx, tx)
	if err != nil {
		return err
	}
	itemized, err := itemizedGauge.Lock(ctx, tx)
	if err != nil {
		return err
	}
	head.Reading = max(head.Reading+1, tx.Now.UnixMicro())
	floor.Reading, itemized.Reading = head.Reading, 0
	return nil
}
