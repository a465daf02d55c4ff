//go:build linux

package wall_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) {
	wall.Main()
	os.Exit(testenv.Main(m))
}

// machine is a home folder with a project in it.
type machine struct {
	*testing.T
	home, project string
	environ       []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	t.Parallel()
	m := &machine{T: t, home: t.TempDir()}
	m.project = filepath.Dir(m.write("project/README", ""))
	m.environ = []string{"HOME=" + m.home, "PATH=/usr/bin:/bin"}
	return m
}

func (m *machine) write(name, content string) (path string) {
	path = filepath.Join(m.home, name)
	require.NoError(m, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(m, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func (m *machine) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), "/bin/sh", "-c", script)
	cmd.Dir, cmd.Env = m.project, m.environ
	return cmd
}

// run returns what a script prints, whether or not it fails.
func (m *machine) run(w *wall.Wall, paths wall.Paths, script string) string {
	var output bytes.Buffer
	cmd := m.command(script)
	cmd.Stdout, cmd.Stderr = &output, &output
	group, err := w.Start(cmd, paths)
	require.NoError(m, err)
	_ = group.Wait()
	return output.String()
}

func eachWall(t *testing.T, test func(m *machine, w *wall.Wall)) {
	t.Helper()
	t.Parallel()
	for name, contain := range map[string]bool{"default": false, "contained": true} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			test(m, agenttest.Wall(t, contain, filepath.Dir(m.write("work/data/key", "the key"))))
		})
	}
}

func TestTheDeeperPathWinsAndNoneShowsAndonsFolder(t *testing.T) {
	eachWall(t, func(m *machine, w *wall.Wall) {
		work := filepath.Dir(m.write("work/notes", "notes "))
		m.write("work/out/old", "")
		require.NoError(m, os.Symlink(work, filepath.Join(m.home, "link")))
		paths := wall.Paths{
			Read: []string{filepath.Join(m.home, "link"), "/no/such/path"}, Write: []string{work + "/out", work + "/data"},
			Hide:       []string{m.write("work/out/hidden", "hidden")},
			Substitute: map[string]string{filepath.Join(m.project, "README"): m.write("other", "other ")},
		}
		require.Equal(m, "notes other wrote", m.run(w, paths, `exec 2>&-
			cat ~/link/notes README ~/link/data/key ~/work/data/key ~/work/out/hidden
			for path in ~/work/notes ~/work/data/new README; do touch $path && echo $path; done
			rm README && echo removed
			touch ~/work/out/new && printf wrote`))
		require.FileExists(m, work+"/out/new")
	})
}

func TestAProgramIsWarnedBeforeItIsKilledAndNothingOfItIsLeft(t *testing.T) {
	eachWall(t, func(m *machine, w *wall.Wall) {
		output, sink, err := os.Pipe()
		require.NoError(m, err)
		defer func() { _ = output.Close() }()
		cmd := m.command(`trap 'echo warned; exit 7' TERM; setsid sleep 600 & echo ready; wait`)
		cmd.Stdout = sink
		group, err := w.Start(cmd, wall.Paths{})
		require.NoError(m, err)
		require.NoError(m, sink.Close())
		lines := bufio.NewReader(output)
		_, err = lines.ReadString('\n')
		require.NoError(m, err)

		group.Terminate(time.Minute)
		require.EqualError(m, group.Wait(), "exit status 7")
		rest, err := io.ReadAll(lines) // It ends only once the child in another session has.
		require.NoError(m, err)
		require.Equal(m, "warned\n", string(rest))
	})
}

func TestNoProgramWorksInAndonsFolderAndNoneIsContainedInAWholeHome(t *testing.T) {
	m := newMachine(t)
	_, err := agenttest.Wall(t, false, m.project).Start(m.command("true"), wall.Paths{})
	require.ErrorContains(t, err, "is Andon's data folder")

	m.project = m.home
	_, err = agenttest.Wall(t, true).Start(m.command("true"), wall.Paths{})
	require.ErrorContains(t, err, "is too much to contain a program in")
}

func TestAContainedProgramFindsItsToolsAndItsAgentsSettingsAndNoCredentials(t *testing.T) {
	m := newMachine(t)
	m.write("sdk/lang/lib/runtime", "runtime ")
	m.write("sdk/lang/bin/lang", "#!/bin/sh\ncat ~/sdk/lang/lib/runtime")
	m.write("go/bin/tool", "")
	m.write(".cargo/bin/cargo", "#!/bin/sh\nprintf 'cargo '")
	m.write(".claude/settings.json", "settings ")
	m.write(".config/uv/uv.toml", `index-url = "https://me:leaked9x@pypi.test/simple"`)
	for _, name := range []string{".cargo/lib/x", ".cargo/credentials.toml", ".claude/projects/old", "sdk/other", "go/src/other/.env", "go/pkg/x", ".unheard-of/token"} {
		m.write(name, "leaked ")
	}
	m.environ = append(m.environ, "PATH="+m.home+"/sdk/lang/bin:"+m.home+"/.cargo/bin:"+m.home+"/go/bin:"+m.home+":/usr/bin:/bin",
		"ANTHROPIC_API_KEY=for-the-model", "NPM_TOKEN=leaked-by-name", "SOME_URL=postgres://me:leaked9@db/x", "DB_PASSWORD=passed", "EDITOR=vi")
	config := agenttest.WallConfig(t, true)
	config.Pass = []string{"DB_PASSWORD"}
	w, err := wall.Raise(t.Context(), config)
	require.NoError(t, err)

	require.Equal(t, "runtime cargo settings for-the-model passed vi\n", m.run(w, wall.Paths{}, `
		sh -lc 'lang; cargo'; cat ~/.claude/settings.json; grep -rh leaked ~; echo $ANTHROPIC_API_KEY $NPM_TOKEN $SOME_URL $DB_PASSWORD $EDITOR`))
	require.Equal(t, []string{"NPM_TOKEN", "SOME_URL"}, w.Withheld(m.environ))
}

func TestAContainedProgramCannotHaveTheNextOneShownMore(t *testing.T) {
	m := newMachine(t)
	keys, w := filepath.Dir(m.write(".ssh/key", "leaked")), agenttest.Wall(t, true)
	m.environ = append(m.environ, "VIRTUAL_ENV="+m.project+"/.venv", "PATH="+m.home+"/tools:/tmp:/usr/bin:/bin")
	require.NoError(t, os.Symlink(m.project+"/bin", m.home+"/tools"))
	require.NoError(t, os.Symlink(m.project+"/notes", filepath.Dir(m.write(".claude/settings.json", ""))+"/CLAUDE.md"))
	require.Empty(t, m.run(w, wall.Paths{}, "ln -s "+keys+" .venv; ln -s "+keys+" bin; ln -s "+keys+"/key notes"))

	require.Empty(t, m.run(w, wall.Paths{}, "cat ~/.ssh/key .venv/key ~/tools/key ~/.claude/CLAUDE.md 2>&-"))
	_, err := w.Start(m.command("true"), wall.Paths{Write: []string{m.home + "/tools"}})
	require.ErrorContains(t, err, "programs can change where the link "+m.project+"/bin leads")
}

func TestAHomeThatIsALinkIsFoundUnderBothNames(t *testing.T) {
	m, alias := newMachine(t), filepath.Join(t.TempDir(), "alias")
	m.write(".local/lib/tool", "#!/bin/sh\necho works")
	m.write(".local/bin/other", "")
	require.NoError(t, errors.Join(os.Symlink(m.home, alias), os.Symlink(alias+"/.local/lib/tool", m.home+"/.local/bin/tool")))
	m.environ = []string{"HOME=" + alias, "PATH=" + alias + "/.local/bin:/usr/bin:/bin"}
	require.Equal(t, "works\n", m.run(agenttest.Wall(t, true), wall.Paths{}, "tool"))
}

func TestCachesLastFromOneContainedProgramToTheNextAndAreNotThePersons(t *testing.T) {
	m := newMachine(t)
	own := m.write(".npm/package", "the person's")
	config := agenttest.WallConfig(t, true)
	w, err := wall.Raise(t.Context(), config)
	require.NoError(t, err)

	require.Empty(t, m.run(w, wall.Paths{}, `echo cached >~/.npm/package; touch ~/.stray; mkdir -p /tmp/a/b; chmod 500 /tmp/a`))
	require.Equal(t, "cached\n", m.run(w, wall.Paths{}, `cat ~/.npm/package; ls -d ~/.stray /tmp/a 2>&-`))
	content, err := os.ReadFile(own)
	require.NoError(t, err)
	require.Equal(t, "the person's", string(content))
	left, err := os.ReadDir(config.Scratch)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAContainedProgramReachesOnlyThePortsThatAreOpenedForIt(t *testing.T) {
	m := newMachine(t)
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "echo hello >/dev/tcp/127.0.0.1/4002")
	cmd.Dir, cmd.Env = m.project, m.environ
	group, listeners, err := agenttest.Wall(t, true).StartListening(cmd, wall.Paths{}, 4001, 4002)
	require.NoError(t, err)
	require.Len(t, listeners, 2)
	defer func() { _, _ = listeners[0].Close(), listeners[1].Close() }()

	require.NoError(t, group.Wait())
	conn, err := listeners[1].Accept()
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	said, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.Equal(t, "hello\n", string(said))
}

func TestAnErrorThatTheWallCausedGetsAdvice(t *testing.T) {
	m := newMachine(t)
	m.environ = append(m.environ, "NPM_TOKEN=withheld-secret")
	w, notShown := agenttest.Wall(t, true, filepath.Dir(m.write("data/key", ""))), m.write("fixtures/big.csv", "")
	for script, want := range map[string]string{
		"cat ../fixtures/big.csv":                 "does not show " + notShown,
		"echo >~/fixtures/new":                    "does not show " + filepath.Dir(notShown) + ".",
		"cat '" + m.write("My Data/a", "") + "'":  "/My Data/a. If",
		": ${NPM_TOKEN?}":                         "--pass-env NPM_TOKEN",
		"cat ~/.ssh/key":                          "a file from there that holds no secret",
		"touch /usr/x":                            "--write PATH",
		"cat " + notShown:                         "does not show " + notShown + ". If the work needs it, have a person start the worker with --read",
		"bash -c 'echo >/dev/tcp/127.0.0.1/5432'": "--local-port NUMBER",
		"echo 'ssh: Could not resolve hostname'":  "$HTTPS_PROXY",
	} {
		require.Contains(t, w.Adviser(m.command(script), wall.Paths{})(m.run(w, wall.Paths{}, script)), want)
	}
	for _, script := range []string{"cat ~/missing", "cat ~/data/key", "no-such-program", "cat /tmp/missing"} {
		require.Empty(t, w.Adviser(m.command(script), wall.Paths{})(m.run(w, wall.Paths{}, script)), script)
	}
}

func TestTheFolderOfAKilledProcessIsRemovedAndALiveOneIsNot(t *testing.T) {
	m := newMachine(t)
	left := m.write("runs/old/token", "")
	parent := filepath.Dir(m.write("runs/old.lock", ""))
	live, remove, err := wall.NewScratch(parent)
	require.NoError(t, err)
	_, removeSecond, err := wall.NewScratch(parent)
	require.NoError(t, err)
	require.NoFileExists(t, left)
	require.DirExists(t, live)

	remove()
	removeSecond()
	entries, err := os.ReadDir(parent)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func BenchmarkStart(b *testing.B) {
	for name, w := range map[string]*wall.Wall{"none": nil, "default": agenttest.Wall(b, false), "contained": agenttest.Wall(b, true)} {
		b.Run(name, func(b *testing.B) {
			for dir := b.TempDir(); b.Loop(); {
				cmd := exec.CommandContext(b.Context(), "true")
				cmd.Dir = dir
				group, err := w.Start(cmd, wall.Paths{})
				require.NoError(b, err)
				require.NoError(b, group.Wait())
			}
		})
	}
}
