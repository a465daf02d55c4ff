package conformance_test

import (
	"testing"

	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// The tests of cmd/andon run mcp-gateway.js, since it needs the command.
func TestTheReferenceMCPClientPasses(t *testing.T) {
	node := testenv.Node(t, ".")
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		requirePasses(t, node, "mcp-endpoint.js", "2", servertest.Start(t, backend))
	})
}
