//go:build linux

package main

import (
	"context"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/coder/codertest"
	"github.com/andon/andon/internal/agent/wall"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// backlog is a user in a repository of theirs, with a server and the coding template. The project's
// tests fail while it has a file named broken.
type backlog struct {
	user
	server process
	// agent is the name of the coding agent, and arguments go to it.
	agent     string
	arguments []string
	quota
}

// quota is the switch at the agent's provider. A time of zero is not told.
type quota interface {
	SpendQuota(resets time.Time)
	RenewQuota()
}

// ticket is a row of tickets.csv. Its description has steps for [codertest].
type ticket struct{ key, description, dependsOn string }

// newBacklog has a stand-in in the place of the agent.
func newBacklog(t *testing.T, agent string) *backlog {
	t.Helper()
	standIn := codertest.Install(t, Must(exec.LookPath("andon"))(t))
	b := startBacklog(t, agent)
	b.env, b.quota = standIn.Environ, standIn
	return b
}

func startBacklog(t *testing.T, agent string) *backlog {
	t.Helper()
	testenv.Bubblewrap(t)
	b := &backlog{user: newUser(t).inProject(), agent: agent}
	b.run("init", "--template", "coding")
	b.server = b.start("serve", "--listen", "127.0.0.1:0")
	b.server.log.Await(t, listening)
	b.run("apply", "factory.yaml")
	return b
}

// inProject returns the user in a new repository that has tests.
func (u user) inProject() user {
	// Contained programs leave caches that the test's own cleanup may not remove.
	u.t.Cleanup(func() { require.NoError(u.t, wall.RemoveAll(filepath.Join(u.home, ".cache"))) })
	u.dir = filepath.Join(u.dir, "project")
	u.writeFiles(u.dir, map[string]string{"Makefile": "test:\n\t@touch test.out; if [ -e broken ]; then echo \"FAIL: $$(cat broken)\"; exit 1; fi\n"})
	u.git("init", "--initial-branch", "main")
	u.commit()
	return u
}

func (u user) commit() {
	u.git("add", ".")
	u.git("commit", "-m", "Change the project")
}

// order returns the order's ID. Each ticket's title is "Ticket KEY".
func (b *backlog) order(tickets []ticket, flags ...string) string {
	var file strings.Builder
	rows := [][]string{{"key", "title", "description", "depends on"}}
	for _, each := range tickets {
		rows = append(rows, []string{each.key, "Ticket " + each.key, each.description, each.dependsOn})
	}
	require.NoError(b.t, csv.NewWriter(&file).WriteAll(rows))
	require.NoError(b.t, os.WriteFile(filepath.Join(b.dir, "tickets.csv"), []byte(file.String()), 0o600))
	return regexp.MustCompile(`\border_\w+`).FindString(b.run(append([]string{"order", "tickets.csv", "--factory", "coding"}, flags...)...))
}

func (b *backlog) startWorker(flags ...string) process {
	return b.start(slices.Concat([]string{"worker", "--factory", "coding", "--queue", "coder", "--agent", b.agent, "--worktree", "."}, flags, []string{"--"}, b.arguments)...)
}

// runs returns the order's runs at a station, oldest first.
func (b *backlog) runs(order, station string) []client.Run {
	all := Must(client.Collect(b.api().Runs(b.t.Context(), client.RunFilter{WorkOrderID: order, Kind: []client.RunKind{client.RunKindWorker}})))(b.t)
	return slices.DeleteFunc(all, func(run client.Run) bool { return run.Station != "build/"+station })
}

// await runs a command again after each event on the feeds, until its output matches. It returns the output.
func (u user) await(pattern string, args ...string) string {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), 3*time.Minute)
	defer cancel()
	for api := u.api(); ; {
		cursor := Must(api.FeedCursor(ctx))(u.t)
		output := u.run(args...)
		if regexp.MustCompile(pattern).MatchString(output) {
			return output
		}
		for _, err := range api.Watch(ctx, client.WatchOptions{After: cursor}) {
			require.NoError(u.t, err, "waiting for %s in:\n%s", pattern, output)
			break
		}
	}
}
