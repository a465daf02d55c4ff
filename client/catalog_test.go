package client_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnEditNarrowsALiveRunsCatalogAndNeverWidensIt(t *testing.T) {
	t.Parallel()
	withActions := func(actions string) string {
		return "format: 1\nname: desk\npolicies: {tools: {actions: {" + actions + "}}}"
	}
	EachWorld(t, withActions("look: {effect: read, arguments: {type: object}}, pay: {}"), func(t *testing.T, w *World) {
		started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: w.Factory, Policy: "tools", Task: "Pay"}))(t)
		catalog := func() client.Catalog {
			return Must(w.WithToken(started.Credential).Catalog(t.Context(), started.ID))(t)
		}
		require.Equal(t, client.CatalogAction{Name: "look", Effect: client.EffectRead, Arguments: []byte(`{"type":"object"}`)}, catalog()[0])

		w.Apply(withActions(`"*": {}`))
		require.True(t, catalog().Lists("pay"))
		require.False(t, catalog().Lists("refund"))

		w.Apply(withActions("look: {}, refund: {}"))
		require.Len(t, catalog(), 1)
		require.True(t, catalog().Lists("look"))
	})
}
