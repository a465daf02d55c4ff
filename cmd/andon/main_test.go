//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/agent/coder/codertest"
	"github.com/andon/andon/internal/base/procgroup"
	"github.com/andon/andon/internal/test/testenv"
)

// TestMain puts this binary on the PATH as "andon". Under a coding agent's name, it stands in for that.
func TestMain(m *testing.M) {
	codertest.Main()
	testscript.Main(withServices{m}, map[string]func(){"andon": main})
}

type withServices struct{ m *testing.M }

func (w withServices) Run() int { return testenv.Main(w.m) }

// TestScripts runs the commands in testdata as a user would, each file with a home of its own.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			examples, err := filepath.Abs("../../examples")
			env.Setenv("EXAMPLES", examples)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":   func(ts *testscript.TestScript, _ bool, _ []string) { serveScript(t, ts) },
			"await":   awaitScript,
			"capture": captureScript,
			"exits":   exitsScript,
		},
	})
}

// serve starts a server from the default data folder, and sets $URL.
func serveScript(t *testing.T, ts *testscript.TestScript) {
	server := user{t: t, home: ts.Getenv("HOME"), dir: ts.MkAbs(".")}.start("serve", "--listen", "127.0.0.1:0")
	ts.Defer(func() { server.Terminate(time.Minute) })
	ts.Setenv("URL", server.log.Await(t, listening))
}

// await PATTERN ARG... runs andon again after each event on the feeds, until its output matches.
func awaitScript(ts *testscript.TestScript, _ bool, args []string) {
	endpoint, err := local.Find(filepath.Join(ts.Getenv("HOME"), ".andon"), "")
	ts.Check(err)
	api, err := client.New(endpoint.URL, endpoint.Token)
	ts.Check(err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for wanted := regexp.MustCompile(args[0]); ; {
		cursor, err := api.FeedCursor(ctx)
		ts.Check(err)
		if ts.Check(ts.Exec("andon", args[1:]...)); wanted.MatchString(ts.ReadFile("stdout")) {
			return
		}
		for _, err := range api.Watch(ctx, client.WatchOptions{After: cursor}) {
			ts.Check(err)
			break
		}
	}
}

// capture NAME PATTERN sets a variable to the last group that matches in the latest output.
func captureScript(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %q", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}

// exits STATUS ARG... runs andon and checks its exit status.
func exitsScript(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("andon", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

const listening = `listening on (\S+)\n`

// user runs andon from a folder, with a home and no ANDON_ variable but those in env.
type user struct {
	t         *testing.T
	home, dir string
	env       []string
	// become goes before each command, to run it as somebody else.
	become []string
}

func newUser(t *testing.T) user { return user{t: t, home: t.TempDir(), dir: t.TempDir()} }

type process struct {
	*procgroup.Group
	pid int
	log *testenv.Log
}

func (u user) start(args ...string) process {
	u.t.Helper()
	return u.startProgram("andon", args...)
}

func (u user) startProgram(program string, args ...string) process {
	u.t.Helper()
	args = slices.Concat(u.become, []string{program}, args)
	cmd, log := exec.Command(args[0], args[1:]...), new(testenv.Log) //nolint:noctx // The cleanup ends it.
	cmd.Dir, cmd.Stdout, cmd.Stderr = u.dir, log, log
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ANDON_") })
	// The cleanup does not wait for a worker's programs.
	cmd.Env = append(append(cmd.Env, "HOME="+u.home, "ANDON_GRACE=0s"), u.env...)
	group, err := procgroup.Start(cmd)
	require.NoError(u.t, err)
	u.t.Cleanup(func() {
		select {
		case <-group.Exited():
		default:
			group.Terminate(time.Minute)
		}
	})
	return process{Group: group, pid: cmd.Process.Pid, log: log}
}

// run returns the output of a command that must succeed.
func (u user) run(args ...string) string {
	u.t.Helper()
	p := u.start(args...)
	require.NoError(u.t, p.Wait(), p.log)
	return p.log.String()
}

func (p process) interrupt(t *testing.T) {
	t.Helper()
	require.NoError(t, syscall.Kill(p.pid, syscall.SIGINT))
	require.NoError(t, p.Wait(), p.log)
}

func TestEveryCommandHasAnExample(t *testing.T) {
	t.Parallel()
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Hidden {
			return
		}
		require.Contains(t, cmd.Example, cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand())
}
