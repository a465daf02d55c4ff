//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/coder/codertest"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// reader is a user who works through a guide's blocks of commands, in order. The test does what the
// prose between them asks, and fails if it leaves a block out.
type reader struct {
	user
	blocks []string
}

// openGuide runs the guide's first block, which starts the server. A free port stands for the usual one.
func openGuide(t *testing.T, name string) *reader {
	t.Helper()
	r := &reader{user: newUser(t), blocks: blocksOf(readPage(t, "docs/guides/"+name+".md"), "sh")}
	t.Cleanup(func() { require.True(t, t.Failed() || len(r.blocks) == 0, "not run: %q", r.blocks) })
	r.env = slices.Concat(codertest.Install(t, Must(exec.LookPath("andon"))(t)).Environ, []string{"ANDON_LISTEN=127.0.0.1:0"})
	url := r.leaveRunning(r.next(1)).log.Await(t, listening)
	for i, block := range r.blocks {
		r.blocks[i] = strings.ReplaceAll(block, "http://127.0.0.1:7700", url)
	}
	return r
}

// next takes so many blocks, to be run in one shell.
func (r *reader) next(count int) string {
	r.t.Helper()
	require.GreaterOrEqual(r.t, len(r.blocks), count)
	script := strings.Join(r.blocks[:count], "")
	r.blocks = r.blocks[count:]
	return script
}

// copyID sets a variable such as RUN to the first ID of that kind in the output.
func (r *reader) copyID(variable, output string) {
	r.t.Helper()
	id := regexp.MustCompile(`\b` + strings.ToLower(variable) + `_\w+`).FindString(output)
	require.NotEmpty(r.t, id, output)
	r.env = append(r.env, variable+"="+id)
}

// ask gives the coding agent a prompt, in steps for [codertest].
func (r *reader) ask(prompt string) process {
	return r.startProgram("sh", "-c", `echo "$0" | claude --print`, prompt)
}

func TestTheManualsBacklogGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	r := openGuide(t, "backlog")
	r.user = r.inProject()

	r.follow(r.next(2))
	r.leaveRunning(r.next(1))
	r.await(`order_\w+ +COMPLETED`, "status")
	r.copyID("ORDER", r.follow(r.next(1)))
	r.follow(r.next(1))
	require.Len(t, strings.Fields(r.git("ls-files", "ticket-*")), 3, "the stand-in writes a file for each ticket")
}

func TestTheManualsGateGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	r := openGuide(t, "gate")
	r.user = r.inProject()
	r.follow(r.next(1))
	r.follow(r.next(1))

	agent := r.ask("@do run git status @do run andon status @do run git push")
	r.await("PAUSED RUN", "inbox")
	r.copyID("RUN", r.follow(r.next(1)))
	r.follow(r.next(1))
	require.NoError(t, agent.Wait(), agent.log)
	require.Regexp(t, `(?s)On branch main.*may not use Andon's own command.*Do not push yet`, agent.log.String())

	r.follow(r.next(2))
	agent = r.ask("@do run git push")
	require.NoError(t, agent.Wait(), agent.log)
	require.Contains(t, agent.log.String(), "Commit your work, and I will push it")
}

func TestTheManualsAPIGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	r := openGuide(t, "api")

	r.leaveRunning(r.next(len(r.blocks)))
	require.Equal(t, "Say hello to Ada\n", string(Must(os.ReadFile(filepath.Join(r.dir, "published.txt")))(t)))
}

func TestTheManualsTeamGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	testenv.Program(t, "curl")
	r := openGuide(t, "team")
	r.follow(r.next(2))
	r.leaveRunning(r.next(1))

	r.follow(r.next(1))
	r.await("PAUSED RUN", "inbox")
	inbox := r.follow(r.next(1))
	r.copyID("RUN", inbox)
	r.copyID("STOP", inbox)
	r.follow(r.next(1))
	r.await(`order_\w+ +COMPLETED`, "status")
	r.follow(r.next(2))
	require.Contains(t, string(Must(os.ReadFile(filepath.Join(r.dir, "payments.txt")))(t)), "INV-2")
}
