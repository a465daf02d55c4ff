package local_test

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func find(t *testing.T, dir, url string) local.Endpoint {
	t.Helper()
	endpoint, err := local.Find(dir, url)
	require.NoError(t, err)
	return endpoint
}

func publish(t *testing.T, dir string, kind local.Kind, url string) *local.Publication {
	t.Helper()
	publication, err := local.Publish(t.Context(), dir, kind, url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, publication.Close()) })
	return publication
}

func TestOnlyALiveServerIsFoundAndItKeepsItsToken(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	require.Zero(t, find(t, dir, ""))

	first := publish(t, dir, local.Server, "http://first.test")
	require.Equal(t, first.Endpoint, find(t, dir, ""))
	require.NoError(t, first.Close())
	require.Zero(t, find(t, dir, ""))

	publish(t, dir, local.Server, "http://second.test")
	require.Equal(t, local.Endpoint{URL: "http://second.test", Token: first.Token}, find(t, dir, ""))
	if runtime.GOOS != "windows" {
		info, err := os.Stat(filepath.Join(dir, "local-server.json"))
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestATokenIsFoundForItsOwnAddressOnly(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := publish(t, dir, local.Server, "http://server.test")
	demo := publish(t, dir, local.Demo, "http://demo.test")

	require.Equal(t, server.Endpoint, find(t, dir, ""))
	require.Equal(t, demo.Endpoint, find(t, dir, "http://demo.test/"))
	require.Zero(t, find(t, dir, "http://other.test"))
}

func TestOneOfRacingServersIsPublished(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	publications, errs := make([]*local.Publication, 8), make([]error, 8)
	var racers sync.WaitGroup
	for i := range publications {
		racers.Go(func() { publications[i], errs[i] = local.Publish(t.Context(), dir, local.Server, "http://server.test") })
	}
	racers.Wait()

	var winners []local.Endpoint
	for i, publication := range publications {
		if publication == nil {
			require.ErrorIs(t, errs[i], local.ErrTaken)
			continue
		}
		t.Cleanup(func() { require.NoError(t, publication.Close()) })
		winners = append(winners, publication.Endpoint)
	}
	require.Equal(t, []local.Endpoint{find(t, dir, "")}, winners)
}
