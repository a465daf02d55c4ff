//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// steps returns the code blocks of one language under a heading.
func steps(t *testing.T, page, heading, language string) []string {
	t.Helper()
	_, section, _ := strings.Cut(readPage(t, "docs/"+page), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n\n##")
	blocks := blocksOf(section, language)
	require.NotEmpty(t, blocks, "%s has no %s under %q", page, language, heading)
	return blocks
}

// follow runs commands as the manual prints them, and returns their output.
func (u user) follow(blocks ...string) string {
	u.t.Helper()
	// What the commands leave in the background ends before the shell does.
	const tidy = `trap 'status=$?; [ -z "${!:-}" ] || { kill $!; wait; }; exit $status' EXIT` + "\n"
	script := strings.Join(blocks, "")
	shell := u.startShell(tidy + script)
	require.NoError(u.t, shell.Wait(), shell.log)
	require.Regexp(u.t, promisedOutput(script), shell.log.String())
	return shell.log.String()
}

// leaveRunning is follow for commands whose last one goes on until it is stopped.
func (u user) leaveRunning(blocks ...string) process {
	u.t.Helper()
	// The shell outlasts its commands when they are stopped, so that none writes to a folder that is being removed.
	const outlast = "trap : TERM; trap wait EXIT\n"
	script := strings.Join(blocks, "")
	shell := u.startShell(outlast + script)
	shell.log.Await(u.t, promisedOutput(script))
	return shell
}

func (u user) startShell(script string) process {
	u.t.Helper()
	u.env = append([]string{"no_proxy=127.0.0.1"}, u.env...)
	return u.startProgram("sh", "-ec", script)
}

// promisedOutput matches what a script says that it prints. A comment on a line of its own is a
// line of that output, in which "…" stands for any text.
func promisedOutput(script string) string {
	var lines []string
	for _, comment := range regexp.MustCompile(`(?m)^# (.*)`).FindAllStringSubmatch(script, -1) {
		lines = append(lines, "^"+strings.ReplaceAll(regexp.QuoteMeta(comment[1]), "…", ".*")+"$")
	}
	return "(?m)" + strings.Join(lines, "(?s:.*)")
}

func (u user) serve() process {
	u.t.Helper()
	server := u.start("serve", "--listen", "127.0.0.1:0")
	server.log.Await(u.t, listening)
	return server
}

func TestTheManualsFirstActionRunsAsWritten(t *testing.T) {
	testenv.Program(t, "curl")
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		server := servertest.Start(t, backend)
		u := user{t: t, home: t.TempDir(), dir: projectRoot, env: []string{"ANDON_SERVER=" + server.URL, "ANDON_TOKEN=" + server.OwnerToken}}
		u.follow(steps(t, "api.md", "One action with curl", "sh")...)
	})
}

func TestTheManualsScriptOrderEvidenceAndBackupRunAsWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.follow(steps(t, "workers.md", "A script under the ladder", "sh")...)
	u.follow(steps(t, "evidence.md", "Evidence", "sh")...)
	u.follow(steps(t, "operating.md", "Backups", "sh")...)

	for name, text := range map[string]string{
		"acme.yaml": readPage(t, "examples/acme.yaml"), "order.yaml": steps(t, "factory-file.md", "The order file", "yaml")[0],
	} {
		require.NoError(t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
	}
	u.run("apply", "acme.yaml")
	u.run("order", "order.yaml")
}

func TestTheManualsMoveRunsAsWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	database, redis := "ANDON_DATABASE_URL="+testenv.Postgres(t, nil), "ANDON_REDIS_URL="+testenv.Redis(t).URL
	server := u.serve()
	u.run("init")
	u.run("apply", "factory.yaml")
	u.run("order", "order.yaml")

	u.env = []string{database, redis}
	tooEarly := u.start("move")
	require.Error(t, tooEarly.Wait())
	require.Contains(t, tooEarly.log.String(), "stop it first")
	server.Terminate(time.Minute)

	// The first block names the page's own database, and the last line would serve for good.
	u.follow(strings.TrimSuffix(steps(t, "operating.md", "Moving to PostgreSQL", "sh")[1], "andon serve\n"))
	require.NotContains(t, u.serve().log.String(), "Owner token")
	require.Contains(t, u.run("status"), "Publish the first two notes")
}
