package policy

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWithin(t *testing.T) {
	t.Parallel()
	for dir, files := range map[string]struct{ inside, outside []string }{
		"/repo": {
			inside:  []string{"/repo", "/repo/", "/repo/a", "//repo/./a/../b", "a", ".", "./~", "..a", "../repo/a", `..\a`, "C:/a"},
			outside: []string{"/repository", "/repo-old/a", "/", "/repo/..", "/repo/a/../../b", "..", "a/../../b", "/Repo", "~", "~/a", "~root", "", "a\x00"},
		},
		"/repo/a/../": {inside: []string{"/repo/b"}, outside: []string{"/b"}},
		"/":           {inside: []string{"/", "/a", "a", "../a"}, outside: []string{"~", ""}},
		"":            {outside: []string{"", "a", "/a", "."}},
		"~":           {outside: []string{"~", "~/a", "a"}},
		".":           {inside: []string{"a", "."}, outside: []string{"..", "../a", "/a"}},
		"..":          {inside: []string{"a"}, outside: []string{"..", "../a"}},
		"src":         {inside: []string{"a"}, outside: []string{"../a", "/src/a"}},
		`C:\repo`: {
			inside:  []string{`C:\repo\a`, "C:/repo/a", `a\b`},
			outside: []string{`..\a`, `C:\repo\..\a`, `C:\repository`, `D:\repo`, "D:a", `\a`, `\\host\share`},
		},
	} {
		for _, file := range files.inside {
			require.True(t, within(file, dir), "%q in %q", file, dir)
		}
		for _, file := range files.outside {
			require.False(t, within(file, dir), "%q in %q", file, dir)
		}
	}
}

func TestWithinExceptThroughSomeNames(t *testing.T) {
	t.Parallel()
	const dir = "/home/.git/repo"
	for _, file := range []string{".", "a", "*", ".gitignore", "a.git", ".git/../a", "[.]git"} {
		require.True(t, within(file, dir, ".git"), file)
	}
	for _, file := range []string{".git", "a/.git/hooks", ".GIT/config", ".g*/hooks", ".g[[:alpha:]]t", ".?it", dir + "/.git"} {
		require.False(t, within(file, dir, ".git"), file)
	}
}

func TestResolveTakesARelativePathFromElsewhere(t *testing.T) {
	t.Parallel()
	require.True(t, within(resolve("../data/key", "/repo"), "/data"))
	require.False(t, within(resolve("key", "/repo"), "/data"))
	require.False(t, within(resolve("key", ""), "/data"))
	require.True(t, within(resolve("/data/key", ""), "/data"))
}
