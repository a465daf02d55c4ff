// Package notify tells the operator's receivers of each new inbox entry and each reminder, at least once.
// A webhook can also choose events of orders, runs and factories (event.go).
//
// A delivery is a row that commits with its entry. The sweep starts a job for each receiver that is
// ready, and that job sends what waits for as long as it gets the receiver's turn (turn.go). So a
// receiver has one sender at a time over all replicas, and its backlog holds up no other receiver.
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
	// gatherFor is how long a message to people waits for the rest of a burst.
	gatherFor = time.Second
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

// Hook returns the hook [store.Hooks.Notify], which adds a delivery for each receiver that wants the entry.
func Hook(receivers []*Receiver) func(tx *store.Tx, entry *ent.InboxEntry, reminder bool) {
	return func(tx *store.Tx, entry *ent.InboxEntry, reminder bool) {
		for _, r := range receivers {
			if !r.route.takes(entry, reminder) {
				continue
			}
			due := tx.Now
			if r.format.forPeople() {
				due = due.Add(gatherFor)
			}
			tx.Add(&ent.Delivery{ID: domain.DeliveryID.New(), Receiver: r.key, EntryID: entry.ID, Reminder: reminder, CreatedAt: tx.Now, DueAt: &due})
		}
	}
}

// Sweep enqueues a job for each receiver that is ready. One job too many finds that it is not its turn.
func (s *Service) Sweep(ctx context.Context) error {
	var errs []error
	for _, r := range s.receivers {
		ready, err := r.ready(ctx, s.db.Read, s.db.Now())
		if ready {
			err = s.db.Update(ctx, func(_ context.Context, tx *store.Tx) error {
				tx.Enqueue(store.Job{Name: jobName, Subject: r.key, Outbound: true})
				return nil
			})
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// deliver is the job. A receiver's failure is recorded, and is not the job's.
func (s *Service) deliver(ctx context.Context, key string) error {
	i := slices.IndexFunc(s.receivers, func(r *Receiver) bool { return r.key == key })
	if i < 0 {
		return nil // A replica that has the receiver will enqueue it again.
	}
	for {
		if tried, err := s.try(ctx, s.receivers[i]); !tried || err != nil {
			return err
		}
	}
}

// try sends one message, if it is the receiver's turn.
func (s *Service) try(ctx context.Context, r *Receiver) (tried bool, _ error) {
	// However slow the database is, nothing is sent once the turn may be another's.
	inTurn, cancel := context.WithTimeout(ctx, r.turnLength())
	defer cancel()
	notices, err := s.takeTurn(ctx, r)
	if len(notices) == 0 || err != nil {
		return false, err
	}
	m, err := s.compose(ctx, notices)
	if err != nil {
		return false, err
	}
	result := r.send(inTurn, m)
	if result.failure != "" {
		if err := ctx.Err(); err != nil {
			return false, err // The server is stopping, which is no fault of the receiver's.
		}
		first := notices[0]
		s.logger.WarnContext(ctx, "cannot deliver a notification",
			"receiver", r.key, "entry", first.delivery.EntryID, "event", first.delivery.Event, "entries", m.entries, "try", first.delivery.Tries, "cause", result.failure)
	}
	return true, s.endTurn(context.WithoutCancel(ctx), r, notices, result)
}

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
			delivery.And(delivery.DueAtIsNil(), delivery.TriedAtIsNil(), delivery.CreatedAtLT(cutoff)),
			delivery.And(delivery.DueAtLT(cutoff), delivery.ReceiverNotIn(keys...)),
		))
		return err
	})
}
