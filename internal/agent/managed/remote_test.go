package managed_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/agent/worker"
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
		o.config.Environ = append(o.config.Environ, "BANK="+credential, "COPY=key "+credential, "PIN=zq47", "OTHER=plain")
		o.config.Servers = [][]string{{remote.URL, "--header-env", "X-Bank=BANK", "--header-env", "X-Pin=PIN"}}
		o.model.Reply(proposes(`echo {"text":"Hello"}`), finishes())
		Must(o.do("tools")())(t)
		require.Equal(t, []string{`echo {"text":"Hello"}`}, tools.Calls(t))

		environ := filepath.Join(t.TempDir(), "environ")
		o.config.Servers = append(o.config.Servers, []string{"sh", "-c", `echo $BANK $COPY $PIN $OTHER >"$0"`, environ})
		_, err := o.do("tools")()
		require.ErrorContains(t, err, "did not answer like an MCP server")
		require.Equal(t, "plain\n", string(Must(os.ReadFile(environ))(t)))
	})
}

func TestTheBrowserIsNotGivenARemoteServersCredential(t *testing.T) {
	t.Setenv("BANK", "the-banks-own")
	t.Setenv("OTHER", "plain")
	o := newOffice(t, SQLite, strings.ReplaceAll(string(Must(os.ReadFile("../../../examples/browser.yaml"))(t)), "PROVIDER/MODEL", "stand-in/big"))
	remote := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(remote.Close)
	o.config.Servers = [][]string{{remote.URL, "--bearer-env", "BANK"}}
	o.config.Browser = filepath.Join(t.TempDir(), "chromium")
	require.NoError(t, os.WriteFile(o.config.Browser, []byte("#!/bin/sh\necho $BANK $OTHER >\"$0.environ\"\n"), 0o700))

	// The browser is tried before any server is reached.
	require.ErrorContains(t, managed.Serve(t.Context(), o.config, "clerk", worker.Pace{}), "cannot start")
	require.Equal(t, "plain\n", string(Must(os.ReadFile(o.config.Browser+".environ"))(t)))
}
