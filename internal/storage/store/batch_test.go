package store_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

type change = func(context.Context, *store.Tx) error

// batched is a store that counts what it sends.
type batched struct {
	*store.Store
	statements, commits atomic.Int64
	// fail is the point at which the next commit meets errBroken.
	fail atomic.Pointer[store.Point]
}

var errBroken, errRefused = errors.New("broken"), errors.New("refused")

func openBatched(t *testing.T, config store.Config) *batched {
	b := &batched{}
	config.ManualJobs = true
	config.OnStatement = func(context.Context, string) { b.statements.Add(1) }
	config.Inject = func(at store.Point) error {
		if at == store.AfterCommit {
			b.commits.Add(1)
		}
		if planned := b.fail.Load(); planned != nil && *planned == at {
			b.fail.Store(nil)
			return errBroken
		}
		return nil
	}
	b.Store = open(t, config)
	return b
}

func eachBatched(t *testing.T, test func(t *testing.T, b *batched)) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) { test(t, openBatched(t, config)) })
}

// together returns each change's answer.
func (b *batched) together(ctx context.Context, changes ...change) []error {
	answers, requests := make([]error, len(changes)), make([]func(), len(changes))
	for i, each := range changes {
		requests[i] = func() { answers[i] = b.UpdateBatched(ctx, store.Reports, each) }
	}
	b.Together(requests...)
	return answers
}

func (b *batched) readings(t *testing.T, names ...store.SharedInt) (readings []int64) {
	for _, name := range names {
		readings = append(readings, Must(name.Read(t.Context(), b.Read))(t))
	}
	return readings
}

// raise adds one to each number, and then gives its answer.
func raise(answer error, names ...store.SharedInt) change {
	return func(ctx context.Context, tx *store.Tx) error {
		for _, name := range names {
			row, err := name.Lock(ctx, tx)
			if err != nil {
				return err
			}
			row.Reading++
		}
		return answer
	}
}

func TestABatchIsOneCommitInWhichEachSeesThoseBeforeItAndKeepsItsOwnAnswer(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		answers := b.together(t.Context(), raise(nil, "a"), raise(errRefused, "a", "b"), raise(nil, "a"), raise(store.CommitAnyway(errRefused), "c"))
		require.Equal(t, []error{nil, errRefused, nil, errRefused}, answers)
		require.Equal(t, []int64{2, 0, 1}, b.readings(t, "a", "b", "c"))
		require.EqualValues(t, 1, b.commits.Load())
	})
}

func TestNothingThatAChangeDoesFailsItsNeighbours(t *testing.T) {
	for name, trouble := range map[string]change{
		"a write that is refused": func(_ context.Context, tx *store.Tx) error {
			tx.Add(&ent.Gauge{ID: "twice"})
			tx.Add(&ent.Gauge{ID: "twice"})
			return nil
		},
		"a query that fails": func(ctx context.Context, tx *store.Tx) error {
			rows, err := tx.QueryContext(ctx, "SELECT nothing FROM nowhere")
			if err == nil {
				err = errors.Join(rows.Err(), rows.Close())
			}
			return err
		},
		"a refusal after a write": func(ctx context.Context, tx *store.Tx) error {
			return errors.Join(raise(nil, "twice")(ctx, tx), tx.Flush(ctx), errRefused)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachBatched(t, func(t *testing.T, b *batched) {
				answers := b.together(t.Context(), raise(nil, "a"), trouble, raise(nil, "a"))
				require.NoError(t, errors.Join(answers[0], answers[2]))
				require.Error(t, answers[1])
				require.Equal(t, []int64{2, 0}, b.readings(t, "a", "twice"))
			})
		})
	}
}

func TestAPanicAndADepartureAreTheirOwnCallers(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		leaving, leave := context.WithCancel(t.Context())
		b.Together(
			func() {
				assert.ErrorIs(t, b.UpdateBatched(leaving, store.Reports, func(ctx context.Context, tx *store.Tx) error {
					tx.RequireCaller()
					return raise(nil, "claimed")(ctx, tx)
				}), context.Canceled)
			},
			func() {
				assert.PanicsWithValue(t, "oh", func() {
					_ = b.UpdateBatched(t.Context(), store.Reports, func(context.Context, *store.Tx) error { panic("oh") })
				})
			},
			func() {
				assert.NoError(t, b.UpdateBatched(t.Context(), store.Reports, func(ctx context.Context, tx *store.Tx) error {
					defer leave()
					return raise(nil, "claimed")(ctx, tx)
				}))
			})
		require.Equal(t, []int64{1}, b.readings(t, "claimed"))
	})
}

func TestABatchIsRunAgainOnlyIfItSurelyWasNotStored(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		changes := []change{raise(nil, "a"), raise(errRefused, "a"), raise(nil, "b")}
		b.fail.Store(new(store.BeforeCommit))
		require.Equal(t, []error{nil, errRefused, nil}, b.together(t.Context(), changes...))
		require.Equal(t, []int64{1, 1}, b.readings(t, "a", "b"))

		b.fail.Store(new(store.AfterCommit))
		require.Equal(t, []error{errBroken, errBroken, errBroken}, b.together(t.Context(), changes...))
		require.Equal(t, []int64{2, 2}, b.readings(t, "a", "b"))
	})
}

func TestAPanicAfterTheCommitHasNoChangeMadeTwice(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		panicking := store.OnCommitted(t.Context(), func(*store.Tx) { panic("oh") })
		require.PanicsWithValue(t, "oh", func() {
			b.Together(
				func() { assert.Error(t, b.UpdateBatched(t.Context(), store.Reports, raise(nil, "a"))) },
				func() { _ = b.UpdateBatched(panicking, store.Reports, raise(nil, "b")) })
		})
		require.Equal(t, []int64{1, 1}, b.readings(t, "a", "b"))
	})
}

func TestABatchThatIsRolledBackIsNotTakenForARestore(t *testing.T) {
	t.Parallel()
	guard := restore.NewGuard(restore.Config{Postgres: true, Logger: slog.New(slog.DiscardHandler)})
	b := openBatched(t, store.Config{PostgresURL: testenv.Postgres(t, nil), Hooks: store.Hooks{Committed: guard.NoteCommit}})
	require.NoError(t, guard.Start(t.Context(), b.Store))
	record := func(ctx context.Context, tx *store.Tx) error {
		tx.Add(&ent.Event{ID: domain.EventID.New(), Subject: "a", Seq: 1, CreatedAt: tx.Now})
		return raise(nil, "a")(ctx, tx)
	}
	// It wants the same lock, so the event is written before it looks.
	confirm := func(ctx context.Context, tx *store.Tx) error {
		return errors.Join(raise(nil, "a")(ctx, tx), guard.Confirm(ctx, tx))
	}
	b.fail.Store(new(store.BeforeCommit))
	require.Equal(t, []error{nil, nil}, b.together(t.Context(), record, confirm))
	require.NoError(t, guard.Watch(t.Context()))
	require.Nil(t, guard.HeldSince())
}

func TestChangesThatWaitForEachOthersLocksBothCommit(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		require.Equal(t, []error{nil, nil}, b.together(t.Context(), raise(nil, "a", "b"), raise(nil, "b", "a")))
		require.Equal(t, []int64{2, 2}, b.readings(t, "a", "b"))
	})
}

func TestALockThatIsHeldElsewhereHoldsUpOnlyTheChangeThatWantsIt(t *testing.T) {
	t.Parallel()
	config := store.Config{PostgresURL: testenv.Postgres(t, nil)}
	b, other := openBatched(t, config), open(t, config)
	held, passed := make(chan struct{}), make(chan struct{})
	var holder errgroup.Group
	holder.Go(func() error {
		return other.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			err := raise(nil, "busy")(ctx, tx)
			close(held)
			<-passed
			return err
		})
	})
	<-held
	b.Together(
		func() {
			defer close(passed)
			assert.NoError(t, b.UpdateBatched(t.Context(), store.Reports, raise(nil, "free")))
		},
		func() { assert.NoError(t, b.UpdateBatched(t.Context(), store.Reports, raise(nil, "busy"))) })
	require.NoError(t, holder.Wait())
	require.Equal(t, []int64{1, 2}, b.readings(t, "free", "busy"))
}

func TestALargerBatchSendsNoMoreStatementsEvenForARunningTotal(t *testing.T) {
	t.Parallel()
	b := openBatched(t, store.Config{PostgresURL: testenv.Postgres(t, nil)})
	statements := func(size int) int64 {
		changes := make([]change, size)
		for i := range changes {
			changes[i] = func(ctx context.Context, tx *store.Tx) error {
				if err := raise(nil, store.SharedInt(fmt.Sprint("own", i)))(ctx, tx); err != nil {
					return err
				}
				total, err := store.Tallied(ctx, tx, "shop", &ent.Gauge{ID: "total"}, tx.Gauge.Get)
				if err != nil {
					return err
				}
				if total.Reading++; i == 1 {
					return errRefused
				}
				return nil
			}
		}
		before := b.statements.Load()
		b.together(t.Context(), changes...)
		return b.statements.Load() - before
	}
	statements(30)
	require.Equal(t, statements(3), statements(30))
	require.Equal(t, []int64{29 + 2 + 29, 3, 0, 2}, b.readings(t, "total", "own0", "own1", "own29"))
}

func TestABatchStoresAndFindsEveryValueAsOneChangeWould(t *testing.T) {
	eachBatched(t, func(t *testing.T, b *batched) {
		texts := []string{"", "NULL", `"{a,\b}" '`, " \n\t", "a\x00b\xff", "漢字 🎉"}
		at := time.Date(2030, time.March, 4, 5, 6, 7, 8000, time.UTC)
		var add, find []change
		for i, text := range texts {
			entry := ent.FeedEntry{ObjectID: text, CreatedAt: at}
			if i%2 == 0 {
				entry.Position, entry.Stop = new(int64(i)), &domain.Stop{Message: store.Storable(text) + "\x00"}
			}
			add = append(add, func(_ context.Context, tx *store.Tx) error {
				tx.Add(new(entry))
				return nil
			})
			find = append(find, func(ctx context.Context, tx *store.Tx) error {
				got, err := tx.FeedEntry.Query().Where(feedentry.ObjectID(text), feedentry.CreatedAt(at)).Only(ctx)
				if err == nil {
					assert.Equal(t, []any{store.Storable(text), entry.Position, entry.Stop}, []any{got.ObjectID, got.Position, got.Stop})
				}
				return err
			})
		}
		require.NoError(t, errors.Join(b.together(t.Context(), add...)...))
		require.NoError(t, errors.Join(b.together(t.Context(), find...)...))
		require.EqualValues(t, 2, b.commits.Load())
	})
}

func TestRacingBatchesLoseNoChangeAndMakeNoneTwice(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) {
		replicas := []*batched{openBatched(t, config)}
		if config.PostgresURL != "" {
			replicas = append(replicas, openBatched(t, config))
		}
		var callers errgroup.Group
		for i := range 200 {
			callers.Go(func() error {
				return replicas[i%len(replicas)].UpdateBatched(t.Context(), store.Reports, raise(nil, store.SharedInt(fmt.Sprint(i%5))))
			})
		}
		require.NoError(t, callers.Wait())
		require.Equal(t, []int64{40, 40, 40, 40, 40}, replicas[0].readings(t, "0", "1", "2", "3", "4"))
	})
}
