package configure

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// followedGauge is the time, in Unix microseconds, until which a factory that is made now has followers.
	// The lock that addFactory takes guards it too.
	followedGauge store.SharedInt = "followed_until"
	// followMargin is how long one call of FollowReceipts lasts, at least.
	followMargin = 12 * time.Hour
)

// FollowReceipts has receipts enter the feed, in the factories that sees accepts and in new ones. That lasts for
// long enough that a subscriber who leaves within 12 hours can resume for as long as events are kept.
// It writes a factory's row at most once in that time.
func (s *Service) FollowReceipts(ctx context.Context, sees func(factory string) bool) error {
	needed := s.Store.Now().Add(s.FeedRetention).Add(followMargin)
	until := needed.Add(followMargin)
	if err := s.followNewFactories(ctx, needed, until); err != nil {
		return err
	}
	names, err := s.Store.Read.Factory.Query().Where(entfactory.Or(entfactory.FollowedUntilIsNil(), entfactory.FollowedUntilLT(needed))).
		Select(entfactory.FieldName).Strings(ctx)
	return store.Sweep(names, err, func(name string) error {
		if !sees(name) {
			return nil
		}
		// The lock waits for receipts that are under way, and every later one reads the new time.
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			row, err := factory.Lock(ctx, tx, name)
			if err == nil {
				row.FollowedUntil = &until
			}
			return err
		})
	})
}

func (s *Service) followNewFactories(ctx context.Context, needed, until time.Time) error {
	if reading, err := followedGauge.Read(ctx, s.Store.Read); err != nil || reading >= needed.UnixMicro() {
		return err
	}
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, allPauseLock); err != nil {
			return err
		}
		row, err := followedGauge.Lock(ctx, tx)
		if err == nil {
			row.Reading = until.UnixMicro()
		}
		return err
	})
}

// inheritFollowers lets a subscription that is already open have a new factory's receipts.
func inheritFollowers(ctx context.Context, tx *store.Tx, row *ent.Factory) error {
	reading, err := followedGauge.Read(ctx, tx.Client)
	if reading != 0 {
		row.FollowedUntil = new(time.UnixMicro(reading).UTC())
	}
	return err
}
