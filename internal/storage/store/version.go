package store

import "github.com/andon/andon/internal/base/fault"

// ExpectVersion refuses a save whose author saw another version of what it replaces. A save that
// does not say what its author saw passes nil. Call it under the lock that the save holds.
func ExpectVersion(what string, current int, expected *int) error {
	if expected == nil || *expected == current {
		return nil
	}
	return fault.New(fault.Conflict, "%s is at version %d, not %d; read it again and redo your change", what, current, *expected)
}
