package mcpgate_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/mcpgate"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAGatewayStartsThroughTheRefusalOfAnOverloadedServer(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		var refused atomic.Bool
		server := httputil.NewSingleHostReverseProxy(Must(url.Parse(w.Server.URL))(t))
		overloaded := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			if path.Base(request.URL.Path) != "runs" || refused.Swap(true) {
				server.ServeHTTP(response, request)
				return
			}
			response.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(response, `{"status":429,"code":"RATE_LIMITED","detail":"send it again in a second"}`)
		}))
		t.Cleanup(overloaded.Close)

		h := connect(t, w, underPolicy("open"), func(config *mcpgate.Config) { config.ServerURL = overloaded.URL })
		require.True(t, refused.Load())
		require.NotContains(t, h.call("echo", `{}`), "error: ")
	})
}
