package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
)

type lockMode int

const (
	shared lockMode = iota + 1
	// carrying is exclusive, but in a batch its holder needs nothing written first. See [Carry].
	carrying
	exclusive
)

func (m lockMode) inDatabase() lockMode {
	if m == carrying {
		return exclusive
	}
	return m
}

// namedLock is one name of a [Guard].
type namedLock struct {
	name  string
	mode  lockMode
	depth int
	// inBatch is set for one that keeps only the members of a batch apart.
	inBatch bool
}

// Guard names a lock, after those that are shared on the way to it.
type Guard []string

// Scope is a place in the one order of locks: factory, work order, then a piece or a run
// that stands alone. Its narrowest part is locked exclusively and the rest are shared, so a
// thousand pieces of one order change side by side, and a change to the order excludes them all.
type Scope struct {
	Factory string
	Order   string
	Piece   string
}

// Guard returns the scope's lock.
func (s Scope) Guard() Guard {
	path := Guard{factoryLock(s.Factory)}
	for _, name := range []string{s.Order, s.Piece} {
		if name != "" {
			path = append(path, name)
		}
	}
	return path
}

// Lock takes the scope until the transaction ends. SQLite has one writer, and needs no locks.
func (tx *Tx) Lock(ctx context.Context, scope Scope) error {
	return tx.lock(ctx, scope.Guard(), exclusive)
}

// ShareFactory keeps a factory's definition and pause from changing until the transaction ends.
func (tx *Tx) ShareFactory(ctx context.Context, name string) error {
	return tx.lock(ctx, []string{factoryLock(name)}, shared)
}

// LockTally serialises the few steps in which pieces of one order must see each other: its last
// items ending, meeting an item that others wait for, and spending from its budget. It is held briefly.
func (tx *Tx) LockTally(ctx context.Context, factory, orderID string) error {
	return tx.lock(ctx, tally(factory, orderID), exclusive)
}

func tally(factory, id string) Guard { return Guard{factoryLock(factory), id, id + "/tally"} }

// Tallied takes the tally of an order or a factory only to change its running total, and returns the row of that.
// If there is none yet, it adds fresh.
func Tallied[R ent.Row](ctx context.Context, tx *Tx, factory string, fresh R, get func(context.Context, string) (R, error)) (R, error) {
	return Carry(ctx, tx, tally(factory, fresh.RowID()), func() (R, error) {
		row, err := Get(ctx, tx, fresh.RowID(), get)
		if ent.IsNotFound(err) {
			tx.Add(fresh)
			return fresh, nil
		}
		return row, err
	}, func(last R) R { return tx.rows.hold(last.Snapshot()).(R) })
}

// The ending piece first waits for those who pinned it, and is skipped from then on, so pins form no cycle.
// The newest piece is the least likely to be held up by one.
const pinSuccessor = `
WITH ending AS MATERIALIZED (SELECT FROM pieces WHERE id = $2 FOR NO KEY UPDATE)
SELECT 1 FROM pieces
WHERE EXISTS (SELECT FROM ending) AND order_id = $1 AND NOT ended AND NOT covered AND id <> ALL (string_to_array($3, ' '))
ORDER BY id DESC LIMIT 1 FOR SHARE SKIP LOCKED`

// PinSuccessor looks for another piece of the order that is under way, and keeps it from ending
// until this transaction has. That piece will see that this one has ended. SQLite pins none.
func (tx *Tx) PinSuccessor(ctx context.Context, orderID, endingPieceID string) (found bool, err error) {
	if !tx.needsLocks {
		return false, nil
	}
	ending, others := []string{endingPieceID}, namedLock{name: orderID + "/ending", mode: shared, inBatch: true}
	if tx.member != nil {
		// A transaction's row locks do not keep out its own members. Two batches that pin before all of their pieces are locked could wait for each other.
		b := tx.member.batch
		b.ending = append(b.ending, endingPieceID)
		ending = b.ending
		if err := tx.take(ctx, others); err != nil {
			return false, err
		}
		if _, err := tx.finds(ctx, "SELECT 1 FROM pieces WHERE id = $1 FOR NO KEY UPDATE", endingPieceID); err != nil {
			return false, err
		}
	}
	// A batch's members have each locked their own piece, so they ask alike, and are answered by one search.
	if found, err = tx.finds(ctx, pinSuccessor, orderID, ending[0], strings.Join(ending, " ")); err != nil {
		return false, fmt.Errorf("pin a successor of %s: %w", endingPieceID, err)
	}
	if others.mode = exclusive; !found && tx.member != nil {
		err = tx.take(ctx, others) // It waits for the members that may have pinned it.
	}
	return found, err
}

func (tx *Tx) finds(ctx context.Context, query string, args ...any) (bool, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	found := rows.Next()
	return found, errors.Join(rows.Err(), rows.Close())
}

// LockName takes a lock outside the order of scopes. Take it before any scope.
func (tx *Tx) LockName(ctx context.Context, name string) error {
	return tx.lock(ctx, []string{"name/" + name}, exclusive)
}

func factoryLock(name string) string { return "factory/" + name }

func (tx *Tx) lock(ctx context.Context, path Guard, last lockMode) error {
	if !tx.needsLocks {
		return nil
	}
	var wanted []namedLock
	for depth, name := range path {
		if tx.locks[name] == exclusive {
			break
		}
		mode := shared
		if depth == len(path)-1 {
			mode = last
		}
		if tx.member == nil {
			mode = mode.inDatabase()
		}
		if tx.locks[name] < mode {
			wanted = append(wanted, namedLock{name: name, mode: mode, depth: depth})
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	if err := tx.take(ctx, wanted...); err != nil {
		return fmt.Errorf("lock %s: %w", path[len(path)-1], err)
	}
	tx.Now = tx.store.Now()
	return nil
}

func (tx *Tx) take(ctx context.Context, wanted ...namedLock) error {
	if tx.member != nil {
		return tx.member.lock(wanted)
	}
	return tx.send(ctx, tx.lockStatement(wanted))
}

// lockStatement takes the locks to be held. They are advisory: those queue fairly, and sharing one writes nothing to a row.
func (tx *Tx) lockStatement(wanted []namedLock) string {
	calls := make([]string, len(wanted))
	for i, each := range wanted {
		function := "pg_advisory_xact_lock"
		if each.mode == shared {
			function += "_shared"
		}
		tx.locks[each.name], calls[i] = each.mode, fmt.Sprintf("%s(%d)", function, lockKey(each.name))
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// send runs a statement that has no arguments. If it is the first, it goes with the BEGIN.
func (tx *Tx) send(ctx context.Context, statement string) error {
	if tx.sql != nil {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}
	if err := tx.store.announce(ctx, statement); err != nil {
		return err
	}
	return tx.open(statement)
}

func lockKey(name string) uint64 {
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:]) >> 1
}
