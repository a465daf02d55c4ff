package metrics

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	entevent "github.com/andon/andon/ent/event"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/storage/store"
)

// settleAfter is the age from which work is summed once and remembered. It leaves ten minutes for
// a commit that is slow and for a replica whose clock is behind.
const settleAfter = budget.LateAfter + 10*time.Minute

// past holds the sums of all factories' runs that ended, and decisions that opened, before a time.
// It is never changed, so scrapes share it without a lock.
type past struct {
	until     time.Time
	usage     map[string]domain.Usage
	decisions map[rung]float64
	basis
}

// basis is how the database stood just before it was summed.
type basis struct {
	// lateCharges is the runs' count of them.
	lateCharges int
	// lastEvent has the newest event's ID, if there was one. A database that has lost that has been restored.
	lastEvent []string
}

func readBasis(ctx context.Context, client *ent.Client) (b basis, err error) {
	if b.lastEvent, err = client.Event.Query().Order(ent.Desc(entevent.FieldID)).Limit(1).IDs(ctx); err != nil {
		return b, err
	}
	b.lateCharges, err = client.Run.Query().Modify(func(query *sql.Selector) {
		query.Select().AppendSelectExpr(sql.Raw("COALESCE(SUM(late_charges), 0)")).Where(sql.ExprP("late_charges > 0"))
	}).Int(ctx)
	return b, err
}

// holds reports whether the sums are still true of the database. Those of nil are not.
func (p *past) holds(ctx context.Context, client *ent.Client, current basis) (bool, error) {
	if p == nil || p.lateCharges != current.lateCharges {
		return false, nil
	}
	return client.Event.Query().Where(entevent.IDIn(p.lastEvent...)).Exist(ctx)
}

type rung struct {
	Factory, Tier string
}

// extend returns the past as of now. It reads only what has settled since p, unless p is nil or no longer holds.
func (p *past) extend(ctx context.Context, client *ent.Client, factories []string, now time.Time) (*past, error) {
	current, err := readBasis(ctx, client)
	if err != nil {
		return nil, err
	}
	if holds, err := p.holds(ctx, client, current); err != nil {
		return nil, err
	} else if !holds {
		p = &past{usage: map[string]domain.Usage{}, decisions: map[rung]float64{}}
	}
	next := &past{until: now.Add(-settleAfter), usage: maps.Clone(p.usage), decisions: maps.Clone(p.decisions), basis: current}
	if !next.until.After(p.until) {
		return p, nil
	}
	if err := addUsage(ctx, next.usage, p.runsSince(client, factories).Where(entrun.EndedAtLT(next.until)).Modify(selectUsage)); err != nil {
		return nil, err
	}
	return next, addDecisions(ctx, next.decisions, p.decisionsSince(client, factories).Where(entdecision.CreatedAtLT(next.until)))
}

func (p *past) runsSince(client *ent.Client, factories []string) *ent.RunQuery {
	return client.Run.Query().Where(entrun.FactoryIn(factories...), entrun.EndedAtGTE(p.until))
}

func (p *past) decisionsSince(client *ent.Client, factories []string) *ent.DecisionQuery {
	return client.Decision.Query().Where(store.NotEmpty(entdecision.FieldFactory), entdecision.FactoryIn(factories...), entdecision.CreatedAtGTE(p.until))
}

// allUsage adds the runs that have ended since and the live ones. One statement reads both, so a run that ends meanwhile counts once.
func (p *past) allUsage(ctx context.Context, client *ent.Client, factories []string) (map[string]domain.Usage, error) {
	all := maps.Clone(p.usage)
	maps.DeleteFunc(all, func(factory string, _ domain.Usage) bool { return !slices.Contains(factories, factory) })
	return all, addUsage(ctx, all, p.runsSince(client, factories).Modify(selectUsage, func(ended *sql.Selector) {
		live := sql.Dialect(ended.Dialect()).Select().From(sql.Table(entrun.Table))
		entrun.FactoryIn(factories...)(live)
		inStatus(domain.RunQueued, domain.RunRunning, domain.RunPaused)(live)
		selectUsage(live)
		ended.UnionAll(live)
	}))
}

// allDecisions adds those that have opened since.
func (p *past) allDecisions(ctx context.Context, client *ent.Client, factories []string) (map[rung]float64, error) {
	all := maps.Clone(p.decisions)
	maps.DeleteFunc(all, func(of rung, _ float64) bool { return !slices.Contains(factories, of.Factory) })
	return all, addDecisions(ctx, all, p.decisionsSince(client, factories))
}

func selectUsage(runs *sql.Selector) {
	budget.SelectUsage(runs.Select(entrun.FieldFactory).GroupBy(entrun.FieldFactory))
}

func addUsage(ctx context.Context, to map[string]domain.Usage, query *ent.RunSelect) error {
	var sums []struct {
		Factory string `sql:"factory"`
		domain.Usage
	}
	err := query.Scan(ctx, &sums)
	for _, sum := range sums {
		to[sum.Factory] = budget.Sum(to[sum.Factory], sum.Usage)
	}
	return err
}

func addDecisions(ctx context.Context, to map[rung]float64, query *ent.DecisionQuery) error {
	var groups []struct {
		Factory string  `sql:"factory"`
		Tier    string  `sql:"tier"`
		Count   float64 `sql:"count"`
	}
	err := query.GroupBy(entdecision.FieldFactory, entdecision.FieldTier).Aggregate(ent.Count()).Scan(ctx, &groups)
	for _, group := range groups {
		to[rung{group.Factory, group.Tier}] += group.Count
	}
	return err
}

// inStatus writes the statuses into the statement. PostgreSQL keeps one plan for all parameters, which cannot know that these are rare.
func inStatus[Status ~string](statuses ...Status) func(*sql.Selector) {
	quoted := make([]string, len(statuses))
	for i, status := range statuses {
		quoted[i] = "'" + string(status) + "'"
	}
	return func(query *sql.Selector) { query.Where(sql.ExprP("status IN (" + strings.Join(quoted, ", ") + ")")) }
}
