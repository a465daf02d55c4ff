package work_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestASpentBudgetStopsAllOfItsQueuedRunsInOneChange(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const cards = 60
		var statements RequestStatements
		w := NewWorld(t, backend, noRetries, statements.Keep)
		order := placeWithin(t, w, client.BudgetInput{Runs: new(2)}, 2+cards)
		w.Claim("coder")
		w.Claim("coder")
		w.Place("later w/code")

		statements.Take()
		taken := w.Claim("coder")
		reads := slices.DeleteFunc(statements.Take(), func(statement string) bool { return !strings.Contains(statement, "SELECT") })
		require.Less(t, len(reads), 3*cards, "a change for each card takes several reads")
		require.Equal(t, "later", taken.Card.Title, "the same request goes on to an order that has room")
		require.Len(t, w.Waiting(), cards)

		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: order, Retry: true}))(t)
		require.Empty(t, w.Waiting())
	})
}
