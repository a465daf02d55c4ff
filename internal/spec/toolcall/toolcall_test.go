package toolcall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/toolcall"
)

func pathsOf(file string, seen toolcall.Seen, workspace string) []string {
	return toolcall.Read("Read", fmt.Appendf(nil, `{"file_path": %q}`, file), seen, workspace).Paths
}

func TestPathsAreSpelledAlikeOnEveryMachine(t *testing.T) {
	t.Parallel()
	seen := toolcall.Seen{Dir: "/home/me/app/web", Home: "/home/me", Temp: "/var/t", ClaudeDir: "/opt/claude"}
	for file, want := range map[string]string{
		"a": "./web/a", "..": ".", "../../b": "~/b", "~/b": "~/b", "/home/me/application": "~/application",
		"/var/t/a": "/tmp/a", "/tmp/../etc": "/etc", "/opt/claude/plans": "~/.claude/plans",
		"~you/a": "?/you/a", "**/../a": "?/home/me/app/web/a",
	} {
		require.Equal(t, []string{want}, pathsOf(file, seen, "/home/me/app"), file)
	}
}

func TestWithoutAnObservationOnlyTheWorkspaceAndTmpAreKnown(t *testing.T) {
	t.Parallel()
	seen := toolcall.SeenIn([]byte(`{"data": {"links": 7, "home": []}}`))
	require.Equal(t, []string{"./a"}, pathsOf("a", seen, "/app"))
	require.Equal(t, []string{"?/a"}, pathsOf("~/a", seen, "/app"))
	require.Equal(t, []string{"?/a"}, pathsOf("a", seen, ""))
}

func TestWorkBesideAWorkspaceInTheTemporaryFolderIsNoScratchFile(t *testing.T) {
	t.Parallel()
	seen := toolcall.Seen{Dir: "/tmp/repo.worktrees/a"}
	require.Equal(t, []string{"?/tmp/repo.worktrees/b"}, pathsOf("../b", seen, seen.Dir))
	require.Equal(t, []string{"/tmp/b"}, pathsOf("../../b", seen, seen.Dir))
}

func TestPathsOfWindows(t *testing.T) {
	t.Parallel()
	seen := toolcall.Seen{Dir: `C:\Users\me\app`, Home: `C:\Users\me`}
	for file, want := range map[string]string{
		`src\a.go`: "./src/a.go", `c:\Users\me\app\a`: "./a", "/c/Users/me/app/a": "./a", `..\b`: "~/b", `D:\a`: "/d/a",
	} {
		require.Equal(t, []string{want}, pathsOf(file, seen, seen.Dir), file)
	}
}

func TestALinkAddsThePlaceThatItLeadsTo(t *testing.T) {
	t.Parallel()
	seen := toolcall.Seen{Dir: "/app", Links: map[string]string{
		"/app": "mnt/app", "/mnt/app/in": "src", "/mnt/app/out": "../../etc/ssl", "/mnt/app/loop": "loop", "/tmp": "private/tmp",
	}}
	for file, want := range map[string][]string{
		"a": {"./a"}, "/mnt/app/a": {"./a"}, "in/a": {"./in/a", "./src/a"}, "out/a": {"./out/a", "/etc/ssl/a"},
		"out/../a": {"./a", "/etc/a"}, "o*/a": {"./o*/a", "/etc/ssl/a"}, "**/a": {"./**/a"}, "loop": {"./loop", "?"},
	} {
		require.Equal(t, want, pathsOf(file, seen, "/app"), file)
	}
	require.Equal(t, []string{"/app/src/a", "/etc/ssl/a"}, seen.BehindLinks([]string{"/app/a", "/tmp/a", "/app/in/a", "/app/out/a"}, "/app"))
}

func TestPathsThatWouldTakeTooLongToFollowAreNotTold(t *testing.T) {
	t.Parallel()
	seen, command := toolcall.Seen{Dir: "/app", Links: map[string]string{}}, "ls"
	for n := range 400 {
		seen.Links[fmt.Sprint("/app/link", n)], command = ".", fmt.Sprint(command, " */*/file", n)
	}
	call := toolcall.Read("Bash", fmt.Appendf(nil, `{"command": %q}`, command), seen, "/app")
	require.Contains(t, call.Reads, "?")
	require.NotContains(t, call.Paths, "./file399", "the last words were given up on")
}

func TestSettingsAtHomeAreNotInAWorkspaceThatIsTheHomeFolder(t *testing.T) {
	t.Parallel()
	seen := toolcall.Seen{Dir: "/home/me", Home: "/home/me"}
	for file, want := range map[string]string{
		".bashrc": "~/.bashrc", ".aws/credentials": "~/.aws/credentials", "Library/Keychains": "~/Library/Keychains", "app/.gitignore": "./app/.gitignore",
	} {
		require.Equal(t, []string{want}, pathsOf(file, seen, "/home/me"), file)
	}
}
