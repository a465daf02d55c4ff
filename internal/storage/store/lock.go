package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
)

type lockMode int

const (
	shared lockMode = iota + 1
	exclusive
)

// Scope is a place in the one order of locks: factory, work order, then a piece or a run
// that stands alone. Its narrowest part is locked exclusively and the rest are shared, so a
// thousand pieces of one order change side by side, and a change to the order excludes them all.
type Scope struct {
	Factory string
	Order   string
	Piece   string
}

// Lock takes the scope until the transaction ends. SQLite has one writer, and needs no locks.
func (tx *Tx) Lock(ctx context.Context, scope Scope) error {
	path := []string{factoryLock(scope.Factory)}
	for _, name := range []string{scope.Order, scope.Piece} {
		if name != "" {
			path = append(path, name)
		}
	}
	return tx.lock(ctx, path, exclusive)
}

// ShareFactory keeps a factory's definition and pause from changing until the transaction ends.
func (tx *Tx) ShareFactory(ctx context.Context, name string) error {
	return tx.lock(ctx, []string{factoryLock(name)}, shared)
}

// LockTally serialises the few steps in which pieces of one order must see each other: its last
// items ending, meeting an item that others wait for, and spending from its budget. It is held briefly.
func (tx *Tx) LockTally(ctx context.Context, factory, orderID string) error {
	return tx.lock(ctx, []string{factoryLock(factory), orderID, orderID + "/tally"}, exclusive)
}

// The ending piece first waits for those who pinned it, and is skipped from then on, so pins form no cycle.
// The newest piece is the least likely to be held up by one.
const pinSuccessor = `
WITH ending AS MATERIALIZED (SELECT FROM pieces WHERE id = $2 FOR NO KEY UPDATE)
SELECT FROM pieces
WHERE EXISTS (SELECT FROM ending) AND order_id = $1 AND NOT ended AND NOT covered AND id <> $2
ORDER BY id DESC LIMIT 1 FOR SHARE SKIP LOCKED`

// PinSuccessor looks for another piece of the order that is under way, and keeps it from ending
// until this transaction has. That piece will see that this one has ended. SQLite pins none.
func (tx *Tx) PinSuccessor(ctx context.Context, orderID, endingPieceID string) (found bool, err error) {
	if !tx.needsLocks {
		return false, nil
	}
	result, err := tx.ExecContext(ctx, pinSuccessor, orderID, endingPieceID)
	if err != nil {
		return false, fmt.Errorf("pin a successor of %s: %w", endingPieceID, err)
	}
	pinned, err := result.RowsAffected()
	return pinned > 0, err
}

// LockName takes a lock outside the order of scopes. Take it before any scope.
func (tx *Tx) LockName(ctx context.Context, name string) error {
	return tx.lock(ctx, []string{"name/" + name}, exclusive)
}

func factoryLock(name string) string { return "factory/" + name }

// lock uses advisory locks: they queue fairly, and sharing one writes nothing to a row.
func (tx *Tx) lock(ctx context.Context, path []string, last lockMode) error {
	if !tx.needsLocks {
		return nil
	}
	var calls []string
	for i, name := range path {
		if tx.locks[name] == exclusive {
			break
		}
		mode, function := shared, "pg_advisory_xact_lock_shared"
		if i == len(path)-1 && last == exclusive {
			mode, function = exclusive, "pg_advisory_xact_lock"
		}
		if tx.locks[name] < mode {
			tx.locks[name] = mode
			calls = append(calls, fmt.Sprintf("%s(%d)", function, lockKey(name)))
		}
	}
	if len(calls) == 0 {
		return nil
	}
	if err := tx.send(ctx, "SELECT "+strings.Join(calls, ", ")); err != nil {
		return fmt.Errorf("lock %s: %w", path[len(path)-1], err)
	}
	tx.Now = tx.store.Now()
	return nil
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
