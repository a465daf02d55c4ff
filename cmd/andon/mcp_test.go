//go:build unix

package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestTheGatewayFrontsTheReferenceFilesystemServer(t *testing.T) {
	const project = "../../internal/test/conformance"
	node := testenv.Node(t, project)
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		server := servertest.Start(t, backend)
		host := exec.CommandContext(t.Context(), node, "--test-reporter=tap", "mcp-gateway.js")
		host.Dir, host.Env = project, append(os.Environ(), "ANDON_SERVER="+server.URL, "ANDON_TOKEN="+server.OwnerToken)
		report, err := host.CombinedOutput()
		require.NoError(t, err, "%s", report)
		require.Contains(t, string(report), "\n# pass 5\n")
	})
}
