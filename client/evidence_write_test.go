package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

func answering(t *testing.T, body string) *client.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	t.Cleanup(server.Close)
	api, err := client.New(server.URL, "token")
	require.NoError(t, err)
	return api
}

func TestAnExportThatIsCutShortIsAnError(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"", "<html>", `{"events":["a"`, `{"events":["a"],"head":"b"`} {
		require.ErrorContains(t, answering(t, body).WriteRunEvidence(t.Context(), io.Discard, "run_1", client.EvidenceOptions{}), "incomplete", body)
		_, err := answering(t, `{"exports":[`+body).WriteWorkOrderEvidence(t.Context(), io.Discard, "order_1", client.EvidenceOptions{})
		require.ErrorContains(t, err, "incomplete", body)
	}
}

func TestAnExportThatCannotBeWrittenBlamesItsWriter(t *testing.T) {
	t.Parallel()
	closed, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	err = answering(t, `{"events":[],"head":"b"}`).WriteRunEvidence(t.Context(), closed, "run_1", client.EvidenceOptions{})
	require.ErrorIs(t, err, os.ErrClosed)
	require.NotContains(t, err.Error(), "incomplete")
}
