package feed

import (
	"context"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/ent/gauge"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	pruneBatch = 5000

	// itemizedGauge counts the positions, back from the floor, that the floors of each topic and factory account for.
	// Nothing is known of what was pruned before those.
	itemizedGauge = floorGauge + "_itemized"
)

// floorPrefix and a factory's name make the gauge that has the last position pruned from its part of a topic.
// The lock of floorGauge guards all of these.
func floorPrefix(topic domain.Topic) string { return string(floorGauge) + "/" + string(topic) + "/" }

// Prune forgets entries older than keep. A cursor expires once an entry that its reader would have had is gone.
func (h *Hub) Prune(ctx context.Context, keep time.Duration) error {
	for {
		oldest, err := h.db.Read.FeedEntry.Query().Where(feedentry.PositionNotNil()).
			Order(ent.Asc(feedentry.FieldPosition)).Limit(pruneBatch).
			Select(feedentry.FieldPosition, feedentry.FieldCreatedAt, feedentry.FieldTopic, feedentry.FieldFactory).All(ctx)
		if err != nil {
			return err
		}
		var last int64
		floors := map[string]int64{}
		for _, entry := range oldest {
			if h.db.Now().Sub(entry.CreatedAt) <= keep {
				break
			}
			last = *entry.Position
			floors[floorPrefix(entry.Topic)+entry.Factory] = last
		}
		if last == 0 {
			return nil
		}
		if err := h.pruneThrough(ctx, last, floors); err != nil {
			return err
		}
	}
}

func (h *Hub) pruneThrough(ctx context.Context, position int64, floors map[string]int64) error {
	return h.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		floor, err := floorGauge.Lock(ctx, tx)
		if err != nil {
			return err
		}
		itemized, err := itemizedGauge.Lock(ctx, tx)
		if err != nil {
			return err
		}
		rise := max(0, position-floor.Reading)
		floor.Reading, itemized.Reading = floor.Reading+rise, itemized.Reading+rise
		for name, last := range floors {
			row, err := store.One(ctx, tx, tx.Gauge.Query().Where(gauge.ID(name)))
			if err != nil {
				return err
			}
			if row == nil {
				row = &ent.Gauge{ID: name}
				tx.Add(row)
			}
			row.Reading = max(row.Reading, last)
		}
		_, err = tx.FeedEntry.Delete(ctx, feedentry.PositionLTE(position))
		return err
	})
}

// skipPruned moves a cursor past what has been pruned, unless its reader would miss an entry so.
// A feed that has been quiet keeps its cursor, however busy the others were.
func (h *Hub) skipPruned(ctx context.Context, topic domain.Topic, sees func(factory string) bool, after Cursor) (Cursor, error) {
	// One statement reads them all as they stood together.
	rows, err := h.db.Read.Gauge.Query().Where(sql.FieldHasPrefix(gauge.FieldID, string(floorGauge))).All(ctx)
	if err != nil {
		return 0, err
	}
	var floor, itemized Cursor
	for _, row := range rows {
		switch factory, ofTopic := strings.CutPrefix(row.ID, floorPrefix(topic)); {
		case row.ID == string(floorGauge):
			floor = Cursor(row.Reading)
		case row.ID == string(itemizedGauge):
			itemized = Cursor(row.Reading)
		case ofTopic && sees(factory) && Cursor(row.Reading) > after:
			return 0, errExpired()
		}
	}
	if after < floor-itemized {
		return 0, errExpired()
	}
	return max(after, floor), nil
}
