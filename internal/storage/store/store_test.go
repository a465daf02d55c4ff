package store_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/ent/gauge"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// eachStore runs test on the wired store of a server whose jobs wait to be drained.
func eachStore(t *testing.T, test func(t *testing.T, db *store.Store)) {
	t.Helper()
	EachWorld(t, "{format: 1, name: shop}", func(t *testing.T, w *World) { test(t, w.Server.Engine().Store) })
}

const count store.SharedInt = "count"

func TestAChangeCommitsWithItsEventFeedEntryAndJobOrNotAtAll(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		refusal, jobs := errors.New("refused"), 0
		subject := Must(db.Read.Factory.Query().Only(t.Context()))(t).ID
		db.Handle("tally", func(context.Context, string) error {
			jobs++
			return nil
		})
		for _, c := range []struct {
			returned, want error
			commits        int
		}{{refusal, refusal, 0}, {store.CommitAnyway(refusal), refusal, 1}, {nil, nil, 2}, {refusal, refusal, 2}} {
			err := db.Update(access.AsSystem(t.Context()), func(ctx context.Context, tx *store.Tx) error {
				Must(count.Lock(ctx, tx))(t).Reading++
				tx.Record(subject, "counted", nil)
				feed.Publish(tx, domain.TopicCards, domain.Updated, "shop", "subject")
				tx.Enqueue(store.Job{Name: "tally"})
				require.NoError(t, tx.Flush(ctx))
				return c.returned
			})
			require.Equal(t, c.want, err)
			require.NoError(t, db.DrainJobs(t.Context()))
			require.Equal(t, []int{c.commits, c.commits, c.commits, c.commits}, []int{
				int(Must(count.Read(t.Context(), db.Read))(t)), jobs,
				Must(db.Read.Event.Query().Where(event.Subject(subject), event.Type("counted")).Count(t.Context()))(t),
				Must(db.Read.FeedEntry.Query().Where(feedentry.ObjectID("subject")).Count(t.Context()))(t),
			})
		}
	})
}

func TestARealJobRunsOnlyIfItsChangeCommits(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		config := store.Config{SQLitePath: filepath.Join(t.TempDir(), "andon.db"), PostgresURL: Deploy(t, backend).Config.DatabaseURL}
		db, done := Must(store.Open(t.Context(), config))(t), make(chan string, 2)
		db.Handle("note", func(_ context.Context, subject string) error {
			done <- subject
			return nil
		})
		for subject, result := range map[string]error{"rolled back": errors.New("refused"), "committed": nil} {
			require.Equal(t, result, db.Update(t.Context(), func(_ context.Context, tx *store.Tx) error {
				tx.Enqueue(store.Job{Name: "note", Subject: subject})
				return result
			}))
		}
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { db.RunJobs(ctx) })
		require.Equal(t, "committed", <-done)
		cancel()
		running.Wait()
		require.NoError(t, db.Close())
		require.Empty(t, done)
	})
}

func TestATransactionHoldsOneCopyOfEachRow(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		names := make([]string, 12_000) // More than one statement takes.
		write(t, db, func(tx *store.Tx) {
			for i := range names {
				if names[i] = "g" + strconv.Itoa(i); i%12 == 0 {
					tx.Add(&ent.Gauge{ID: names[i]})
				}
			}
		})
		raise := func(ctx context.Context, tx *store.Tx) error {
			rows := Must(store.Each[*ent.Gauge](ctx, tx, names, func(names ...string) *ent.GaugeQuery {
				return tx.Gauge.Query().Where(gauge.IDIn(names...))
			}))(t)
			require.Len(t, rows, 1000)
			first := Must(store.One(ctx, tx, tx.Gauge.Query().Where(gauge.ID("g0"))))(t)
			first.Reading = 7
			require.True(t, slices.Contains(rows, first), "it is the very row that was loaded before")
			return nil
		}
		raised := db.Read.Gauge.Query().Where(gauge.ID("g0"), gauge.Reading(7))
		require.NoError(t, db.View(t.Context(), raise))
		require.Zero(t, Must(raised.Count(t.Context()))(t), "a view writes nothing")
		require.NoError(t, db.Update(t.Context(), raise))
		require.Equal(t, 1, Must(raised.Count(t.Context()))(t))
	})
}

func TestChangesThatLockFirstAndChangesThatReadFirstShareConnections(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		for i := range 12 {
			require.NoError(t, db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
				if i%4 == 0 {
					Must(count.Read(ctx, tx.Client))(t)
				}
				Must(count.Lock(ctx, tx))(t).Reading++
				return nil
			}))
		}
		require.EqualValues(t, 12, Must(count.Read(t.Context(), db.Read))(t))
	})
}

func TestALostRaceIsRunAgainButNotForEver(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		losing := func(times int) error {
			return db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
				Must(count.Lock(ctx, tx))(t).Reading++
				if times--; times >= 0 {
					return errors.Join(tx.Flush(ctx), ent.ErrRowChanged)
				}
				return nil
			})
		}
		require.NoError(t, losing(2))
		require.ErrorIs(t, losing(100), ent.ErrRowChanged)
		require.EqualValues(t, 1, Must(count.Read(t.Context(), db.Read))(t))
	})
}

func TestACallerThatLeavesDoesNotCutItsChangeShort(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		ctx, leave := context.WithCancel(t.Context())
		change := func(ctx context.Context, tx *store.Tx) error {
			leave()
			Must(count.Lock(ctx, tx))(t).Reading++
			return nil
		}
		require.NoError(t, db.Update(ctx, change))
		require.ErrorIs(t, db.Update(ctx, change), context.Canceled)
		require.EqualValues(t, 1, Must(count.Read(t.Context(), db.Read))(t))
	})
}

func TestTextThatPostgresRefusesIsStoredAndFoundAlikeEverywhere(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		const name = "a\x00b\xffc"
		write(t, db, func(tx *store.Tx) { tx.Add(&ent.Gauge{ID: name}) })
		require.Equal(t, "a\uFFFDb\uFFFDc", Must(db.Read.Gauge.Get(t.Context(), name))(t).ID)
	})
}
