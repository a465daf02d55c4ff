package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/delivery"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// maxBurst is the most deliveries that one message to people stands for.
	maxBurst = 1000

	firstRetry = 5 * time.Second
	// lastRetry also bounds what a receiver may ask for with Retry-After.
	lastRetry = time.Hour
	// tryFor is how long a webhook is tried after its entry has been settled, or after its event.
	tryFor = 3 * 24 * time.Hour
)

// notice is a delivery with the entry that it tells of. One that tells of an event has none.
type notice struct {
	delivery *ent.Delivery
	entry    *ent.InboxEntry
}

// restsUntil is the time before which the receiver is sent nothing, in Unix microseconds. Its lock is the receiver's.
func (r *Receiver) restsUntil() store.SharedInt { return store.SharedInt("notify/" + r.key) }

// turnLength is how long a sender has to report, before it is taken for lost.
func (r *Receiver) turnLength() time.Duration { return 2 * r.timeout }

// ready reports whether a delivery is due, while the receiver is neither resting nor being sent to.
func (r *Receiver) ready(ctx context.Context, db *ent.Client, now time.Time) (bool, error) {
	its := delivery.Receiver(r.key)
	if due, err := db.Delivery.Query().Where(its, delivery.DueAtLTE(now)).Exist(ctx); !due || err != nil {
		return false, err
	}
	if until, err := r.restsUntil().Read(ctx, db); now.UnixMicro() < until || err != nil {
		return false, err
	}
	busy, err := db.Delivery.Query().Where(its, delivery.DueAtGT(now), delivery.Enqueued(true)).Exist(ctx)
	return !busy && err == nil, err
}

// takeTurn returns what the next message tells, oldest first, or nothing if the receiver is not ready.
// No other sender gets a turn until [Service.endTurn], or until this one has run out.
func (s *Service) takeTurn(ctx context.Context, r *Receiver) (notices []notice, err error) {
	err = s.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		notices = nil
		if _, err := r.restsUntil().Lock(ctx, tx); err != nil {
			return err
		}
		if ready, err := r.ready(ctx, tx.Client, tx.Now); !ready {
			return err
		}
		waiting, err := r.waiting(ctx, tx)
		for _, n := range waiting {
			if !r.needs(n) {
				n.delivery.Enqueued, n.delivery.DueAt = false, nil
				continue
			}
			n.delivery.Tries++
			n.delivery.Enqueued, n.delivery.DueAt = true, new(tx.Now.Add(r.turnLength()))
			notices = append(notices, n)
		}
		return err
	})
	return notices, err
}

// needs reports whether a notice is still worth sending. An event is not, if its webhook has become a receiver for people.
func (r *Receiver) needs(n notice) bool {
	if r.format.forPeople() {
		return n.entry != nil && n.entry.SettledAt == nil
	}
	return n.entry != nil || n.isEvent()
}

// waiting loads a webhook's next delivery. For people it loads all that wait, due or not.
// An entry is nil if it no longer exists.
func (r *Receiver) waiting(ctx context.Context, tx *store.Tx) ([]notice, error) {
	limit := 1
	if r.format.forPeople() {
		limit = maxBurst
	}
	rows, err := store.All(ctx, tx, tx.Delivery.Query().Where(delivery.Receiver(r.key), delivery.DueAtNotNil()).
		Order(ent.Asc(delivery.FieldDueAt, delivery.FieldID)).Limit(limit))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b *ent.Delivery) int { return strings.Compare(a.ID, b.ID) })
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.EntryID
	}
	entries, err := tx.InboxEntry.Query().Where(inboxentry.IDIn(ids...)).All(ctx)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]*ent.InboxEntry, len(entries))
	for _, entry := range entries {
		byID[entry.ID] = entry
	}
	notices := make([]notice, len(rows))
	for i, row := range rows {
		notices[i] = notice{row, byID[row.EntryID]}
	}
	return notices, nil
}

// endTurn records how a message went, and lets the receiver rest.
func (s *Service) endTurn(ctx context.Context, r *Receiver, notices []notice, result outcome) error {
	ids, sent := make([]string, len(notices)), make(map[string]notice, len(notices))
	for i, n := range notices {
		ids[i], sent[n.delivery.ID] = n.delivery.ID, n
	}
	return s.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		until, err := r.restsUntil().Lock(ctx, tx)
		if err != nil {
			return err
		}
		rest := r.interval
		if result.failure != "" {
			rest = max(rest, firstRetry, result.retryAfter)
		}
		if rest > 0 { // Otherwise a replica whose clock is behind would wait for nothing.
			until.Reading = max(until.Reading, tx.Now.Add(rest).UnixMicro())
		}
		rows, err := store.All(ctx, tx, tx.Delivery.Query().Where(delivery.IDIn(ids...)))
		for _, row := range rows {
			// A sender that was taken for lost leaves the row to the one that has tried since.
			if n := sent[row.ID]; row.Enqueued && row.Tries == n.delivery.Tries {
				record(row, n.entry, result, tx.Now)
			}
		}
		return err
	})
}

// record has a delivery that failed back off by itself, so that one which is always refused holds up no later one.
func record(row *ent.Delivery, entry *ent.InboxEntry, result outcome, now time.Time) {
	row.Enqueued, row.Failure, row.TriedAt, row.DueAt = false, result.failure, &now, nil
	over := &row.CreatedAt // An event is over as soon as it has happened.
	if entry != nil {
		over = entry.SettledAt
	}
	stale := over != nil && now.Sub(*over) > tryFor
	if result.failure != "" && !result.gone && !stale {
		row.DueAt = new(now.Add(min(backoff(row.Tries), lastRetry)))
	}
}

// backoff doubles with each try, and stops before it can overflow.
func backoff(tries int) time.Duration { return firstRetry << min(tries-1, 16) }
