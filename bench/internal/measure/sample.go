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
	// Refusals has one for each that was offered and turned away.
	Refusals []time.Duration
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

// Offer starts operations at a steady rate for a time, whether or not the earlier ones have ended. Each goes to a
// client that is free, and is timed from when it was due, so the wait for such a client counts too.
func Offer(ctx context.Context, clients int, perSecond float64, d time.Duration, operation func(client int) (refused bool, err error)) (Sample, error) {
	answers, refusals := make([][]time.Duration, clients), make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	var offered atomic.Int64
	for client := range clients {
		group.Go(func() error {
			for ctx.Err() == nil {
				due := time.Duration(float64(offered.Add(1)-1) / perSecond * float64(time.Second))
				if due >= d {
					break
				}
				time.Sleep(due - time.Since(start))
				switch refused, err := operation(client); {
				case err != nil:
					return err
				case refused:
					refusals[client] = append(refusals[client], time.Since(start)-due)
				default:
					answers[client] = append(answers[client], time.Since(start)-due)
				}
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return Sample{Elapsed: time.Since(start), Latencies: slices.Concat(answers...), Refusals: slices.Concat(refusals...)}, err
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

// Tail is the 99th percentile in milliseconds, or zero if there are no times.
func Tail(times []time.Duration) float64 {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[(len(times)*99+99)/100-1].Seconds() * 1000
}

func median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
