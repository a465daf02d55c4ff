//go:build unix

package local_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/cmd/andon/internal/local"
)

func TestADataFolderIsExposedToItsOwnerAndToWhoeverMayEnterIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	exposedTo := func(username string) bool {
		_, exposed, err := local.Exposure(dir, username)
		require.NoError(t, err)
		return exposed
	}
	require.NoError(t, os.Chmod(dir, 0o700))
	require.True(t, exposedTo(""))
	require.True(t, exposedTo("root"))
	require.False(t, exposedTo("daemon"))
	require.NoError(t, os.Chmod(dir, 0o701))
	require.True(t, exposedTo("daemon"))
}
