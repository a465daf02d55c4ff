package graph

import (
	"context"
	"time"
)

func (r queryResolver) RestoredAt(context.Context) (*time.Time, error) {
	return r.Restore.HeldSince(), nil
}
