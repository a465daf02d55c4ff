package compat_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnEditThatTheFirstReleaseStoredReachesItsCover(t *testing.T) {
	const release = compat.Release("testdata/v1.0.0")
	Each(t, func(t *testing.T, backend Backend) {
		var s scene
		require.NoError(t, json.Unmarshal(release.Read(t, string(backend)+"/scene.json"), &s))
		w := NewWorld(t, backend, string(release.Read(t, "definitions/shop.yaml")), surroundings(t), func(d *Deployment) {
			d.Config.OwnerToken = s.Owner
			restore(t, d, release.Read(t, string(backend)+"/database.gz"))
			// That release changed only the card.
			execSQL(t, d, `UPDATE cards SET input = $1 WHERE order_id = $2 AND title = 'b'`, []byte(`"edited"`), s.Replanned)
		})
		w.HoldJobs = true
		w.Advance(s.Now.Sub(w.Now()))

		items := Must(client.Collect(w.WorkOrderItems(t.Context(), s.Replanned)))(t)
		Must(w.AcceptItems(t.Context(), s.Replanned, items[len(items)-1].ID))(t)
		cards := Must(client.Collect(w.Cards(t.Context(), client.CardFilter{WorkOrderID: s.Replanned})))(t)
		require.Len(t, cards, 3)
		require.JSONEq(t, `"edited"`, string(cards[2].Input))
	})
}
