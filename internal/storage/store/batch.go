package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/allowance"
)

// UpdateBatched is [Store.Update] for a short change that many callers make at once. Those that arrive while
// others of their kind commit are made in one transaction. Each has rows and locks of its own, and sees and is answered
// as if it had been alone, so change needs to know nothing of this. If a batch fails, each is run alone.
func (s *Store) UpdateBatched(ctx context.Context, kind Kind, change func(ctx context.Context, tx *Tx) error) error {
	done, err := allowance.Change(ctx)
	if err != nil {
		return err
	}
	defer done()
	own := &member{caller: ctx, change: change, alone: true}
	if s.gathering != nil {
		s.gathering.join(own)
	} else if members, release := s.queues[kind].join(own); len(members) == 1 {
		defer release()
	} else if members != nil {
		func() {
			defer release()
			s.commitBatch(members)
		}()
	}
	if own.alone {
		return s.updateAlone(ctx, change)
	}
	return own.answer
}

// member is one change in a batch.
type member struct {
	caller context.Context
	change func(ctx context.Context, tx *Tx) error
	// turn receives the batch that its caller is to commit, or is closed once another has done so.
	turn chan []*member

	// alone means that the batch has stored nothing of it, and has no answer for it.
	alone  bool
	answer error

	batch *batch
	tx    *Tx
	// resume runs it until it has to wait, and pause is how it waits.
	resume func() (struct{}, bool)
	pause  func(struct{}) bool
	state  memberState
	// wanted and read are what it waits for.
	wanted []namedLock
	read   *read
	// wrote is set once the database has been sent any of its writes.
	wrote bool
	// checking is set within [Tx.Once].
	checking bool
}

// memberState is zero while a member runs.
type memberState int

const (
	// A member is sealed once it has made its change in memory.
	sealed memberState = iota + 1
	refused
	// A member leaves the batch for whatever it cannot do there.
	left
)

// errLeft ends the change of a member that will be run again alone.
var errLeft = errors.New("the change has left its batch")

func (m *member) leave() error {
	m.state = left
	return errLeft
}

// wait lets the batch serve what the member has asked for.
func (m *member) wait() error {
	if m.state == left || !m.pause(struct{}{}) {
		return m.leave()
	}
	// What a check reads now may hold the writes of others, which could yet be rolled back.
	if m.state == left || m.checking && m.batch.written > 0 {
		return m.leave()
	}
	return nil
}

// batch runs its members in turns on one goroutine, each until it needs the database. It then
// sends one statement for all who need the same, so a batch costs few more than one change does.
type batch struct {
	// tx sends the statements. It holds no rows.
	tx      *Tx
	members []*member
	// client is that of all members. Its statements are those of the one that is running.
	client  *ent.Client
	running *member
	// sealed is in the order in which they were, and the first so many of them have been written.
	sealed  []*member
	written int
	// carried is what sealed members have left under each lock. See [Carry].
	carried    map[string]any
	holdsTotal bool
	// done has the steps that [Tx.Once] has run, and ending the pieces that [Tx.PinSuccessor] was told of.
	done, ending []string
}

// commitBatch answers each member, or leaves it to be run alone.
func (s *Store) commitBatch(members []*member) {
	ctx := context.WithoutCancel(members[0].caller)
	bounded, cancel := context.WithTimeout(ctx, txTimeout)
	defer cancel()
	b := &batch{tx: s.newTx(bounded, s.backend.writer, nil), members: members, carried: map[string]any{}}
	b.client = s.clientOn(b)
	defer b.tx.abandon()

	// This is deferred, since a panic after the commit must not have the others run again.
	err := errBatchPanicked
	defer func() { b.answer(ctx, err) }()
	err = b.commit(ctx)
}

var errBatchPanicked = errors.New("the commit of a batch panicked")

func (b *batch) commit(ctx context.Context) error {
	if err := b.run(ctx); err != nil {
		return err
	}
	parts := make([]*Tx, len(b.sealed))
	for i, m := range b.sealed {
		parts[i] = m.tx
	}
	return b.tx.commit(ctx, parts...)
}

func (b *batch) answer(ctx context.Context, err error) {
	config := &b.tx.store.config
	if err != nil && (!b.tx.committing || lostRace(err) || Full(err)) {
		config.Logger.DebugContext(ctx, "a batch failed, and its changes are run alone", "changes", len(b.members), "error", err)
		return
	}
	for _, m := range b.members {
		// A refusal may rest on a neighbour's change, so it too stands only if that does.
		if m.alone = m.state == left; err != nil {
			m.answer = err
		}
	}
	if config.OnBatch != nil {
		config.OnBatch(len(b.sealed), err)
	}
}

func (b *batch) run(ctx context.Context) error {
	b.tx.needsLocks = !b.tx.store.IsSQLite()
	if err := b.tx.lockSQLite(); err != nil {
		return err
	}
	for _, m := range b.members {
		var stop func()
		m.batch = b
		m.resume, stop = iter.Pull(m.run)
		defer stop()
	}
	for waiting := slices.Clone(b.members); len(waiting) > 0; {
		var err error
		if waiting, err = b.advance(waiting); err != nil {
			return err
		}
		if err := b.serve(ctx, waiting); err != nil {
			return err
		}
	}
	return b.write(ctx)
}

// advance resumes each member that waits for nothing, and returns those that have not ended.
func (b *batch) advance(members []*member) (waiting []*member, err error) {
	for _, m := range members {
		more := true
		if m.wanted == nil && m.read == nil {
			b.running = m
			_, more = m.resume()
		}
		switch {
		case more:
			waiting = append(waiting, m)
		case m.state == sealed:
			b.seal(m)
		case m.wrote:
			return nil, fmt.Errorf("a change failed after it had written: %w", m.answer)
		}
	}
	return waiting, nil
}

// serve gives some of the waiting members what they wait for. Locks come first, so that
// members who were one step behind the others can share their reads.
func (b *batch) serve(ctx context.Context, waiting []*member) error {
	if granted, err := b.grantLocks(ctx, waiting); granted || err != nil {
		return err
	}
	if slices.ContainsFunc(waiting, func(m *member) bool { return m.read != nil }) {
		if b.tx.sql == nil {
			if err := b.tx.send(ctx, batchLockTimeout); err != nil {
				return err
			}
		}
		return serveReads(ctx, b.tx.Client, waiting)
	}
	if len(waiting) == 0 {
		return nil
	}
	// They wait for each other's locks.
	last := waiting[len(waiting)-1]
	last.state, last.wanted = left, nil
	return nil
}

// run is the member's change, from its start until it is sealed.
func (m *member) run(pause func(struct{}) bool) {
	defer func() {
		if recover() != nil {
			m.state = left // It will panic again, on its caller's own goroutine.
		}
	}()
	if m.pause, m.answer = pause, m.caller.Err(); m.answer != nil {
		m.state = refused
		return
	}
	ctx := context.WithoutCancel(m.caller)
	m.tx = m.newTx(ctx)
	keep, err := m.tx.run(ctx, m.change)
	if keep && m.tx.unwanted() != nil {
		keep, err = false, m.tx.unwanted()
	}
	if keep && !m.tx.needsLocks {
		// With no locks, the next member can be kept from missing this one's change only by finding it written.
		if flushed := m.tx.Flush(ctx); flushed != nil {
			keep, err = false, flushed
		}
	}
	switch m.answer = err; {
	case m.state == left || lostRace(err):
		m.state = left
	case keep:
		m.state = sealed
	default:
		m.state = refused
	}
}

func (m *member) newTx(ctx context.Context) *Tx {
	shared := m.batch.tx
	tx := shared.store.blankTx(ctx)
	tx.caller, tx.member, tx.needsLocks = m.caller, m, shared.needsLocks
	tx.Client = m.batch.client
	return tx
}

// Once runs a check whose verdict holds for the whole transaction. A batch runs it until it has passed.
// The check sees no neighbour's change, so it may remember what it reads as committed.
func (tx *Tx) Once(name string, check func() error) error {
	if tx.member == nil {
		return check()
	}
	b := tx.member.batch
	if slices.Contains(b.done, name) {
		return nil
	}
	tx.member.checking = true
	err := check()
	if tx.member.checking = false; err == nil {
		b.done = append(b.done, name)
	}
	return err
}
