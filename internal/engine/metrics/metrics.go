// Package metrics describes a deployment to Prometheus.
//
// What is about the work is read from the database at each scrape, so every replica gives the
// same figures. Only the gate's latency and the feed's lag are a replica's own. A replica
// remembers the sums of what can no longer change, so only its first scrape reads all history.
package metrics

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Metrics are one replica's.
type Metrics struct {
	db      *store.Store
	hub     *feed.Hub
	replica *prometheus.Registry
	gate    *prometheus.HistogramVec
	past    atomic.Pointer[past]
}

// New returns metrics that have counted nothing yet.
func New(db *store.Store, hub *feed.Hub) *Metrics {
	m := &Metrics{db: db, hub: hub, replica: prometheus.NewRegistry()}
	m.gate = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "andon_gate_duration_seconds", Help: "How long the gate took to answer over REST, a guardian's time included.",
		Buckets: prometheus.ExponentialBuckets(0.001, 2.5, 12),
	}, []string{"operation", "code"})
	m.replica.MustRegister(m.gate, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// TimeGate measures a route of the gate.
func (m *Metrics) TimeGate(operation string, next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerDuration(m.gate.MustCurryWith(prometheus.Labels{"operation": operation}), next)
}

// Scrape reads the figures, and returns a handler that writes them. Nil factories means all of
// them, and only that includes the replica's own figures, which mix every factory's work.
func (m *Metrics) Scrape(ctx context.Context, factories []string) (http.Handler, error) {
	s := &scrape{db: m.db, registry: prometheus.NewRegistry(), past: m.past.Load()}
	if err := s.readWork(ctx, factories); err != nil {
		return nil, err
	}
	m.past.Store(s.past)
	if factories != nil {
		return promhttp.HandlerFor(s.registry, promhttp.HandlerOpts{}), nil
	}
	lag, err := m.hub.Lag(ctx)
	s.gauge("feed_lag_seconds", "The age of the oldest event that this replica's feeds have not reached.").WithLabelValues().Set(lag.Seconds())
	s.gauge("feed_subscribers", "Subscriptions on this replica.").WithLabelValues().Set(float64(m.hub.Subscribers()))
	return promhttp.HandlerFor(prometheus.Gatherers{s.registry, m.replica}, promhttp.HandlerOpts{}), err
}
