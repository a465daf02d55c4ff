// Package notify tells the operator's receivers of each new inbox entry and each reminder, at least once.
//
// A delivery is a row that commits with its entry. The sweep gives due rows to jobs, a few per
// receiver at a time, so that one receiver's backlog never stands in a queue before another's.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/delivery"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	jobName = "notify"
	// maxInFlight is how many tries one receiver has under way, over all replicas.
	maxInFlight = 4

	firstRetry = 5 * time.Second
	lastRetry  = time.Hour
	// tryFor is how long a delivery is tried after its entry has been settled.
	tryFor = 3 * 24 * time.Hour
	// keepFor is how long a finished delivery is kept, for the doctor.
	keepFor = 7 * 24 * time.Hour
)

// Service delivers to one replica's receivers.
type Service struct {
	db        *store.Store
	receivers []*Receiver
	logger    *slog.Logger
	publicURL atomic.Pointer[string]
}

// New returns a service. The store must be given its [Service.Jobs].
func New(db *store.Store, receivers []*Receiver, logger *slog.Logger) *Service {
	s := &Service{db: db, receivers: receivers, logger: logger}
	s.LinkTo("")
	return s
}

// Jobs returns the function that does each of the service's jobs, by name.
func (s *Service) Jobs() map[string]store.Handler {
	return map[string]store.Handler{jobName: s.deliver}
}

// LinkTo sets the address that links start with.
func (s *Service) LinkTo(publicURL string) { s.publicURL.Store(&publicURL) }

// Hook returns the hook [store.Hooks.Notify], which adds a delivery for each receiver.
func Hook(receivers []*Receiver) func(tx *store.Tx, entryID string, reminder bool) {
	return func(tx *store.Tx, entryID string, reminder bool) {
		for _, r := range receivers {
			tx.Add(&ent.Delivery{ID: domain.DeliveryID.New(), Receiver: r.key, EntryID: entryID, Reminder: reminder, CreatedAt: tx.Now, DueAt: new(tx.Now)})
		}
	}
}

// Sweep enqueues the deliveries that are due: new ones, retries, and those whose job was lost.
func (s *Service) Sweep(ctx context.Context) error {
	var errs []error
	for _, r := range s.receivers {
		due, err := r.next(ctx, s.db.Read, s.db.Now())
		if len(due) > 0 {
			err = s.change(ctx, r, func(context.Context, *store.Tx) error { return nil })
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// change edits a receiver's deliveries under its lock, and then enqueues as many as it has room for.
func (s *Service) change(ctx context.Context, r *Receiver, edit func(context.Context, *store.Tx) error) error {
	return s.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, "notify/"+r.key); err != nil {
			return err
		}
		if err := edit(ctx, tx); err != nil {
			return err
		}
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		due, err := r.next(ctx, tx.Client, tx.Now)
		if err != nil {
			return err
		}
		rows, err := store.All(ctx, tx, tx.Delivery.Query().Where(delivery.IDIn(due...)).Order(ent.Asc(delivery.FieldID)))
		for _, row := range rows {
			// A job that has not reported by then is taken for lost.
			row.Enqueued, row.DueAt = true, new(tx.Now.Add(2*r.timeout))
			tx.Enqueue(store.Job{Name: jobName, Subject: row.ID, Outbound: true})
		}
		return err
	})
}

// next lists the due deliveries that the receiver has room for, longest due first.
func (r *Receiver) next(ctx context.Context, db *ent.Client, now time.Time) ([]string, error) {
	its := delivery.Receiver(r.key)
	due, err := db.Delivery.Query().Where(its, delivery.DueAtLTE(now)).Order(ent.Asc(delivery.FieldDueAt, delivery.FieldID)).Limit(maxInFlight).IDs(ctx)
	if len(due) == 0 {
		return nil, err
	}
	inFlight, err := db.Delivery.Query().Where(its, delivery.DueAtGT(now), delivery.Enqueued(true)).Count(ctx)
	if err != nil {
		return nil, err
	}
	return due[:min(len(due), max(0, maxInFlight-inFlight))], nil
}

// deliver is the job. A receiver's failure is recorded, and is not the job's.
func (s *Service) deliver(ctx context.Context, id string) error {
	row, err := s.db.Read.Delivery.Get(ctx, id)
	if err != nil || !row.Enqueued {
		return ent.MaskNotFound(err)
	}
	i := slices.IndexFunc(s.receivers, func(r *Receiver) bool { return r.key == row.Receiver })
	if i < 0 {
		return nil // A replica that has the receiver will enqueue it again.
	}
	entry, err := s.db.Read.InboxEntry.Get(ctx, row.EntryID)
	if err != nil {
		return err
	}
	entry.Summary = s.db.Secrets.Text(entry.Summary) // An earlier version stored it whole.
	r := s.receivers[i]
	result := r.send(ctx, notice{delivery: row, entry: entry, link: *s.publicURL.Load() + "/inbox/" + entry.ID})
	if result.failure != "" {
		if err := ctx.Err(); err != nil {
			return err // The server is stopping, which is no fault of the receiver's.
		}
		s.logger.WarnContext(ctx, "cannot deliver a notification", "receiver", r.key, "entry", entry.ID, "try", row.Tries+1, "cause", result.failure)
	}
	return s.change(context.WithoutCancel(ctx), r, func(ctx context.Context, tx *store.Tx) error {
		current, err := store.One(ctx, tx, tx.Delivery.Query().Where(delivery.ID(id)))
		// Of two jobs for one try, a success counts whenever it comes.
		if current != nil && (current.Enqueued || result.failure == "") {
			record(current, entry, result, tx.Now)
		}
		return err
	})
}

func record(row *ent.Delivery, entry *ent.InboxEntry, result outcome, now time.Time) {
	row.Tries++
	row.Enqueued, row.Failure, row.TriedAt, row.DueAt = false, result.failure, &now, nil
	stale := entry.SettledAt != nil && now.Sub(*entry.SettledAt) > tryFor
	if result.failure != "" && !result.gone && !stale {
		row.DueAt = new(now.Add(min(max(backoff(row.Tries), result.retryAfter), lastRetry)))
	}
}

// backoff doubles with each try, and stops before it can overflow.
func backoff(tries int) time.Duration { return firstRetry << min(tries-1, 16) }

// Prune deletes the deliveries that finished long ago, and those that no replica has touched
// for as long because their receiver is no longer configured.
func (s *Service) Prune(ctx context.Context) error {
	keys := make([]string, len(s.receivers))
	for i, r := range s.receivers {
		keys[i] = r.key
	}
	return s.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		cutoff := tx.Now.Add(-keepFor)
		_, err := tx.Delivery.Delete(ctx, delivery.Or(
			delivery.And(delivery.DueAtIsNil(), delivery.TriedAtLT(cutoff)),
			delivery.And(delivery.DueAtLT(cutoff), delivery.ReceiverNotIn(keys...)),
		))
		return err
	})
}
