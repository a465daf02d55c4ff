package mcpgate_test

import (
	"net/http/httptest"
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
