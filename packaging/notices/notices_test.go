package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestSoftwareWithoutALicenceIsRefused(t *testing.T) {
	t.Parallel()
	_, err := readNotices("left-pad", fstest.MapFS{"license.go": {}, "README.md": {}}, ".")
	require.ErrorIs(t, err, errNoLicence)
}

func TestATextIsGivenOnceUnderAllThatItCovers(t *testing.T) {
	t.Parallel()
	notices, err := readNotices("a@v1", fstest.MapFS{
		"LICENCE": {Data: []byte("Share it.\r\n")}, "json/COPYING": {Data: []byte("Share it.")}, "unlinked/LICENSE": {Data: []byte("Keep it.")},
	}, ".", "json")
	require.NoError(t, err)

	page := render(notices)
	require.Contains(t, page, "a@v1 (LICENCE)\na@v1 (json/COPYING)\n")
	require.Equal(t, 1, strings.Count(page, "Share it."))
	require.NotContains(t, page, "Keep it.")
}

func TestTheNoticesNameAllThatTheBundlerFound(t *testing.T) {
	t.Parallel()
	notices, err := os.ReadFile("../../" + output)
	require.NoError(t, err)
	bundled, err := os.ReadFile("../../web/dist/assets/licenses.txt")
	require.NoError(t, err)

	var names []string
	for line := range strings.Lines(string(bundled)) {
		// A heading reads: ## react - 19.3.1 (MIT)
		if words := strings.Fields(line); len(words) > 3 && words[0] == "##" && words[2] == "-" {
			names = append(names, words[1]+"@"+words[3])
		}
	}
	require.NotEmpty(t, names)
	for _, name := range names {
		require.True(t, strings.Contains(string(notices), "npm: "+name+" ("), `%s is missing; run "make notices"`, name) //nolint:testifylint // Contains would print the whole file.
	}
}
