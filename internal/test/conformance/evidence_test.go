package conformance_test

import (
	"testing"

	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestAnotherJOSELibraryVerifiesTheEvidence(t *testing.T) {
	node := testenv.Node(t, ".")
	const shop = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`
	servertest.EachWorld(t, shop, func(t *testing.T, w *servertest.World) {
		w.Place("a w/code")
		run := w.Claim("coder")
		// A replica with a key of its own signs the end of the run's chain.
		servertest.Must(w.Deployment.Config.RotateSigningKey())(t)
		w.Server.Stop()
		replica, api := w.Replica()
		servertest.Must(api.WithToken(run.Credential).Refuse(t.Context(), "\x00 \u2028 e\u0301 \U0001F9F5 <&>"))(t)
		requirePasses(t, node, "evidence.js", "2", replica)
	})
}
