// Package agenttest has what the tests of agents share: a network that loses answers, a run's
// record, and an MCP server whose tools behave and misbehave on request.
package agenttest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

// Proxy returns the address of a proxy that shows each of a server's answers to see, which may
// change it. If see returns an error, the answer is lost.
func Proxy(t testing.TB, serverURL string, see func(*http.Response) error) string {
	t.Helper()
	target, err := url.Parse(serverURL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = see
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	server := httptest.NewUnstartedServer(proxy)
	server.Config.SetKeepAlivesEnabled(false) // On a used connection, net/http would resend a keyed request by itself.
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// Record lists a run's attempts, each as its verdict and the status of its receipts.
func Record(t testing.TB, api *client.Client, runID string) (lines []string) {
	t.Helper()
	for attempt, err := range api.Attempts(t.Context(), runID) {
		require.NoError(t, err)
		line := string(attempt.Classification.Verdict)
		if attempt.Permit != nil {
			for _, receipt := range attempt.Permit.Receipts {
				line += " " + string(receipt.Status)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// Approve approves the action that a run holds.
func Approve(t testing.TB, api *client.Client, runID string) {
	t.Helper()
	run, err := api.Run(t.Context(), runID)
	require.NoError(t, err)
	_, err = api.ApproveRun(t.Context(), client.RunApproveInput{RunID: runID, ActionDigest: run.HeldProposal.ActionDigest, StopID: run.StopContext.ID})
	require.NoError(t, err)
}
