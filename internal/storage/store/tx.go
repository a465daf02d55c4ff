package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/secret"
)

// Tx is one transaction. Its queries see what it changed in memory only after [Tx.Flush].
type Tx struct {
	*ent.Client
	// Now is when the transaction last took a lock.
	Now time.Time

	store *Store
	// sql is nil until the first statement, which lets a first lock travel with the BEGIN.
	sql        *sql.Tx
	begin      func(opening string) (*sql.Tx, error)
	needsLocks bool
	secrets    *secret.Masker
	locks      map[string]lockMode
	rows       rowSet
	deferred   []func(ctx context.Context) error
	facts      []Fact
	jobs       []Job
	wakeKeys   []string
	// needsCaller is set if the transaction is of use only to a caller that gets its answer.
	needsCaller bool
	caller      context.Context
	// committing is set from when a failure no longer proves that nothing was stored.
	committing bool
	// member is set for a change in a batch, and carried is what it has from [Carry].
	member  *member
	carried map[string]any
}

func (s *Store) blankTx(ctx context.Context) *Tx {
	return &Tx{Now: s.Now(), store: s, secrets: s.secretsFor(ctx), locks: map[string]lockMode{}}
}

func (s *Store) newTx(ctx context.Context, pool *sql.DB, options *sql.TxOptions) *Tx {
	tx := s.blankTx(ctx)
	tx.begin = func(opening string) (*sql.Tx, error) { return pool.BeginTx(withOpening(ctx, opening), options) }
	tx.Client = s.client(func(context.Context) (entsql.ExecQuerier, error) {
		err := tx.open("")
		return tx.sql, err
	})
	return tx
}

// open begins the transaction if nothing has yet. The opening statement may be empty.
func (tx *Tx) open(opening string) (err error) {
	if tx.sql != nil {
		return nil
	}
	if tx.sql, err = tx.begin(opening); err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	return nil
}

// lockSQLite begins a transaction on SQLite, which is to take its one lock.
func (tx *Tx) lockSQLite() error {
	if tx.needsLocks {
		return nil
	}
	tx.store.line.Lock()
	defer tx.store.line.Unlock()
	err := tx.open("")
	tx.Now = tx.store.Now()
	return err
}

// abandon rolls back whatever has not been committed.
func (tx *Tx) abandon() {
	if tx.sql != nil {
		_ = tx.sql.Rollback() // If that fails, the database does it when the connection closes.
	}
}

// Fact is something that happened to a subject, to be signed into the subject's chain.
type Fact struct {
	Subject string
	Type    string
	Data    Data
	// ReceiptID names the receipt that the fact is about, for the feed. It is not signed.
	ReceiptID string
}

// Data is the JSON object that a fact reports. It holds names and codes, and digests in place of text.
type Data map[string]any

// Record adds a fact to the chain of a subject that the transaction has locked.
func (tx *Tx) Record(subject, factType string, data Data) {
	tx.facts = append(tx.facts, Fact{Subject: subject, Type: factType, Data: data})
}

// RecordReceipt is [Tx.Record] for a fact that reports a receipt.
func (tx *Tx) RecordReceipt(subject, factType, receiptID string, data Data) {
	tx.facts = append(tx.facts, Fact{Subject: subject, Type: factType, Data: data, ReceiptID: receiptID})
}

// Enqueue adds a job that starts once the transaction has committed.
func (tx *Tx) Enqueue(job Job) { tx.jobs = append(tx.jobs, job) }

// Notify has people told of an inbox entry, or reminded of it, once the transaction has committed.
func (tx *Tx) Notify(entry *ent.InboxEntry, reminder bool) {
	tx.store.config.Hooks.Notify(tx, entry, reminder)
}

// Wake wakes those who wait for a key, once the transaction has committed.
func (tx *Tx) Wake(key string) {
	if !slices.Contains(tx.wakeKeys, key) {
		tx.wakeKeys = append(tx.wakeKeys, key)
	}
}

// RequireCaller marks a transaction that hands its caller something to act on, such as a claim or a
// lease. It does not commit if that caller has left, since nobody would act.
func (tx *Tx) RequireCaller() { tx.needsCaller = true }

// Defer runs step at the start of the next flush. It lets code that does no I/O ask for some.
func (tx *Tx) Defer(step func(ctx context.Context) error) { tx.deferred = append(tx.deferred, step) }

// Flush writes what has changed in memory.
func (tx *Tx) Flush(ctx context.Context) error {
	if err := tx.runDeferred(ctx); err != nil {
		return err
	}
	updates, inserts := tx.rows.changes()
	return tx.apply(ctx, updates, inserts)
}

func (tx *Tx) runDeferred(ctx context.Context) error {
	for len(tx.deferred) > 0 {
		step := tx.deferred[0]
		tx.deferred = tx.deferred[1:]
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// run makes a change in memory, with all that follows from it. It reports whether there is anything to keep.
func (tx *Tx) run(ctx context.Context, change func(ctx context.Context, tx *Tx) error) (keep bool, refusal error) {
	refusal = change(ctx, tx)
	if marked, ok := errors.AsType[committedError](refusal); ok {
		refusal = marked.error
	} else if refusal != nil {
		return false, refusal
	}
	if err := tx.sign(ctx); err != nil {
		return false, err
	}
	return true, refusal
}

func (tx *Tx) sign(ctx context.Context) error {
	if err := tx.runDeferred(ctx); err != nil || len(tx.facts) == 0 {
		return err
	}
	hooks := tx.store.config.Hooks
	if err := hooks.Sign(ctx, tx, tx.facts); err != nil {
		return fmt.Errorf("sign events: %w", err)
	}
	if hooks.Announce != nil {
		if err := hooks.Announce(ctx, tx, tx.facts); err != nil {
			return fmt.Errorf("announce events: %w", err)
		}
	}
	return tx.runDeferred(ctx)
}

// unwanted says why, if the change is of use only to a caller that has left.
func (tx *Tx) unwanted() error {
	if tx.needsCaller {
		return tx.caller.Err()
	}
	return nil
}

// commit ends the transaction, in which some changes have been written: its own, or those of a batch.
func (tx *Tx) commit(ctx context.Context, changes ...*Tx) error {
	if err := tx.open(""); err != nil {
		return err
	}
	var added []Job
	for _, change := range changes {
		added = append(added, change.jobs...)
	}
	if err := tx.store.jobs.insert(ctx, tx.sql, added); err != nil {
		return fmt.Errorf("enqueue jobs: %w", err)
	}
	config := &tx.store.config
	if err := config.Inject(BeforeCommit); err != nil {
		return err
	}
	for _, change := range changes {
		if err := change.unwanted(); err != nil {
			return err
		}
	}
	tx.committing = true
	if err := tx.sql.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	tx.store.jobs.committed(added)
	for _, change := range slices.Backward(changes) {
		if events := Loaded[*ent.Event](change); len(events) > 0 {
			config.Hooks.Committed(events[len(events)-1].ID)
			break
		}
	}
	if err := config.Inject(AfterCommit); err != nil {
		return err
	}
	for _, change := range changes {
		for _, key := range change.wakeKeys {
			config.Hooks.Wake(key)
		}
		if see, ok := change.caller.Value(committedKey{}).(func(*Tx)); ok {
			see(change)
		}
	}
	return nil
}

type committedKey struct{}

// OnCommitted has see called with each transaction that commits in the new context, before its caller goes on.
// It may look at the rows that are [Loaded], and must send no statement.
func OnCommitted(ctx context.Context, see func(*Tx)) context.Context {
	return context.WithValue(ctx, committedKey{}, see)
}
