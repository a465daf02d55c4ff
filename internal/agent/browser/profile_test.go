package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/browser"
	"github.com/andon/andon/internal/test/testenv"
)

func TestABrowserLeavesNoFilesBehind(t *testing.T) {
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // A test's own folder has too long a path for a socket.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)

	require.NoError(t, browser.Check(t.Context(), browser.Config{Path: testenv.Chromium(t)}))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range left {
		require.False(t, entry.IsDir(), entry.Name())
	}
}
