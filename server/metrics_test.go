package server_test

import (
	"context"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// totals scrapes the counters that cover all history.
func totals(t *testing.T, w *World) []string {
	t.Helper()
	return regexp.MustCompile(`(?m)^andon_(cost_total|decisions_\w+\{.*PERSON).*`).FindAllString(scrape(t, w, w.Server.OwnerToken), -1)
}

// spend reports a run's cost. It counts even if the run has ended, and the report is refused.
func spend(t *testing.T, held *Held, cost string) {
	t.Helper()
	_, _ = held.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: held.ID, Usage: &client.UsageInput{Cost: cost}})
}

func TestMetricsCountEachRunAndDecisionOnceAsTheyAge(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		want := func(cost, opened, open string) {
			t.Helper()
			require.Equal(t, []string{
				`andon_cost_total{factory="shop"} ` + cost,
				`andon_decisions_open{factory="shop",rung="PERSON"} ` + open, `andon_decisions_total{factory="shop",rung="PERSON"} ` + opened,
			}, totals(t, w))
		}
		w.Place("a docs/write")
		first := w.Claim("writer")
		spend(t, first, "0.1")
		first.FailAlone("RUNTIME_ERROR")
		for range 4 {
			want("0.1", "1", "1")
			w.Advance(15 * time.Minute / 2)
		}

		w.Decide("RETRY")
		second := w.Claim("writer")
		spend(t, second, "0.2")
		want("0.3", "1", "0")
		second.FailAlone("RUNTIME_ERROR")
		w.Advance(time.Minute)
		spend(t, second, "0.4")
		want("0.5", "2", "1")

		w.Advance(48 * time.Hour)
		want("0.5", "2", "1")
		spend(t, first, "1.1")
		want("1.5", "2", "1")
		spend(t, first, "2.1")
		want("2.5", "2", "1")

		w.Apply(`{format: 1, name: other, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`)
		require.NotContains(t, scrape(t, w, secretOf(t, w, client.TokenRoleViewer, "other")), "shop")
		want("2.5", "2", "1")
	})
}

func TestMetricsReadAnOldRunOnlyOnce(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		held := w.Claim("writer")
		spend(t, held, "3")
		held.FailAlone("RUNTIME_ERROR")
		w.Advance(time.Hour)
		before := totals(t, w)
		require.Contains(t, before, `andon_cost_total{factory="shop"} 3`)

		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.ExecContext(ctx, "UPDATE runs SET cost = 0")
			return err
		}))
		w.Advance(time.Hour)
		require.Equal(t, before, totals(t, w))
	})
}

// Only PostgreSQL can be replaced under a running replica.
func TestMetricsForgetWhatARestoredDatabaseHasLost(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, Postgres, shop)
	w.Place("a docs/write")
	held := w.Claim("writer")
	spend(t, held, "3")
	held.FailAlone("RUNTIME_ERROR")
	w.Advance(time.Hour)
	require.Contains(t, totals(t, w), `andon_cost_total{factory="shop"} 3`)

	execute(t, w.Deployment.Config.DatabaseURL, loseLastPayment+"; UPDATE runs SET cost = 0")
	require.Contains(t, totals(t, w), `andon_cost_total{factory="shop"} 0`)
}
