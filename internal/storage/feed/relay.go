package feed

import "context"

// Relay carries wake-ups between replicas. Losing it costs latency and nothing else.
type Relay interface {
	// Send never blocks, and may lose the wake-up.
	Send(key string)
	// Run passes other replicas' wake-ups to receive until ctx ends, reconnecting as needed.
	Run(ctx context.Context, receive func(key string)) error
	Close() error
}

// RunRelay exchanges wake-ups with other replicas until ctx ends.
func (w *Waiters) RunRelay(ctx context.Context) error { return w.Relay.Run(ctx, w.wakeHere) }
