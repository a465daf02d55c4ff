// Package wait is a sleep that a context can end.
package wait

import (
	"context"
	"time"
)

// For returns nil once delay has passed, or the context's error if that ends first.
func For(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}
