// Package conformance_test runs the reference GraphQL clients and audits against a real server.
package conformance_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestTheReferenceClientsPass(t *testing.T) {
	node := testenv.Node(t, ".")
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		server := servertest.Start(t, backend)
		for script, checks := range map[string]string{"http.js": "61", "websocket.js": "3", "sse.js": "3"} {
			t.Run(script, func(t *testing.T) { requirePasses(t, node, script, checks, server) })
		}
	})
}

// requirePasses runs a script against a server, and counts its checks so that none is skipped unseen.
func requirePasses(t *testing.T, node, script, checks string, server *servertest.Server) {
	t.Helper()
	run := exec.CommandContext(t.Context(), node, "--test-reporter=tap", script)
	run.Env = append(os.Environ(), "ANDON_SERVER="+server.URL, "ANDON_TOKEN="+server.OwnerToken)
	report, err := run.CombinedOutput()
	require.NoError(t, err, "%s", report)
	require.Contains(t, string(report), "\n# pass "+checks+"\n")
}
