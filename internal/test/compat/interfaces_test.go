package compat_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/migrations"
	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const releases compat.Archive = "testdata"

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func indented[T any](t *testing.T, value T) []byte {
	t.Helper()
	return append(Must(json.MarshalIndent(value, "", "  "))(t), '\n')
}

// bearer sends a token with each request.
type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

// get returns a reply as it was sent.
func get(t *testing.T, server *Server, path string) json.RawMessage {
	t.Helper()
	response, err := bearer(server.OwnerToken).RoundTrip(Must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil))(t))
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	require.Equal(t, http.StatusOK, response.StatusCode)
	return Must(io.ReadAll(response.Body))(t)
}

func TestReleasedGraphQLHolds(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "schema.graphql", []byte(graph.SDL()), compat.GraphQL)
}

func TestReleasedRoutesHold(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "openapi.json", indented(t, get(t, Start(t, SQLite), "/api/v1/openapi.json")), compat.OpenAPI)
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

	releases.Hold(t, "mcp-tools.json", indented(t, tools), compat.MCPTools)
}

func TestReleasedFactoryKeysHold(t *testing.T) {
	t.Parallel()
	releases.Hold(t, "factory.schema.json", []byte(definition.JSONSchema), compat.JSONSchema)
}

func TestReleasedClientHolds(t *testing.T) {
	t.Parallel()
	compiled := func(path string) (io.ReadCloser, error) {
		list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", path)
		list.Stderr = t.Output()
		return os.Open(strings.TrimSpace(string(Must(list.Output())(t))))
	}
	pkg := Must(importer.ForCompiler(token.NewFileSet(), "gc", compiled).Import("github.com/andon/andon/client"))(t)
	releases.Hold(t, "client.txt", compat.GoPackage(pkg).Text(), compat.ReadTerms)
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	t.Parallel()
	var sums []byte
	for _, name := range Must(fs.Glob(migrations.Files, "*/*.sql"))(t) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(Must(migrations.Files.ReadFile(name))(t)), name)
	}
	releases.Hold(t, "migrations.txt", sums, compat.ReadTerms)
}
