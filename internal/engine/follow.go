package engine

import (
	"context"
	"time"
)

// renewFollowingEvery leaves many tries before a renewal is needed.
const renewFollowingEvery = time.Hour

// FollowReceipts keeps the receipts of the factories that sees accepts in the feed, for a subscription that ends with ctx.
func (e *Engine) FollowReceipts(ctx context.Context, sees func(factory string) bool) error {
	if err := e.Factories.FollowReceipts(ctx, sees); err != nil {
		return err
	}
	go func() {
		for renewals := time.Tick(renewFollowingEvery); ; {
			select {
			case <-renewals:
			case <-ctx.Done():
				return
			}
			if err := e.Factories.FollowReceipts(ctx, sees); err != nil && ctx.Err() == nil {
				e.config.Logger.ErrorContext(ctx, "cannot renew a subscription to receipts", "error", err)
			}
		}
	}()
	return nil
}
