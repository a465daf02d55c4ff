package work_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestAHoldCostsAtMostAFewStatementsForEachCard(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		for _, cards := range []int{100, 1000} {
			var statements RequestStatements
			w := NewWorld(t, backend, noRetries, statements.Keep)
			placeMany(w, cards)
			first, second := w.Claim("coder"), w.Claim("coder")
			cost := func(step func()) int {
				statements.Take()
				step()
				return len(statements.Take())
			}
			const fixed, perCard = 50, 2
			resetsAt := w.Now().Add(time.Hour)
			require.Less(t, cost(func() { hitQuota(t, w, first, resetsAt) }), fixed+perCard*cards, "beginning the hold")
			require.Less(t, cost(func() { hitQuota(t, w, second, resetsAt) }), fixed, "joining it")
			w.Advance(time.Hour)
			probe := w.Claim("coder")
			require.Less(t, cost(func() { succeed(probe) }), fixed+perCard*cards, "ending it")
		}
	})
}
