//go:build unix

package worker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/test/servertest"
)

func (f *fixture) git(args ...string) string {
	cmd := exec.CommandContext(f.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = f.dir, f.config.Environ
	output, err := cmd.CombinedOutput()
	require.NoError(f, err, string(output))
	return string(output)
}

func TestAPieceKeepsItsBranchEvenIfItsWorktreeIsDeleted(t *testing.T) {
	each(t, func(f *fixture) {
		f.git("init", "repo")
		f.config.Repository, f.config.Command = filepath.Join(f.dir, "repo"), []string{"true"}
		require.ErrorContains(f, worker.Run(f.Context(), f.config), "has no commit yet")
		f.git("-C", "repo", "commit", "--allow-empty", "-m", "Start")

		f.config.Wall = nil // Inside it, a program cannot delete its worktree.
		f.work(`echo "$PWD $(git branch --show-current) $(git rev-list --count HEAD)" >>$DIR/seen
			git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Work && rm -r "$PWD"`)
		f.order("relay/first")
		f.log.Await(f, `passed to the next member`)

		seen := strings.Fields(f.read("seen"))
		card := filepath.Base(seen[0])
		dir := filepath.Join(servertest.Must(filepath.EvalSymlinks(f.dir))(f), "repo.worktrees", card)
		require.Equal(f, []string{dir, "andon/" + card, "1", dir, "andon/" + card, "2"}, seen)
		require.Equal(f, "1\n", f.git("-C", "repo", "rev-list", "--count", "HEAD"))
	})
}

// useRepository gives the worker a repository with one commit.
func (f *fixture) useRepository() {
	f.git("init", "-b", "main", "repo")
	f.git("-C", "repo", "config", "user.name", "Test")
	f.git("-C", "repo", "config", "user.email", "test@example.com")
	f.git("-C", "repo", "commit", "--allow-empty", "-m", "Start")
	f.config.Repository = filepath.Join(f.dir, "repo")
}

func (f *fixture) subjects(revisions string) string {
	return f.git("-C", "repo", "log", "--format=%s", revisions)
}

func TestCommitsAreOnTheBranchHoweverARunEnds(t *testing.T) {
	t.Parallel()
	const commit = `git checkout -qB main && git commit -q --allow-empty -m Work && echo committed && `
	const hang = `read x <$DIR/gate`
	for name, end := range map[string]func(f *fixture){
		"it completes": func(f *fixture) {
			f.work(commit + `true`)
			require.Equal(f, client.RunStatusCompleted, f.ended(f.started()).Status)
		},
		"it is contained": func(f *fixture) {
			f.raise(true)
			f.work(commit + `true`)
			require.Equal(f, client.RunStatusCompleted, f.ended(f.started()).Status)
		},
		"it fails": func(f *fixture) {
			f.work(commit + `false`)
			require.Equal(f, client.RunStatusFailed, f.ended(f.started()).Status)
		},
		"its lease is lost": func(f *fixture) {
			f.work(commit + hang)
			f.log.Await(f, `\| committed`)
			servertest.Must(f.api.RevokeRun(f.Context(), f.started()))(f)
			f.log.Await(f, `is no longer this worker's`)
		},
		"the worker shuts down": func(f *fixture) {
			stop := f.work(commit + hang)
			f.log.Await(f, `\| committed`)
			stop()
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(f *fixture) {
				f.useRepository()
				f.gate()
				f.order("single/make")
				end(f)
				require.Equal(f, "Work\nStart\n", f.subjects("--branches=andon"))
				require.Equal(f, "Start\n", f.subjects("main"))
			})
		})
	}
}

func TestARunFailsIfItsCommitsCannotBeHandedOver(t *testing.T) {
	each(t, func(f *fixture) {
		f.useRepository()
		open := f.gate()
		f.work(`git commit -q --allow-empty -m Work && echo "on $(git branch --show-current)." && read x <$DIR/gate`)
		f.order("single/make")
		branch := f.log.Await(f, `\| on (\S+)\.`)
		require.NoError(f, os.WriteFile(filepath.Join(f.dir, "repo", ".git", "refs", "heads", branch+".lock"), nil, 0o600))
		open()

		run := f.ended(f.started())
		require.Equal(f, domain.CodeRuntimeError, run.FailureCode)
		require.Contains(f, run.StopContext.Message, "the program's commits could not be put on "+branch)
		require.Contains(f, run.StopContext.Message, branch+".lock")
	})
}

func TestAPromptRendersTheInput(t *testing.T) {
	each(t, func(f *fixture) {
		file := filepath.Join(f.dir, "prompt.txt")
		require.NoError(f, os.WriteFile(file, []byte(`{{.goal}}: {{.card.title}} of {{.card.input.litres}}, {{.card.input}}.`+
			`{{.guidance}}{{index .artifacts "patch"}}{{with .lastFailure}}{{.message}}{{end}}`), 0o600))
		f.config.Prompt = servertest.Must(worker.ReadPrompt(file))(f)
		f.work(`cat >$DIR/input`)
		f.order("single/make")
		f.ended(f.started())
		require.Equal(f, `Stock the shelves: Make a kettle of 2, {"litres":2}.`, f.read("input"))
	})
}

func TestAPromptFileMayBeInUTF16ButNotInACodePage(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{"\xff\xfe{\x00{\x00.\x00x\x00}\x00}\x00": `no entry for key "x"`, "caf\xe9": "0xE9 is not valid UTF-8"} {
		file := filepath.Join(t.TempDir(), "prompt.txt")
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		_, err := worker.ReadPrompt(file)
		require.ErrorContains(t, err, want)
	}
}

func TestAPromptThatLacksAValueFailsTheRunUnstarted(t *testing.T) {
	each(t, func(f *fixture) {
		f.config.Prompt = servertest.Must(worker.ReadPrompt("{{.card.input.colour}}"))(f)
		f.work(`touch $DIR/started`)
		f.order("single/make")
		require.Contains(f, f.ended(f.started()).StopContext.Message, `no entry for key "colour"`)
		require.NoFileExists(f, filepath.Join(f.dir, "started"))
	})
}

func TestAFaultyPromptIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"{{.card.titel}}": `no entry for key "titel"`, "{{.goal": "unclosed action", "promt.txt": "or a file that holds one",
		"{{with .lastFailure}}{{.mesage}}{{end}}": `no entry for key "mesage"`, "{{range .memory}}{{.txt}}{{end}}": `no entry for key "txt"`,
		"{{.lastFailure.message}}": "a first run has no lastFailure", os.DevNull: "is empty",
	} {
		_, err := worker.ReadPrompt(source)
		require.ErrorContains(t, err, want)
	}
}
