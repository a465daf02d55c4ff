package feed

import "context"

// Relay carries rings between replicas. Losing it costs latency and nothing else.
type Relay interface {
	// Send never blocks, and may lose the ring.
	Send(bell string)
	// Run passes other replicas' rings to receive until ctx ends, reconnecting as needed.
	Run(ctx context.Context, receive func(bell string)) error
	Close() error
}

// RunRelay exchanges rings with other replicas until ctx ends.
func (b *Bells) RunRelay(ctx context.Context) error { return b.Relay.Run(ctx, b.wake) }
