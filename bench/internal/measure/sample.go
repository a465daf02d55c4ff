// Package measure times contenders in turns, and sets their figures beside each other.
package measure

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Sample is what one turn measured.
type Sample struct {
	Elapsed time.Duration
	// Latencies has one entry for each operation.
	Latencies []time.Duration
}

// Limit says whether another operation may start. Many goroutines call it.
type Limit func() bool

// For allows operations from now until d has passed.
func For(d time.Duration) Limit {
	end := time.Now().Add(d)
	return func() bool { return time.Now().Before(end) }
}

// Times allows n operations in all.
func Times(n int) Limit {
	var started atomic.Int64
	return func() bool { return started.Add(1) <= int64(n) }
}

// Load has each client repeat an operation, one at a time, up to the limit. The first error ends it.
func Load(ctx context.Context, clients int, limit Limit, operation func(client int) error) (Sample, error) {
	latencies := make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for client := range clients {
		group.Go(func() error {
			for ctx.Err() == nil && limit() {
				began := time.Now()
				if err := operation(client); err != nil {
					return err
				}
				latencies[client] = append(latencies[client], time.Since(began))
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return Sample{Elapsed: time.Since(start), Latencies: slices.Concat(latencies...)}, err
}

// Metric reduces a sample to one figure.
type Metric struct {
	Unit string
	Of   func(Sample) float64
}

// Rate is operations a second.
func Rate() Metric {
	return Metric{"/s", func(s Sample) float64 { return float64(len(s.Latencies)) / s.Elapsed.Seconds() }}
}

// Latency is the median time of an operation.
func Latency() Metric {
	return Metric{" ms", func(s Sample) float64 { return median(s.Latencies).Seconds() * 1000 }}
}

func median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
