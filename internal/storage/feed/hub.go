package feed

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// recentEntries is how far a subscriber can fall behind before it reads the database.
	recentEntries = 4096
	readBatch     = 500
	// passEvery lets a busy feed's entries share a commit and a read. A quiet feed's do not wait.
	passEvery = 20 * time.Millisecond
)

// Hub follows the feed for one replica, so that its subscribers share one read of each entry.
type Hub struct {
	db      *store.Store
	waiters *Waiters
	logger  *slog.Logger

	mu sync.Mutex
	// recent has consecutive positions, ending at head.
	recent []*ent.FeedEntry
	head   Cursor
	// awaited has the topics that someone is waiting on.
	awaited     map[domain.Topic]*news
	subscribers int
}

// news wakes the subscribers of one topic, so that a busy topic costs those of another nothing.
type news struct {
	came chan struct{}
	// quietUntil is how far the feed has got without the topic. The hub's lock guards it.
	quietUntil Cursor
}

// NewHub returns a hub that starts from the present.
func NewHub(ctx context.Context, db *store.Store, waiters *Waiters, logger *slog.Logger) (*Hub, error) {
	head, err := headGauge.Read(ctx, db.Read)
	return &Hub{db: db, waiters: waiters, logger: logger, head: Cursor(head), awaited: map[domain.Topic]*news{}}, err
}

// Run sequences and follows the feed until ctx ends.
func (h *Hub) Run(ctx context.Context) error {
	written, stopWritten := h.waiters.Listen(outboxKey)
	defer stopWritten()
	sequenced, stopSequenced := h.waiters.Listen(sequencedKey)
	defer stopSequenced()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()

	for sequence := true; ; {
		began := time.Now()
		var err error
		if sequence {
			err = h.sequence(ctx)
		}
		if err == nil {
			select {
			case <-sequenced: // This read covers it.
			default:
			}
			err = h.follow(ctx)
		}
		if err != nil && ctx.Err() == nil {
			h.logger.ErrorContext(ctx, "the feeds are held up", "error", err)
		}
		time.Sleep(passEvery - time.Since(began))

		sequence = true
		select {
		case <-written:
		case <-sequenced:
			sequence = false
		case <-poll.C:
		case <-ctx.Done():
			return nil
		}
	}
}

// follow reads what has been sequenced since head. Only Run calls it, so only it moves head.
func (h *Hub) follow(ctx context.Context) error {
	for {
		entries, err := h.read(ctx, h.head)
		if err != nil || len(entries) == 0 {
			return err
		}
		h.advance(entries)
		if len(entries) < readBatch {
			return nil
		}
	}
}

func (h *Hub) advance(entries []*ent.FeedEntry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	pruned := CursorOf(entries[0]) != h.head+1 // Nobody knows the topics of the entries between.
	if pruned {
		h.recent = nil
	}
	h.recent = append(h.recent, entries...)
	h.recent = h.recent[max(0, len(h.recent)-recentEntries):]
	h.head = CursorOf(entries[len(entries)-1])
	for topic, awaited := range h.awaited {
		if pruned || slices.ContainsFunc(entries, func(entry *ent.FeedEntry) bool { return entry.Topic == topic }) {
			close(awaited.came)
			delete(h.awaited, topic)
		} else {
			awaited.quietUntil = h.head
		}
	}
}

func (h *Hub) read(ctx context.Context, after Cursor) ([]*ent.FeedEntry, error) {
	return h.db.Read.FeedEntry.Query().Where(feedentry.PositionGT(int64(after))).
		Order(ent.Asc(feedentry.FieldPosition)).Limit(readBatch).All(ctx)
}

// next returns the entries that directly follow a cursor. If there are none yet, it waits for news
// of the topic, and returns instead how far the cursor can move without passing any.
func (h *Hub) next(ctx context.Context, topic domain.Topic, after Cursor) ([]*ent.FeedEntry, Cursor, error) {
	h.mu.Lock()
	if h.awaited[topic] == nil {
		h.awaited[topic] = &news{came: make(chan struct{})}
	}
	recent, behind, awaited := h.recent, int(h.head-after), h.awaited[topic]
	h.mu.Unlock()

	switch {
	case behind > len(recent):
		entries, err := h.read(ctx, after)
		if err == nil && (len(entries) == 0 || CursorOf(entries[0]) != after+1) {
			return nil, after, errExpired()
		}
		return entries, after, err
	case behind > 0:
		return recent[len(recent)-behind:], after, nil
	}
	select {
	case <-awaited.came:
	case <-ctx.Done():
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return nil, max(after, awaited.quietUntil), ctx.Err()
}

// Subscribers counts this replica's open subscriptions.
func (h *Hub) Subscribers() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.subscribers
}

// Lag returns the age of the oldest committed entry that the hub has not reached, or zero.
func (h *Hub) Lag(ctx context.Context) (time.Duration, error) {
	h.mu.Lock()
	head := h.head
	h.mu.Unlock()
	oldest, err := h.db.Read.FeedEntry.Query().Where(feedentry.Or(feedentry.PositionIsNil(), feedentry.Position(int64(head)+1))).
		Order(ent.Asc(feedentry.FieldCreatedAt)).First(ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return max(0, h.db.Now().Sub(oldest.CreatedAt)), nil
}

func (h *Hub) countSubscribers(change int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscribers += change
}
