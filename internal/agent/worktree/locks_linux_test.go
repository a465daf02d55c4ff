package worktree_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALockThatAKilledGitLeftFailsNoLaterRun(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit first; cd "$(git rev-parse --git-dir)"; touch index.lock HEAD.lock config.lock refs/heads/andon/card_a.lock`)
		f.person("repo", `touch -d '1 minute ago' .git/refs/heads/andon/card_a.lock .git/worktrees/card_a/index.lock`)

		f.run("card_a", `commit second`)
		require.Equal(f, "second first file", f.history("andon/card_a"))
		require.Contains(f, strings.Join(f.notes, "\n"), "worktrees/card_a/index.lock, which a killed git left")
	})
}

func TestTheLockOfAGitThatIsRunningIsLeftAlone(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit first`)
		// It holds the branch from "prepare" until its input ends.
		git := exec.CommandContext(f.Context(), "git", "update-ref", "--stdin")
		git.Dir, git.Env = filepath.Join(f.dir, "repo"), f.environ
		input, _ := git.StdinPipe()
		output, _ := git.StdoutPipe()
		require.NoError(f, git.Start())
		fmt.Fprint(input, "start\nupdate refs/heads/andon/card_a main\nprepare\n")
		for answers := bufio.NewScanner(output); answers.Text() != "prepare: ok"; {
			require.True(f, answers.Scan())
		}

		f.run("card_a", `true`)
		require.FileExists(f, filepath.Join(f.dir, "repo/.git/refs/heads/andon/card_a.lock"))
		require.Contains(f, strings.Join(f.notes, "\n"), fmt.Sprint("git is running as process ", git.Process.Pid))
		require.NoError(f, input.Close())
		require.NoError(f, git.Wait())
	}, noWall)
}
