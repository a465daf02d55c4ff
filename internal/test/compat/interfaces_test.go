//go:build compat

package compat_test

import (
	"go/importer"
	"go/token"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/spec/definition"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestReleasedGraphQLHolds(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "schema.graphql", []byte(graph.SDL()), diffGraphQL)
}

func TestReleasedRoutesHold(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "openapi.json", indented(t, get(t, Start(t, SQLite), "/api/v1/openapi.json")), diffOpenAPI)
}

func TestReleasedToolsHold(t *testing.T) {
	t.Parallel()
	server := Start(t, SQLite)
	owner := Must(client.New(server.URL, server.OwnerToken))(t)
	worker := Must(owner.CreateToken(t.Context(), client.TokenCreateInput{Name: "worker", Role: client.TokenRoleWorker}))(t)
	transport := &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(worker.Secret)}}
	session := Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))(t)
	tools := Must(session.ListTools(t.Context(), nil))(t).Tools
	require.NoError(t, session.Close())

	releases.Hold(t, "mcp-tools.json", indented(t, tools), diffTools)
}

func TestReleasedFactoryKeysHold(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "factory.schema.json", []byte(definition.JSONSchema), diffJSONSchema)
}

func TestReleasedClientHolds(t *testing.T) {
	t.Parallel()
	compiled := func(path string) (io.ReadCloser, error) {
		list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", path)
		list.Stderr = t.Output()
		return os.Open(strings.TrimSpace(string(Must(list.Output())(t))))
	}
	pkg := Must(importer.ForCompiler(token.NewFileSet(), "gc", compiled).Import("github.com/andon/andon/client"))(t)
	releases.Hold(t, "client.export.gz", exportData(t, pkg), diffGo)
}
