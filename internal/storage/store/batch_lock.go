package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// A batch holds its members' locks in the database, and keeps the members apart itself. A member that
// would wait for another's commit waits until that one is sealed and written, since they commit together.

const (
	// batchLockTimeout keeps a lock that one member must wait for from holding up the rest: they are then all run alone.
	batchLockTimeout = "SET LOCAL lock_timeout = '100ms'"
	// totalLockTimeout is for a batch's first running totals, at which busy batches queue. If it gave
	// up as soon, its members would each join that queue, and every later batch would give up too.
	totalLockTimeout = "SET LOCAL lock_timeout = '1s'"
)

func (m *member) lock(wanted []namedLock) error {
	m.wanted = wanted
	return m.wait()
}

// grantLocks gives locks to each member that no running one is in the way of.
func (b *batch) grantLocks(ctx context.Context, waiting []*member) (granted bool, err error) {
	needed, stale, someTotals, onlyTotals := map[string]namedLock{}, false, false, true
	for _, m := range waiting {
		if m.wanted == nil || slices.ContainsFunc(waiting, func(other *member) bool { return other != m && other.holds(m.wanted, shared) }) {
			continue
		}
		stale = stale || slices.ContainsFunc(b.sealed[b.written:], func(other *member) bool { return other.holds(m.wanted, carrying) })
		for _, each := range m.wanted {
			m.tx.locks[each.name] = max(each.mode, m.tx.locks[each.name])
			isTotal := each.mode == carrying
			if each.mode = each.mode.inDatabase(); !each.inBatch && each.mode > max(b.tx.locks[each.name], needed[each.name].mode) {
				needed[each.name], someTotals, onlyTotals = each, someTotals || isTotal, onlyTotals && isTotal
			}
		}
		m.wanted, granted = nil, true
	}
	if stale {
		if err := b.write(ctx); err != nil {
			return false, err
		}
	}
	if len(needed) == 0 {
		return granted, nil
	}
	// Two batches that take theirs in one order do not wait for each other.
	statement := b.tx.lockStatement(slices.SortedFunc(maps.Values(needed), func(a, b namedLock) int {
		return cmp.Or(a.depth-b.depth, cmp.Compare(a.name, b.name))
	}))
	// Whoever it waits for holds a total already, so if they wait for each other, that one gives up soon.
	if onlyTotals && !b.holdsTotal {
		statement = totalLockTimeout + "; " + statement + "; " + batchLockTimeout
	}
	b.holdsTotal = b.holdsTotal || someTotals
	return true, b.send(ctx, statement)
}

// holds reports whether the member holds any of some locks, unless both it and the asker have them in one mode up to together.
func (m *member) holds(wanted []namedLock, together lockMode) bool {
	return m.tx != nil && slices.ContainsFunc(wanted, func(each namedLock) bool {
		held := m.tx.locks[each.name]
		return held != 0 && (held != each.mode || held > together)
	})
}

// send runs a statement that has no arguments, and begins the transaction with it if nothing has yet.
func (b *batch) send(ctx context.Context, statement string) error {
	if b.tx.sql == nil {
		statement = batchLockTimeout + "; " + statement
	}
	return b.tx.send(ctx, statement)
}

func (b *batch) seal(m *member) {
	b.sealed = append(b.sealed, m)
	maps.Copy(b.carried, m.tx.carried)
}

// Carry takes a lock under which the caller reads nothing but one value, such as a running total, and loads that.
// In a batch, the value goes from one holder to the next with no statement: inherit copies what the last has left.
func Carry[T any](ctx context.Context, tx *Tx, guard Guard, load func() (T, error), inherit func(T) T) (value T, err error) {
	if err := tx.lock(ctx, guard, carrying); err != nil {
		return value, err
	}
	name := guard[len(guard)-1]
	if tx.member == nil || tx.locks[name] == 0 {
		return load()
	}
	if own, ok := tx.carried[name]; ok {
		return own.(T), nil // A lock guards one type.
	}
	if last, ok := tx.member.batch.carried[name]; ok {
		value = inherit(last.(T))
	} else if value, err = load(); err != nil {
		return value, err
	}
	if tx.carried == nil {
		tx.carried = map[string]any{}
	}
	tx.carried[name] = value
	return value, nil
}
