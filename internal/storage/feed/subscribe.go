package feed

import (
	"context"
	"strconv"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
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

// Subscription is one reader's place in a topic. It has no goroutine and no queue of its own.
type Subscription struct {
	hub      *Hub
	topic    domain.Topic
	sees     func(factory string) bool
	position Cursor
	// unread directly follow position.
	unread []*ent.FeedEntry
}

// Subscribe follows a topic from just after a cursor, or from now if that is nil, until ctx ends.
// It passes over the factories that sees refuses.
func (h *Hub) Subscribe(ctx context.Context, topic domain.Topic, sees func(factory string) bool, after *Cursor) (*Subscription, error) {
	position, err := h.start(ctx, topic, sees, after)
	if err != nil {
		return nil, err
	}
	h.countSubscribers(1)
	context.AfterFunc(ctx, func() { h.countSubscribers(-1) })
	return &Subscription{hub: h, topic: topic, sees: sees, position: position}, nil
}

// Next waits for the topic's next entry, and never skips one. An error is ctx's, or means
// that the subscription cannot go on.
func (s *Subscription) Next(ctx context.Context) (_ *ent.FeedEntry, err error) {
	for {
		for len(s.unread) > 0 {
			entry := s.unread[0]
			s.position, s.unread = CursorOf(entry), s.unread[1:]
			if entry.Topic == s.topic && s.sees(entry.Factory) {
				return entry, nil
			}
		}
		s.unread = nil // An empty slice would keep its entries in memory during the wait.
		if s.unread, s.position, err = s.hub.next(ctx, s.topic, s.position); err != nil {
			return nil, err
		}
	}
}

// Position is the cursor up to which Next has returned all of the topic's entries.
func (s *Subscription) Position() Cursor { return s.position }

// SkipTo moves on to a later cursor, for a reader that has had the entries between from another.
func (s *Subscription) SkipTo(position Cursor) {
	if skipped := int(position - s.position); skipped > 0 {
		s.position, s.unread = position, s.unread[min(skipped, len(s.unread)):]
	}
}

func (h *Hub) start(ctx context.Context, topic domain.Topic, sees func(string) bool, after *Cursor) (Cursor, error) {
	head, err := h.Head(ctx)
	if err != nil || after == nil {
		return head, err
	}
	if *after > head {
		return 0, fault.New(fault.InvalidInput, "the cursor %s lies beyond this database's feed; read feedCursor again", after)
	}
	return h.skipPruned(ctx, topic, sees, *after)
}
