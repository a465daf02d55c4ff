// Package store runs transactions and jobs on SQLite or PostgreSQL.
//
// Every change has one shape: lock, load, decide, write. Code inside [Store.Update] locks
// what it will touch, loads rows with [Tx.Enter], [All] or [Get], and changes them as plain structs.
// The rows, their signed events, their feed entries and their jobs then commit together.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/storage/allowance"
)

// Config says where the data is. Only one of SQLitePath and PostgresURL is used.
type Config struct {
	SQLitePath  string
	PostgresURL string
	// PostgresConnections is the most that are open at once. The default depends on whether a pooler is in between.
	PostgresConnections int
	// Now is the only clock that the engine reads. It defaults to the system's.
	Now func() time.Time
	// ManualJobs keeps jobs in memory until [Store.DrainJobs] runs them, in order.
	ManualJobs bool
	// OnStatement, if set, sees the SQL of every statement on Andon's own tables.
	OnStatement func(ctx context.Context, query string)
	// OnBatch, if set, is told how many changes each batch has tried to commit, and with what outcome.
	OnBatch func(changes int, err error)
	// Inject, if set, is asked at each point where the database could fail. Its error stands in for the database's.
	Inject func(at Point) error
	Logger *slog.Logger
	Hooks  Hooks
}

// Hooks are how the layers above take part in each transaction. A store that changes no work needs none.
type Hooks struct {
	// Sign adds a transaction's facts to it as events, just before it commits.
	Sign func(ctx context.Context, tx *Tx, facts []Fact) error
	// Announce, if set, adds the feed entries and notifications that those facts call for.
	Announce func(ctx context.Context, tx *Tx, facts []Fact) error
	// Notify arranges, in an inbox entry's own transaction, for people to be told of it.
	Notify func(tx *Tx, entry *ent.InboxEntry, reminder bool)
	// Committed is told the last event of each transaction that has committed any.
	Committed func(eventID string)
	// Wake tells whoever waits for a key to look again. It is a hint, and may be lost.
	Wake func(key string)
}

// Point is a moment at which the database can fail.
type Point int

// The points. A fault after a commit is a write that succeeded, and was reported to have failed.
const (
	BeforeStatement Point = iota
	BeforeCommit
	AfterCommit
)

// Store is an open, migrated database.
type Store struct {
	// Read queries committed data, outside any transaction.
	Read *ent.Client
	// Lookup is Read for one small row that many requests look up at once.
	Lookup *ent.Client
	// Secrets masks text before it is stored or sent out. [Store.LoadSecrets] sets it.
	Secrets *secret.Masker

	config  Config
	backend *backend
	jobs    *jobs
	// line keeps those who wait for SQLite's writer in order. The pool would pick one at random.
	line sync.Mutex

	queues    [kinds]*queue
	replayer  *sql.DB
	gathering *gathering
}

// Open connects to the database and brings its schema up to date.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Inject == nil {
		config.Inject = func(Point) error { return nil }
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	open := openSQLite
	if config.PostgresURL != "" {
		open = openPostgres
	}
	backend, err := open(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Store{config: config, backend: backend}
	s.Read = s.client(func(ctx context.Context) (entsql.ExecQuerier, error) { return backend.readerFor(ctx), nil })
	if s.jobs, err = backend.newJobs(); err != nil {
		return nil, errors.Join(fmt.Errorf("set up jobs: %w", err), backend.close())
	}
	if s.replayer, s.queues, s.Lookup = newReplayer(), newQueues(s.IsSQLite()), s.Read; !s.IsSQLite() {
		s.Lookup = s.clientOn(&lookups{store: s})
	}
	return s, nil
}

// Now returns the time at the precision that both databases keep.
func (s *Store) Now() time.Time { return s.config.Now().UTC().Truncate(time.Microsecond) }

// Ping reports whether the database answers before ctx ends, and has room: if not, with [ErrNoRoom].
// For one that takes no writes it returns [ErrReadOnly].
// PostgreSQL's driver would wait on a silent connection until the watchdog ends it.
func (s *Store) Ping(ctx context.Context) error {
	pinged := make(chan error, 1)
	go func() {
		err := s.backend.reader.PingContext(ctx)
		if err == nil {
			err = s.backend.room.result(ctx)
		}
		pinged <- err
	}()
	select {
	case err := <-pinged:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close ends every connection.
func (s *Store) Close() error { return errors.Join(s.replayer.Close(), s.backend.close()) }

const (
	// txTimeout bounds a transaction, which its caller's departure does not interrupt. See [Tx.RequireCaller].
	txTimeout = 2 * time.Minute
	// maxTries bounds the reruns of a transaction that lost a race.
	maxTries = 5
)

// Update runs change in a transaction and commits it, unless change returns an error that
// [CommitAnyway] did not wrap. It runs change again if the transaction lost a race, so change must
// have no effect outside tx.
func (s *Store) Update(ctx context.Context, change func(ctx context.Context, tx *Tx) error) error {
	done, err := allowance.Change(ctx)
	if err != nil {
		return err
	}
	defer done()
	return s.updateAlone(ctx, change)
}

func (s *Store) updateAlone(ctx context.Context, change func(ctx context.Context, tx *Tx) error) error {
	for try := 1; ; try++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := s.update(ctx, change)
		if try == maxTries || !lostRace(err) {
			return err
		}
	}
}

func (s *Store) update(caller context.Context, change func(ctx context.Context, tx *Tx) error) error {
	// Only the transaction has the deadline: both drivers would start a goroutine for each statement to watch it.
	ctx := context.WithoutCancel(caller)
	bounded, cancel := context.WithTimeout(ctx, txTimeout)
	defer cancel()
	tx := s.newTx(bounded, s.backend.writer, nil)
	defer tx.abandon()
	tx.caller, tx.needsLocks = caller, !s.IsSQLite()
	if err := tx.lockSQLite(); err != nil {
		return err
	}
	keep, refusal := tx.run(ctx, change)
	if !keep {
		return refusal
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	return cmp.Or(tx.commit(ctx, tx), refusal)
}

// View runs read on one consistent snapshot. What it changes in memory is never written.
func (s *Store) View(ctx context.Context, read func(ctx context.Context, tx *Tx) error) error {
	tx := s.newTx(ctx, s.backend.readerFor(ctx), s.backend.snapshot)
	defer tx.abandon()
	return read(ctx, tx)
}

type committedError struct{ error }

// CommitAnyway marks a refusal whose transaction must commit all the same, so that its record stays.
func CommitAnyway(refusal error) error { return committedError{refusal} }

// backend is what differs between the two databases.
type backend struct {
	dialect        string
	writer, reader *sql.DB
	// lanes are readers for what callers ask to see.
	lanes    [allowance.Lanes]*sql.DB
	snapshot *sql.TxOptions
	newJobs  func() (*jobs, error)
	room     roomCheck
	close    func() error
}

// openReaders makes the pools that read, with no connection yet.
func (b *backend) openReaders(connector preparingConnector, size int) {
	b.reader = newPool(connector, size)
	for lane := range b.lanes {
		b.lanes[lane] = newPool(connector, allowance.Connections)
	}
}

func (b *backend) closePools() error {
	err := b.reader.Close()
	for _, pool := range b.lanes {
		err = errors.Join(err, pool.Close())
	}
	return errors.Join(err, b.writer.Close())
}
