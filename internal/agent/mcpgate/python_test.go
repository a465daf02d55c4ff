package mcpgate_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/mcpgate"
	"github.com/andon/andon/internal/agent/upstream"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const newestPythonSDK = "2.4.1"

// pythonBank is a server on one version of the official Python SDK.
type pythonBank struct {
	command []string
	journal string
	stderr  *testenv.Log
}

func newPythonBank(t *testing.T, version, script string) pythonBank {
	t.Helper()
	python, journal := testenv.PythonIn(t, "testdata/python/mcp-"+version+".venv"), filepath.Join(t.TempDir(), "calls")
	return pythonBank{[]string{python, "testdata/python/" + script, journal}, journal, new(testenv.Log)}
}

func (b pythonBank) paid(t *testing.T) string { return string(Must(os.ReadFile(b.journal))(t)) }

func fronting(server upstream.Config) func(*mcpgate.Config) {
	return func(config *mcpgate.Config) { config.Upstream, config.Start.Policy = server, "payer" }
}

func TestTheGatewayFrontsPythonServersThatLogOnTheirOutput(t *testing.T) {
	t.Parallel()
	for version, script := range map[string]string{"0.9.1": "lowlevel.py", "1.4.0": "lowlevel.py", newestPythonSDK: "bank.py"} {
		t.Run(version, func(t *testing.T) {
			EachWorld(t, desk, func(t *testing.T, w *World) {
				bank := newPythonBank(t, version, script)
				h := connect(t, w, fronting(upstream.Config{Command: bank.command, Stderr: bank.stderr}))
				require.Equal(t, []string{"pay"}, h.tools())
				require.Equal(t, "paid 5", h.call("pay", `{"amount":5}`))
				require.Contains(t, h.call("pay", `{"amount":500}`), "That is too much.")
				require.Equal(t, "paid 6", h.call("pay", `{"amount":6}`))
				require.Equal(t, []string{"pay SUCCEEDED", "pay SUCCEEDED"}, h.receipts())
				require.Equal(t, "pay 5\npay 6\n", bank.paid(t))
				bank.stderr.Await(t, `(?s)(the bank is open.*paying now)`)
			})
		})
	}
}

// front stands before a remote server as a host's proxy would, and checks the credential.
type front struct {
	server *url.URL
	// older keeps the newest revision from the server, which then uses sessions.
	older bool
	down  atomic.Bool
	// expired is a session that the server no longer has, and latest the last one that was seen.
	expired, latest atomic.Value
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if session := r.Header.Get("Mcp-Session-Id"); session == f.expired.Load() {
		r.Header.Set("Mcp-Session-Id", "forgotten")
	} else {
		f.latest.Store(session)
	}
	switch {
	case r.Header.Get("Authorization") != "Bearer the-banks-own":
		w.WriteHeader(http.StatusUnauthorized)
	case f.down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case f.older && r.Header.Get("Mcp-Method") == "server/discover":
		w.WriteHeader(http.StatusBadRequest)
	default:
		(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = f.server, "" }}).ServeHTTP(w, r)
	}
}

func TestTheGatewayFrontsARemotePythonServerThroughAnOutageAndALostSession(t *testing.T) {
	EachWorld(t, desk, func(t *testing.T, w *World) {
		bank := newPythonBank(t, newestPythonSDK, "bank.py")
		server := exec.CommandContext(t.Context(), bank.command[0], append(bank.command[1:], "http")...)
		server.Stdout, server.Stderr = bank.stderr, bank.stderr
		require.NoError(t, server.Start())
		t.Cleanup(func() { _ = server.Wait() })
		address := Must(url.Parse(bank.stderr.Await(t, `listening at (\S+)\n`)))(t)
		through := func(f *front) *host {
			proxy := httptest.NewServer(f)
			t.Cleanup(proxy.Close)
			return connect(t, w, fronting(upstream.Config{Command: []string{proxy.URL, "--bearer-env", "BANK"}, Environ: []string{"BANK=the-banks-own"}}))
		}

		newest := &front{server: address}
		h := through(newest)
		require.Equal(t, "paid 1", h.call("pay", `{"amount":1}`))
		newest.down.Store(true)
		require.Regexp(t, "pay was not called: .* HTTP 503", h.call("pay", `{"amount":2}`))
		require.Equal(t, []string{"pay"}, h.tools())
		newest.down.Store(false)
		require.Equal(t, "paid 2", h.call("pay", `{"amount":2}`))
		require.Equal(t, []string{"pay SUCCEEDED", "pay FAILED", "pay SUCCEEDED"}, h.receipts())
		require.Empty(t, newest.latest.Load(), "the newest revision has no sessions")

		older := &front{server: address, older: true}
		h = through(older)
		require.Equal(t, "paid 3", h.call("pay", `{"amount":3}`))
		older.expired.Store(older.latest.Load())
		require.Contains(t, h.call("pay", `{"amount":4}`), "The session with the MCP server was lost")
		require.Equal(t, "paid 4", h.call("pay", `{"amount":4}`))
		require.Equal(t, []string{"pay SUCCEEDED", "pay FAILED", "pay SUCCEEDED"}, h.receipts())
		require.Equal(t, "pay 1\npay 2\npay 3\npay 4\n", bank.paid(t))
	})
}
