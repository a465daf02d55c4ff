package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// maxEndedOrders bounds the orders that an activity names.
const maxEndedOrders = 5

// Activity sums up what a factory has done since a time.
type Activity struct {
	OrdersEnded     int
	LastEndedOrders []*ent.WorkOrder
	Stations        []*StationActivity
	Decisions       []*RungCount
}

// StationActivity sums up the workers' runs that ended at one station.
type StationActivity struct {
	Name                   string
	Runs, Completed, Steps int
	MedianSeconds          float64
	Failures               []*FailureCount
}

// RungCount is how many decisions opened at one rung.
type RungCount struct {
	Tier      domain.Tier `sql:"tier"`
	Decisions int         `sql:"count"`
}

// FactoryActivity has the database add up the period's rows, each through an index on the factory and a time.
func FactoryActivity(ctx context.Context, client *ent.Client, factory string, since time.Time) (_ *Activity, err error) {
	activity, since := &Activity{}, since.UTC()
	ended := client.WorkOrder.Query().Where(workorder.Factory(factory), workorder.EndedAtGTE(since))
	if activity.OrdersEnded, err = ended.Clone().Count(ctx); err != nil {
		return nil, err
	}
	if activity.LastEndedOrders, err = ended.Order(ent.Desc(workorder.FieldEndedAt, workorder.FieldID)).Limit(maxEndedOrders).All(ctx); err != nil {
		return nil, err
	}
	slices.Reverse(activity.LastEndedOrders)
	if activity.Stations, err = stationsSince(ctx, client, factory, since); err != nil {
		return nil, err
	}
	err = client.Decision.Query().Where(store.NotEmpty(entdecision.FieldFactory), entdecision.Factory(factory), entdecision.CreatedAtGTE(since)).
		Order(entdecision.ByTier()).GroupBy(entdecision.FieldTier).Aggregate(ent.Count()).Scan(ctx, &activity.Decisions)
	return activity, err
}

func stationsSince(ctx context.Context, client *ent.Client, factory string, since time.Time) (stations []*StationActivity, _ error) {
	atStations := entrun.And(entrun.Factory(factory), entrun.EndedAtGTE(since), entrun.KindEQ(domain.WorkerRun), entrun.StationNEQ(""))
	var outcomes []struct {
		Station string           `sql:"station"`
		Status  domain.RunStatus `sql:"status"`
		Code    string           `sql:"failure_code"`
		Runs    int              `sql:"runs"`
		Steps   int              `sql:"steps"`
	}
	err := client.Run.Query().Where(atStations).Modify(func(query *sql.Selector) {
		groups := []string{entrun.FieldStation, entrun.FieldStatus, entrun.FieldFailureCode}
		query.Select(groups...).AppendSelect(sql.As(sql.Count("*"), "runs"), sql.As(sql.Sum(entrun.FieldSteps), "steps")).
			GroupBy(groups...).OrderBy(sql.Min(entrun.FieldID))
	}).Scan(ctx, &outcomes)
	if err != nil {
		return nil, err
	}
	medians, err := medianWork(ctx, client, atStations)
	byName := map[string]*StationActivity{}
	for _, outcome := range outcomes {
		station := byName[outcome.Station]
		if station == nil {
			station = &StationActivity{Name: outcome.Station, MedianSeconds: medians[outcome.Station].Seconds()}
			byName[station.Name], stations = station, append(stations, station)
		}
		station.Runs += outcome.Runs
		station.Steps += outcome.Steps
		if outcome.Status == domain.RunCompleted {
			station.Completed += outcome.Runs
		} else {
			station.Failures = append(station.Failures, &FailureCount{Code: cmp.Or(outcome.Code, string(outcome.Status)), Runs: outcome.Runs})
		}
	}
	return stations, err
}

// medianWork goes by station. A run that no worker took says nothing of how long the work takes.
func medianWork(ctx context.Context, client *ent.Client, matching predicate.Run) (map[string]time.Duration, error) {
	var middles []struct {
		Station string        `sql:"station"`
		Worked  time.Duration `sql:"worked"`
	}
	err := client.Run.Query().Modify(func(query *sql.Selector) {
		ranked := sql.Dialect(query.Dialect()).Select(entrun.FieldStation, entrun.FieldWorked).From(sql.Table(entrun.Table)).
			AppendSelectExprAs(sql.Raw("ROW_NUMBER() OVER (PARTITION BY station ORDER BY worked)"), "place").
			AppendSelectExprAs(sql.Raw("COUNT(*) OVER (PARTITION BY station)"), "places")
		matching(ranked.Where(sql.ExprP("claim_number > 0")))
		query.Select(entrun.FieldStation, entrun.FieldWorked).From(ranked.As("ranked")).Where(sql.ExprP("place = places / 2 + 1"))
	}).Scan(ctx, &middles)
	medians := make(map[string]time.Duration, len(middles))
	for _, middle := range middles {
		medians[middle.Station] = middle.Worked
	}
	return medians, err
}
