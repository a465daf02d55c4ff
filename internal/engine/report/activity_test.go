package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestActivitySumsUpOnlyItsPeriod(t *testing.T) {
	const twoStations = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {
		code: {queue: coder, lease: 1h, next: check}, check: {queue: checker, next: done}}}}}`
	EachWorld(t, twoStations, func(t *testing.T, w *World) {
		finish := func(work time.Duration) string {
			order, run := w.Place("a w/code"), w.Claim("coder")
			w.Advance(work)
			run.Complete("")
			w.Claim("checker").Complete("")
			return order
		}
		finish(time.Minute)
		w.Place("early w/code")
		w.Claim("coder").FailAlone("EARLY")
		w.Advance(time.Hour)

		since := w.Now().In(time.FixedZone("", 2*60*60))
		var orders []string
		for _, seconds := range []time.Duration{9, 1, 50, 7, 3, 8} {
			orders = append(orders, finish(seconds*time.Second))
		}
		w.Place("b w/code")
		w.Claim("coder").FailAlone("TESTS")

		activity := Must(w.FactoryActivity(t.Context(), "shop", since))(t)
		require.Equal(t, 6, activity.OrdersEnded)
		require.Len(t, activity.LastEndedOrders, 5)
		for i, order := range activity.LastEndedOrders {
			require.Equal(t, orders[i+1], order.ID)
		}
		require.Equal(t, []client.StationActivity{
			{Name: "w/code", Runs: 7, Completed: 6, MedianSeconds: 7, Failures: []client.FailureCount{{Code: "TESTS", Runs: 1}}},
			{Name: "w/check", Runs: 6, Completed: 6, Failures: []client.FailureCount{}},
		}, activity.Stations)
		require.Contains(t, activity.Decisions, client.RungCount{Tier: client.TierPerson, Decisions: 1})
	})
}

func TestActivityReadsOnlyItsPeriod(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var sent RequestStatements
		w := NewWorld(t, backend, oneStation, sent.Keep)
		sent.Take()
		Must(w.FactoryActivity(t.Context(), "shop", w.Now()))(t)
		queries := slices.DeleteFunc(sent.Take(), func(query string) bool { return !strings.Contains(query, ">=") })
		require.Len(t, queries, 5)
		for _, query := range queries {
			require.Regexp(t, `run_factory_ended_at|workorder_factory_ended_at_id|decisions_of_factory`, planOf(t, w, backend, query), query)
		}
	})
}
