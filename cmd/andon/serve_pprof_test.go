//go:build unix

package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProfilesAreServedOnlyOnTheirOwnLoopbackListener(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	refused := u.start("serve", "--listen", "127.0.0.1:0", "--pprof-listen", ":0")
	require.Error(t, refused.Wait())
	require.Contains(t, refused.log.String(), "--pprof-listen must be a loopback address")

	server := u.start("serve", "--listen", "127.0.0.1:0", "--pprof-listen", "127.0.0.1:0")
	profiles, api := server.log.Await(t, `Profiles are at (\S+)\n`), server.log.Await(t, listening)
	status := func(url, host string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Host, request.Close = host, true
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	require.Equal(t, http.StatusOK, status(profiles+"heap", ""))
	require.Equal(t, http.StatusNotFound, status(profiles+"heap", "pages.example"))
	require.Equal(t, http.StatusNotFound, status(profiles+"cmdline", ""))
	require.Equal(t, http.StatusNotFound, status(api+"/debug/pprof/heap", ""))
}
