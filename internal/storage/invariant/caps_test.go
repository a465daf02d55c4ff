package invariant_test

import (
	"context"
	"testing"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/servertest"
)

func TestEachKindOfDamageToACapIsFound(t *testing.T) {
	t.Parallel()
	statement := func(breaks invariant.Name, detail, query string) damage {
		return damage{breaks, detail, func(ctx context.Context, tx *store.Tx, _ scene) error {
			_, err := tx.ExecContext(ctx, query)
			return err
		}}
	}
	servertest.EachCase(t, shop+"budget: {day: {cost: 1}}", map[string]damage{
		"a run is let through":    statement(invariant.WithinLimits, "has reached a cap", "UPDATE runs SET withheld = false"),
		"its entry is lost":       statement(invariant.NeverStuck, "is not in the inbox", "UPDATE inbox_entries SET settled_at = created_at"),
		"spending goes uncounted": statement(invariant.WithinLimits, "has running totals", "UPDATE runs SET spending = NULL, cost = 7"),
		"it would never end":      statement(invariant.NeverStuck, "has no time to end", "UPDATE factory_totals SET review_at = NULL"),
	}, func(t *testing.T, w *servertest.World, damage damage) {
		w.Place("a docs/write", "b docs/write")
		run := w.Claim("writer")
		servertest.Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID, Usage: &client.UsageInput{Cost: "1"}}))(t)
		w.RunJobs()
		requireFound(t, w, scene{}, damage)
	})
}
