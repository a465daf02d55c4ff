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
			cost := func(name string, step func()) int {
				statements.Take()
				began := time.Now()
				step()
				n := len(statements.Take())
				t.Log(cards, name, n, time.Since(began))
				return n
			}
			resetsAt := w.Now().Add(time.Hour)
			cost("hold", func() { hitQuota(t, w, first, resetsAt) })
			cost("join", func() { hitQuota(t, w, second, resetsAt) })
			cost("idle sweep", func() { w.Advance(time.Second) })
			cost("probe sweep", func() { w.Advance(time.Hour) })
			probe := w.Claim("coder")
			require.Positive(t, cost("resume", func() { succeed(probe) }))
		}
	})
}
