package metrics

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/inboxentry"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// scrape is the figures of one moment.
type scrape struct {
	db        *store.Store
	registry  *prometheus.Registry
	factories []string
	past      *past
}

func (s *scrape) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	gauge := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "andon", Name: name, Help: help}, labels)
	s.registry.MustRegister(gauge)
	return gauge
}

func (s *scrape) counter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: "andon", Name: name, Help: help}, labels)
	s.registry.MustRegister(counter)
	return counter
}

func (s *scrape) readWork(ctx context.Context, only []string) (err error) {
	if s.factories, err = s.db.Read.Factory.Query().Select(entfactory.FieldName).Strings(ctx); err != nil {
		return err
	}
	if s.past, err = s.past.extend(ctx, s.db.Read, s.factories, s.db.Now()); err != nil {
		return err
	}
	if only != nil {
		s.factories = slices.DeleteFunc(s.factories, func(name string) bool { return !slices.Contains(only, name) })
	}
	return errors.Join(s.readInbox(ctx), s.readDecisions(ctx), s.readQueues(ctx), s.readHolds(ctx), s.readSpend(ctx))
}

// readInbox gives every factory a figure, so that an alert can tell an empty inbox from a missing one.
func (s *scrape) readInbox(ctx context.Context) error {
	open, err := s.db.Read.InboxEntry.Query().Where(inboxentry.FactoryIn(s.factories...), inboxentry.SettledAtIsNil()).
		Select(inboxentry.FieldFactory, inboxentry.FieldCreatedAt).All(ctx)
	entries, oldest := map[string]float64{}, map[string]float64{}
	for _, entry := range open {
		entries[entry.Factory]++
		oldest[entry.Factory] = max(oldest[entry.Factory], s.db.Now().Sub(entry.CreatedAt).Seconds())
	}
	size := s.gauge("inbox_entries", "What waits for a person.", "factory")
	age := s.gauge("inbox_oldest_age_seconds", "How long the oldest entry has waited.", "factory")
	for _, factory := range s.factories {
		size.WithLabelValues(factory).Set(entries[factory])
		age.WithLabelValues(factory).Set(oldest[factory])
	}
	return err
}

func (s *scrape) readDecisions(ctx context.Context) error {
	all, err := s.past.allDecisions(ctx, s.db.Read, s.factories)
	if err != nil {
		return err
	}
	waiting := map[rung]float64{}
	err = addDecisions(ctx, waiting, s.db.Read.Decision.Query().Where(entdecision.FactoryIn(s.factories...), inStatus(domain.DecisionPending, domain.DecisionStale)))
	opened := s.counter("decisions_total", "Decisions that have opened.", "factory", "rung")
	open := s.gauge("decisions_open", "Decisions that are pending or stale.", "factory", "rung")
	for rung, count := range all {
		opened.WithLabelValues(rung.Factory, rung.Tier).Add(count)
		open.WithLabelValues(rung.Factory, rung.Tier).Set(waiting[rung])
	}
	return err
}

func (s *scrape) readQueues(ctx context.Context) error {
	var groups []struct {
		Factory string  `sql:"factory"`
		Queue   string  `sql:"queue"`
		Count   float64 `sql:"count"`
	}
	err := s.db.Read.Run.Query().Where(entrun.FactoryIn(s.factories...), inStatus(domain.RunQueued), entrun.Held(false)).
		GroupBy(entrun.FieldFactory, entrun.FieldQueue).Aggregate(ent.Count()).Scan(ctx, &groups)
	depth := s.gauge("queue_depth", "Runs that wait for a worker, apart from paused ones.", "factory", "queue")
	for _, group := range groups {
		depth.WithLabelValues(group.Factory, group.Queue).Set(group.Count)
	}
	return err
}

func (s *scrape) readHolds(ctx context.Context) error {
	factories, err := s.db.Read.Factory.Query().Where(entfactory.NameIn(s.factories...), entfactory.HoldsNotNil()).All(ctx)
	age := s.gauge("queue_held_seconds", "How long each held queue's trouble has lasted.", "factory", "queue", "kind")
	for _, factory := range factories {
		for _, hold := range factory.Holds {
			if !hold.Ended {
				age.WithLabelValues(factory.Name, hold.Queue, string(hold.Kind)).Set(s.db.Now().Sub(hold.Since).Seconds())
			}
		}
	}
	return err
}

// readSpend leaves out what was never reported, which is unknown and not zero.
func (s *scrape) readSpend(ctx context.Context) error {
	spent, err := s.past.allUsage(ctx, s.db.Read, s.factories)
	tokens := s.counter("tokens_total", "Tokens that runs have used.", "factory", "direction")
	cost := s.counter("cost_total", "What runs have cost, in the currency of the configured prices.", "factory")
	unpriced := s.counter("unpriced_calls_total", "Model calls that the cost leaves out.", "factory")
	for factory, usage := range spent {
		for direction, used := range map[string]*int64{"input": usage.InputTokens, "output": usage.OutputTokens} {
			if used != nil {
				tokens.WithLabelValues(factory, direction).Add(float64(*used))
			}
		}
		if usage.Cost != nil {
			cost.WithLabelValues(factory).Add(usage.Cost.Float())
		}
		unpriced.WithLabelValues(factory).Add(float64(usage.UnpricedSteps))
	}
	return err
}
