package compat_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAReleasedOwnerTokenIsReplacedAndKnowsWhatItMade(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		releases.Each(t, func(t *testing.T, release compat.Release) {
			ctx, folder := t.Context(), string(backend)+"/"
			var s scene
			require.NoError(t, json.Unmarshal(release.Read(t, folder+"scene.json"), &s))
			w := NewWorld(t, backend, string(release.Read(t, "definitions/shop.yaml")), surroundings(t), func(d *Deployment) {
				restore(t, d, release.Read(t, folder+"database.gz"))
			})
			require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(s.Owner).Me(ctx)))

			replaced := Must(client.Collect(w.Tokens(ctx)))(t)[0]
			require.NotEmpty(t, Must(w.RevokeTokenWith(ctx, replaced.ID, client.RevokeOptions{}))(t).Revoked)
			for _, token := range Must(client.Collect(w.Tokens(ctx)))(t) {
				require.True(t, token.RevokedAt != nil || token.MakerID != replaced.ID, token.Name)
			}
		})
	})
}
