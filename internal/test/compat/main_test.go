package compat_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent/migrations"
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

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	t.Parallel()
	var sums []byte
	for _, name := range Must(fs.Glob(migrations.Files, "*/*.sql"))(t) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(Must(migrations.Files.ReadFile(name))(t)), name)
	}
	releases.Hold(t, "migrations.txt", sums, compat.Terms)
}
