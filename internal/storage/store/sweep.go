package store

import "errors"

// SweepBatch is the most rows that one sweep lists of one kind. The next sweep takes the rest.
const SweepBatch = 200

// Sweep does each row that a query listed, and joins their errors to the query's. One that fails does
// not hold up the rest. The rows were read without a lock, so do must check each again under its own.
func Sweep[T any](listed []T, err error, do func(T) error) error {
	for _, row := range listed {
		err = errors.Join(err, do(row))
	}
	return err
}
