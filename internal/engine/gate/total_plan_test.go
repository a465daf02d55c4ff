package gate_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// PostgreSQL keeps the plan that it made while there were few charges.
func TestRankingATotalsKeysReadsOnlyItsWindow(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, counting, statements.Keep)
		used(t, w, "")
		sent := statements.Take()
		ranking := sent[slices.IndexFunc(sent, func(query string) bool { return strings.Contains(query, "GROUP BY") })]
		before, explain := "SELECT 1", "EXPLAIN QUERY PLAN "+strings.ReplaceAll(ranking, "?", "1")
		if backend == Postgres {
			before, explain = "ANALYZE charges; PREPARE ranking AS "+ranking, "EXPLAIN EXECUTE ranking('', now(), now())"
		}
		var plan string
		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			Must(tx.ExecContext(ctx, before))(t)
			steps := Must(tx.QueryContext(ctx, explain))(t)
			for steps.Next() {
				var step string
				columns := slices.Repeat([]any{&step}, len(Must(steps.Columns())(t))) // The last has the words.
				require.NoError(t, steps.Scan(columns...))
				plan += step + "\n"
			}
			return steps.Err()
		}))
		require.Contains(t, plan, "charge_total_created_at")
	})
}
