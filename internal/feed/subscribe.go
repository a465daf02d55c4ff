package feed

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/fault"
)

// Cursor is a position in the feed. All topics share one sequence.
type Cursor int64

const cursorPrefix = "feed_"

// CursorOf returns the position of an entry that has been sequenced.
func CursorOf(entry *ent.FeedEntry) Cursor { return Cursor(*entry.Position) }

// ParseCursor reads what [Cursor.String] wrote.
func ParseCursor(text string) (Cursor, error) {
	digits, ok := strings.CutPrefix(text, cursorPrefix)
	position, err := strconv.ParseInt(digits, 10, 64)
	if !ok || err != nil || position < 0 {
		return 0, fault.New(fault.InvalidInput, "%.40q is not a feed cursor; use one from feedCursor or from an event", text)
	}
	return Cursor(position), nil
}

func (c Cursor) String() string { return cursorPrefix + strconv.FormatInt(int64(c), 10) }

func errExpired() error {
	return fault.New(fault.CursorExpired, "the events after this cursor are no longer kept; read feedCursor, query again, and subscribe after it")
}

// Subscribe returns the entries after a cursor, or from now if it is nil, in order and without
// gaps. The sequence ends with an error: ctx's, or one that means that it cannot go on.
func (h *Hub) Subscribe(ctx context.Context, after *Cursor) (iter.Seq2[*ent.FeedEntry, error], error) {
	position, err := h.start(ctx, after)
	if err != nil {
		return nil, err
	}
	return func(yield func(*ent.FeedEntry, error) bool) {
		h.countSubscribers(1)
		defer h.countSubscribers(-1)
		for {
			entries, err := h.next(ctx, position)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
				position = CursorOf(entry)
			}
		}
	}, nil
}

func (h *Hub) start(ctx context.Context, after *Cursor) (Cursor, error) {
	head, err := h.Head(ctx)
	if err != nil || after == nil {
		return head, err
	}
	if *after > head {
		return 0, fault.New(fault.InvalidInput, "the cursor %s lies beyond this database's feed; read feedCursor again", after)
	}
	floor, err := floorGauge.Read(ctx, h.db.Read)
	if err == nil && *after < Cursor(floor) {
		return 0, errExpired()
	}
	return *after, err
}
