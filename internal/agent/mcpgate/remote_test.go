package mcpgate_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/mcpgate"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestARemoteToolThatHasChangedIsNotCalled(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		fake := agenttest.NewMCPServer(t)
		remote := httptest.NewServer(fake.Handler(t, true))
		t.Cleanup(remote.Close)
		h := connect(t, w, underPolicy("open"), func(config *mcpgate.Config) { config.Upstream.Command = []string{remote.URL} })
		require.Equal(t, "done", h.call("change", `{}`))
		require.Contains(t, h.call("pay", `{}`), "has changed it")
		require.Equal(t, []string{"change {}"}, fake.Calls(t))
	})
}

func TestACallOfARemoteToolCostsTwoRequestsUnlessAToolCameLate(t *testing.T) {
	each(t, func(t *testing.T, w *World) {
		var requests atomic.Int64
		proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(w.Server.URL))(t))
		counted := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			requests.Add(1)
			proxy.ServeHTTP(response, request)
		}))
		t.Cleanup(counted.Close)
		remote := httptest.NewServer(agenttest.NewMCPServer(t).Handler(t, true))
		t.Cleanup(remote.Close)
		h := connect(t, w, underPolicy("open"), func(config *mcpgate.Config) {
			config.ServerURL, config.Upstream.Command = counted.URL, []string{remote.URL}
		})
		cost := func(tool string) int64 {
			requests.Store(0)
			require.NotContains(t, h.call(tool, `{}`), "error: ")
			return requests.Load()
		}
		require.EqualValues(t, 2, cost("change"), "the attempt and the receipt")
		require.EqualValues(t, 3, cost("echo"), "and the catalog, which may name the new tool")
	})
}
