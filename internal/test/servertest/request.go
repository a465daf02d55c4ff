package servertest

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Response is an HTTP response that has been read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes a request that the client has no method for.
func Send(t *testing.T, method, url, body string, header http.Header) Response {
	t.Helper()
	request := Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	received, err := io.ReadAll(response.Body)
	require.NoError(t, errors.Join(err, response.Body.Close()))
	return Response{Status: response.StatusCode, Header: response.Header, Body: received}
}
