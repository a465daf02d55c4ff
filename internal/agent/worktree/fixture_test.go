//go:build unix

package worktree_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/agent/worktree"
)

// The ways in which a worker starts programs.
const (
	noWall      = "no wall"
	defaultWall = "default wall"
	contained   = "contained"
)

// helpers are known to every script. A trap is a program that leaves a marker if it runs outside
// the wall, where only a person's shell and the worker can write to $DIR/markers.
const helpers = `set -e
commit() { echo "${2:-$1}" >"$1"; git add "$1"; git commit -qm "$1"; }
trap_at() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\ntouch %s/markers/ran 2>/dev/null\n%s\n' "$DIR" "${2:-true}" >"$1"; chmod +x "$1"; }
`

// fixture is a person's repository, $DIR/repo, whose branch main has one commit of the file "file".
type fixture struct {
	testing.TB
	dir     string
	environ []string
	wall    *wall.Wall
	// checkout is the folder in dir that the worker is given.
	checkout   string
	repository *worktree.Repository
	notes      []string
}

// each runs a test under each of the walls, or under all.
func each(t *testing.T, test func(f *fixture), walls ...string) {
	t.Helper()
	t.Parallel()
	if walls == nil {
		walls = []string{noWall, defaultWall, contained}
	}
	for _, kind := range walls {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(setUp(t, kind))
		})
	}
}

func setUp(t testing.TB, kind string) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	f := &fixture{TB: t, dir: dir, checkout: "repo"}
	f.environ = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir + "/home", "DIR=" + dir, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	f.person(".", `mkdir home markers
		printf '[user]\nname = Pat\nemail = pat@example.com\n[protocol "file"]\nallow = always\n' >home/.gitconfig
		git init -qb main repo; cd repo; commit file start`)
	f.useWall(kind)
	return f
}

// useWall stands for starting another worker.
func (f *fixture) useWall(kind string) {
	f.wall, f.repository = nil, nil
	if kind != noWall {
		f.wall = agenttest.Wall(f.TB, kind == contained, filepath.Join(f.dir, "markers"))
	}
}

func (f *fixture) shell(dir, script string) (*exec.Cmd, *bytes.Buffer) {
	cmd, output := exec.CommandContext(f.Context(), "sh", "-c", helpers+script), new(bytes.Buffer)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, f.environ, output, output
	return cmd, output
}

// person runs a script outside the wall, in a folder of dir or in a piece's worktree.
func (f *fixture) person(place, script string) string {
	f.Helper()
	if strings.HasPrefix(place, "card_") {
		place = filepath.Join(f.checkout+".worktrees", place)
	}
	cmd, output := f.shell(filepath.Join(f.dir, place), script)
	require.NoError(f, cmd.Run(), "%s", output)
	return strings.TrimSpace(output.String())
}

func (f *fixture) open() *worktree.Repository {
	if f.repository == nil {
		var err error
		f.repository, err = worktree.Open(f.Context(), filepath.Join(f.dir, f.checkout), f.environ, f.wall)
		require.NoError(f, err)
	}
	return f.repository
}

func (f *fixture) notef(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// run is a run that has entered a worktree.
type run struct {
	*worktree.Worktree
	f    *fixture
	wall *wall.Wall
}

func (f *fixture) enter(piece string) run {
	f.Helper()
	entered, err := f.open().Enter(f.Context(), piece, f.notef)
	require.NoError(f, err)
	return run{Worktree: entered, f: f, wall: f.wall}
}

// program runs a script as the run's program.
func (r run) program(script string) string {
	r.f.Helper()
	cmd, output := r.f.shell(r.Dir, script)
	group, err := r.wall.Start(cmd, r.Paths())
	require.NoError(r.f, err)
	require.NoError(r.f, group.Wait(), "%s", output)
	return strings.TrimSpace(output.String())
}

func (r run) leave() {
	r.f.Helper()
	require.NoError(r.f, r.Leave(r.f.Context()))
}

// run takes a script through a whole run, and returns its output.
func (f *fixture) run(piece, script string) string {
	f.Helper()
	r := f.enter(piece)
	output := r.program(script)
	r.leave()
	return output
}

// history returns the subjects of a revision's commits in the person's repository, the last first.
func (f *fixture) history(revision string) string {
	f.Helper()
	return f.person(f.checkout, "echo $(git log --format=%s "+revision+")")
}

// aside returns the history of the one branch on which commits were set aside.
func (f *fixture) aside() string {
	f.Helper()
	return f.history(`"$(git for-each-ref --format='%(refname)' 'refs/heads/andon/*-aside-*')"`)
}

func (f *fixture) requireNoTrapRan() {
	f.Helper()
	require.NoFileExists(f, filepath.Join(f.dir, "markers", "ran"))
}
