package notify_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
)

const capped = `{format: 1, name: shop, budget: {day: {cost: 1}},
  workflows: {w: {intakes: [code], stations: {code: {queue: coder, startWithin: 99d, next: done}}}}}`

func TestAReachedCapIsOneNotificationForEachDay(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		hook := listen(t)
		w := NewWorld(t, backend, capped, hook.as(notify.Webhook))
		w.Place("a w/code", "b w/code", "c w/code", "d w/code", "e w/code", "f w/code", "g w/code")
		replicas := w.Replicas()
		for range 2 {
			runs := []*Held{w.Claim("coder"), w.Claim("coder"), w.Claim("coder")}
			require.Equal(t, map[string]int{"": len(runs)}, Race(len(runs), func(i int) string {
				done := client.RunCompleteInput{RunID: runs[i].ID, Usage: &client.UsageInput{Cost: "1"}}
				return Code(replicas[i%2].WithToken(runs[i].Credential).CompleteRun(t.Context(), done))
			}))
			for range 3 {
				w.Advance(8 * time.Hour)
				w.Scan()
			}
			require.Len(t, hook.requests, 1)
			told := verified(t, <-hook.requests).Data
			require.Equal(t, "CAP_REACHED", told.Kind)
			require.Contains(t, told.Summary, "has reached its cap of 1.00 in cost for the day")
		}
	})
}
