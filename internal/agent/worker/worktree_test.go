//go:build unix

package worker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/worker"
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
