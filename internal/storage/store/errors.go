package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/lib/pq"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/andon/andon/ent"
)

// PostgreSQL's codes for a wait that outlasted lock_timeout, for going past a limit that its
// operator set, and for a write to a server that takes none.
const (
	lockTimeout         = "55P03"
	overConfiguredLimit = "53400"
	readOnlyTransaction = "25006"
)

func hasCode(err error, code string) bool {
	pqErr, ok := errors.AsType[*pq.Error](err)
	return ok && string(pqErr.Code) == code
}

func noSpace(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// lostRace reports whether a transaction failed only because another got there first.
func lostRace(err error) bool {
	const deadlock, uniqueViolation = "40P01", "23505"
	if pqErr, ok := errors.AsType[*pq.Error](err); ok {
		return pqErr.Code == deadlock || pqErr.Code == uniqueViolation || pqErr.Code == lockTimeout
	}
	return errors.Is(err, ent.ErrRowChanged)
}

// Full reports whether err means that the database has no room left. The write did not land.
func Full(err error) bool {
	const diskFull = "53100"
	sqliteErr, ok := errors.AsType[*sqlite.Error](err)
	return hasCode(err, diskFull) || (ok && sqliteErr.Code() == sqlite3.SQLITE_FULL)
}

// Unreachable reports whether err means that the database is down, overloaded or read-only, so that
// the same request may succeed later. A write that failed so may still have landed.
func Unreachable(err error) bool {
	const connection, resources, operator = "08", "53", "57"
	if _, unconnected := errors.AsType[connectError](err); unconnected {
		return true
	}
	if pqErr, ok := errors.AsType[*pq.Error](err); ok {
		class := pqErr.Code.Class()
		return class == connection || class == resources || class == operator || pqErr.Code == lockTimeout || pqErr.Code == readOnlyTransaction
	}
	_, network := errors.AsType[*net.OpError](err)
	// A proxy in front of a database that is down accepts a connection, and then hangs up.
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return network || hungUp || errors.Is(err, driver.ErrBadConn) || errors.Is(err, context.DeadlineExceeded)
}
