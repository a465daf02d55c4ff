package robustness

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/testenv"
)

const factoryName = "plant"

var errInjected = errors.New("injected fault")

// world is one seed's engine, and everyone who talks to it.
type world struct {
	*engine.Engine
	dice
	t  *testing.T
	db *ent.Client
	// owner is the context of a person.
	owner   context.Context
	elapsed atomic.Int64
	plan    plan

	// trouble is the chance that a request meets a fault, and pending the fault that the current one will meet.
	trouble float64
	pending atomic.Pointer[pendingFault]
	// thinking is set while a model is being asked, and other things happen behind its back.
	thinking bool
	// rushing is set while requests take turns, so that what one finds afterwards may be another's doing.
	rushing bool
	keys    int

	shifts []*shift
	claims []*claim
	// paid counts, by invoice, the payments that really left, and ordered the orders that were acknowledged.
	paid    map[int]int
	ordered map[string]bool

	trace   []string
	reached map[string]int
}

type pendingFault struct {
	at    store.Point
	after atomic.Int32
}

func newWorld(t *testing.T, seed uint64, onPostgres bool) *world {
	t.Helper()
	w := &world{t: t, dice: dice{rand.New(rand.NewPCG(seed, 0))}, paid: map[int]int{}, ordered: map[string]bool{}, reached: map[string]int{}}
	config := store.Config{SQLitePath: filepath.Join(t.ArtifactDir(), "andon.db"), Now: w.now, ManualJobs: true, Inject: w.inject, OnBatch: w.noteBatch}
	if onPostgres {
		config.PostgresURL = testenv.Postgres(t, func(url string) error {
			db, err := store.Open(t.Context(), store.Config{PostgresURL: url, ManualJobs: true})
			if err != nil {
				return err
			}
			return db.Close()
		})
	} else {
		migrated, err := migratedSQLite()
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(config.SQLitePath, migrated, 0o600))
	}
	var err error
	w.Engine, err = engine.Open(t.Context(), engine.Config{
		Store: config, SigningKey: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
		Models: llm.Scripted(w.answer), DefaultModel: "rules", Autonomy: domain.AutonomyAct,
		MaxDefinitionBytes: 1 << 20, MaxItems: 1000, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		defer func() { require.NoError(t, w.Close()) }()
		if t.Failed() {
			w.pending.Store(nil)
			report, err := invariant.Check(context.WithoutCancel(t.Context()), w.Store.Read)
			t.Logf("the checker finds %v (error: %v)", report.Violations, err)
			t.Logf("%s\n\n%s\n\nTo replay it, and keep its SQLite file: go test ./internal/test/robustness -artifacts -run WhateverTheSeed -seed %d -seeds 1 -postgres-every %d",
				w.plan.source, strings.Join(w.trace, "\n"), seed, *postgresEvery)
		}
	})
	w.db, w.owner, w.plan = w.Store.Read, w.as("owner", domain.RoleOwner), w.newPlan()
	_, err = w.Factories.Apply(w.owner, configure.Draft{Source: w.redefine()}, nil)
	require.NoError(t, err)
	w.trouble = pick(w.dice, 0, 0.05, 0.1, 0.25)
	return w
}

// migratedSQLite is the file that each seed starts from. Migrating would be a sixth of its work.
var migratedSQLite = sync.OnceValues(func() (_ []byte, err error) {
	folder, err := os.MkdirTemp("", "andon-seeds-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "andon.db")
	db, err := store.Open(context.Background(), store.Config{SQLitePath: path, ManualJobs: true})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

func (w *world) now() time.Time {
	return time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(w.elapsed.Load()))
}

func (w *world) as(name string, role domain.Role) context.Context {
	return access.With(w.t.Context(), access.Caller{TokenID: name, Name: name, Role: role})
}

var faultNames = map[store.Point]string{
	store.BeforeStatement: "fault before a statement", store.BeforeCommit: "fault before a commit", store.AfterCommit: "fault after a commit",
}

func (w *world) inject(at store.Point) error {
	if planned := w.pending.Load(); planned != nil && planned.at == at && planned.after.Add(-1) == 0 {
		return errInjected
	}
	return nil
}

func (w *world) noteBatch(changes int, err error) {
	if changes > 1 && err == nil {
		w.reached["batch"]++
	} else if changes > 1 {
		w.reached["batch with an unknown outcome"]++
	}
}

// planFault usually returns none.
func (w *world) planFault(requests int) *pendingFault {
	if !w.chance(w.trouble * float64(requests)) {
		return nil
	}
	planned := &pendingFault{at: pick(w.dice, store.BeforeStatement, store.BeforeCommit, store.AfterCommit, store.AfterCommit)}
	planned.after.Store(pick[int32](w.dice, 1, 1, 1, 2, 3))
	if planned.at == store.BeforeStatement {
		planned.after.Store(1 + w.Int32N(25))
	}
	return planned
}

// try makes a request that may meet a fault. Any error but that fault or a refusal is a defect.
func (w *world) try(what string, request func() error) error {
	w.t.Helper()
	outer := w.pending.Load()
	planned := outer
	if !w.rushing {
		planned = w.planFault(1)
	}
	w.pending.Store(planned)
	err := request()
	w.pending.Store(outer)

	result := "ok"
	switch {
	case errors.Is(err, errInjected):
		result = faultNames[planned.at]
		w.reached[result]++
	case fault.As(err) != nil:
		result = string(fault.As(err).Code)
	case err != nil:
		result = err.Error()
	}
	w.trace = append(w.trace, fmt.Sprintf("%10s  %s: %s", time.Duration(w.elapsed.Load()).Truncate(time.Millisecond), what, result))
	w.reached["requests"]++
	if !errors.Is(err, errInjected) && fault.As(err) == nil {
		require.NoError(w.t, err, what)
	}
	return err
}

// insist sends a request again, with the same idempotency key, until it is answered.
func (w *world) insist(what string, request func(key string) error) error {
	w.keys++
	key := fmt.Sprint(w.keys)
	for {
		if err := w.try(what, func() error { return request(key) }); !errors.Is(err, errInjected) {
			return err
		}
	}
}

// all reads rows in the order in which they were made. The world's own reads meet no fault.
func all[Row any, Order ~func(*sql.Selector), Query interface {
	Order(...Order) Query
	All(context.Context) ([]Row, error)
}](w *world, query Query) []Row {
	w.t.Helper()
	defer w.pending.Store(w.pending.Swap(nil))
	rows, err := query.Order(ent.Asc("id")).All(w.t.Context())
	require.NoError(w.t, err)
	return rows
}

// dice are the only source of chance.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// some keeps each element with the given chance.
func some[T any](d dice, p float64, from ...T) []T {
	kept := []T{}
	for _, element := range from {
		if d.chance(p) {
			kept = append(kept, element)
		}
	}
	return kept
}

// withOne calls use with one of the elements, if there is any, and reports whether there was.
func withOne[T any](d dice, from []T, use func(T)) bool {
	if len(from) > 0 {
		use(pick(d, from...))
	}
	return len(from) > 0
}
