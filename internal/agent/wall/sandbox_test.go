//go:build unix

package wall

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheProfileForMacOSNamesPathsAsParametersAndTheDeeperOneLast(t *testing.T) {
	t.Parallel()
	const data = `/Users/me") (allow default) ("/.andon`
	args := sandboxArguments(layout{root: {access: writable}, data + "/run": {access: writable}, data: {access: hidden}})

	require.Equal(t, []string{"-D", "PATH1=" + data, "-D", "PATH2=" + data + "/run", "-p"}, args[:5])
	require.Regexp(t, `(?s)\(deny file-read\* file-write\* \(subpath \(param "PATH1"\)\)\).*\(allow file-read\* file-write\* \(subpath \(param "PATH2"\)\)\)`, args[5])
	require.Equal(t, 1, strings.Count(args[5], "(allow default)"))
}
