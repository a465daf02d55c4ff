package managed_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestARemoteServerGetsItsCredentialAndNoOtherServerDoes(t *testing.T) {
	const credential = "the-banks-own"
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		served := tools.Handler(t, false)
		remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Bank") != credential {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			served.ServeHTTP(w, r)
		}))
		t.Cleanup(remote.Close)
		o.config.Environ = append(o.config.Environ, "BANK="+credential, "OTHER=plain")
		o.config.Servers = [][]string{{remote.URL, "--header-env", "X-Bank=BANK"}}
		o.model.Reply(proposes(`echo {"text":"Hello"}`), finishes())
		Must(o.do("tools")())(t)
		require.Equal(t, []string{`echo {"text":"Hello"}`}, tools.Calls(t))

		environ := filepath.Join(t.TempDir(), "environ")
		o.config.Servers = append(o.config.Servers, []string{"sh", "-c", `env >"$0"`, environ})
		_, err := o.do("tools")()
		require.ErrorContains(t, err, "did not answer like an MCP server")
		given := string(Must(os.ReadFile(environ))(t))
		require.Contains(t, given, "OTHER=plain")
		require.NotContains(t, given, credential)
	})
}
