package store_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/gauge"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestOverlappingScopesExcludeEachOther(t *testing.T) {
	type locker func(ctx context.Context, tx *store.Tx) error
	scope := func(order, piece string) locker {
		return func(ctx context.Context, tx *store.Tx) error {
			return tx.Lock(ctx, store.Scope{Factory: "shop", Order: order, Piece: piece})
		}
	}
	tally := func(ctx context.Context, tx *store.Tx) error { return tx.LockTally(ctx, "shop", "order") }
	share := func(ctx context.Context, tx *store.Tx) error { return tx.ShareFactory(ctx, "shop") }
	name := func(ctx context.Context, tx *store.Tx) error { return tx.LockName(ctx, "name") }

	eachStore(t, func(t *testing.T, db *store.Store) {
		// A shared lock does not exclude itself, so only one racer takes the first of each pair.
		for pair, lockers := range map[string][2]locker{
			"piece and piece":   {scope("order", "a"), scope("order", "a")},
			"piece and order":   {scope("order", "a"), scope("order", "")},
			"order and factory": {scope("order", ""), scope("", "")},
			"run and factory":   {scope("", "run"), scope("", "")},
			"share and factory": {share, scope("", "")},
			"tally and tally":   {tally, tally},
			"tally and order":   {tally, scope("order", "")},
			"name and name":     {name, name},
		} {
			write(t, db, func(tx *store.Tx) { tx.Add(&ent.Gauge{ID: pair}) })
			const rounds = 10
			Race(3, func(i int) string {
				for range rounds {
					err := db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
						if err := lockers[min(i, 1)](ctx, tx); err != nil {
							return err
						}
						reading, err := store.SharedInt(pair).Read(ctx, tx.Client)
						_, setErr := tx.Gauge.Set(ctx, gauge.FieldReading, reading+1, gauge.ID(pair))
						return errors.Join(err, setErr)
					})
					if err != nil {
						t.Error(err)
					}
				}
				return ""
			})
			require.EqualValues(t, 3*rounds, Must(store.SharedInt(pair).Read(t.Context(), db.Read))(t), pair)
		}
	})
}

// SQLite has one writer, so it has neither transactions side by side nor deadlocks.
func TestPiecesOfOneOrderChangeSideBySideAndADeadlockIsRunAgain(t *testing.T) {
	t.Parallel()
	db := open(t, store.Config{PostgresURL: Deploy(t, Postgres).Config.DatabaseURL})

	var bothHoldOne sync.WaitGroup
	bothHoldOne.Add(2)
	results := Race(2, func(i int) string {
		meet := sync.OnceFunc(func() {
			bothHoldOne.Done()
			bothHoldOne.Wait()
		})
		return Code(i, db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			own := tx.Lock(ctx, store.Scope{Factory: "shop", Order: "order", Piece: strconv.Itoa(i)})
			meet()
			return errors.Join(own, tx.Lock(ctx, store.Scope{Factory: "shop", Order: "order", Piece: strconv.Itoa(1 - i)}))
		}))
	})
	require.Equal(t, map[string]int{"": 2}, results)
}
