//go:build unix

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAServerThatIsToldToStopIsUnreadyAndServesThroughItsDelay(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "andon.yaml"), []byte("shutdownDelay: 5m"), 0o600))
	server := u.start("serve", "--listen", "127.0.0.1:0", "--config", "andon.yaml", "--log-format", "JSON")
	defer server.Kill()
	url := server.log.Await(t, listening)
	readiness := func() int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/readyz", nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	require.Equal(t, http.StatusOK, readiness())

	require.NoError(t, syscall.Kill(server.pid, syscall.SIGTERM))
	server.log.Await(t, `"level":"INFO","msg":"shutting down"`)
	require.Equal(t, http.StatusServiceUnavailable, readiness())
	u.run("inbox")
}
