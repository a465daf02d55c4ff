package store

import (
	"context"
	"errors"
)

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

// Finds reports whether a query that takes no time has a row. It is for what an idle server asks again and
// again, so it does not watch ctx, which would start two goroutines and wake a thread for them.
func (s *Store) Finds(ctx context.Context, query string, args ...any) (bool, error) {
	rows, err := s.Read.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return false, err
	}
	found := rows.Next()
	return found, errors.Join(rows.Err(), rows.Close())
}
