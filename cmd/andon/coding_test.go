//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (u user) git(args ...string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = u.dir, []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	require.NoError(u.t, err, string(output))
	return string(output)
}

// newCoder returns a user with a server, the coding template and a repository.
func newCoder(t *testing.T) user {
	t.Helper()
	u := newUser(t)
	u.run("init", "--template", "coding")
	u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening)
	u.run("apply", "factory.yaml")
	u.git("init", "repo")
	u.git("-C", "repo", "commit", "--allow-empty", "-m", "Start")
	return u
}

// troubled has the first go at one item crash, and the first go at another fail its tests.
const troubled = `#!/bin/sh
input=$(cat)
artifact() { echo "{\"artifacts\": {\"$1\": \"$2\"}}" >"$ANDON_RESULT"; }
case $input in
  *'"station":"build/implement"'*'"title":"Change 7"'*'"lastFailure":null'*) exit 1 ;;
  *'"station":"build/test"'*'"title":"Change 12"'*)
    if [ -e tried ]; then artifact tests pass; else touch tried; artifact tests fail; fi ;;
  *'"station":"build/test"'*) artifact tests pass ;;
  *'"station":"build/review"'*) artifact review approved ;;
  *)
    echo "$input" | grep -o 'Change [0-9]*' | head -n 1 >CHANGES.txt
    git add CHANGES.txt && git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m 'Note the change'
    artifact branch "$(git branch --show-current)" ;;
esac
`

func TestTenWorkersTakeThirtyItemsThroughTheCodingTemplate(t *testing.T) {
	t.Parallel()
	u := newCoder(t)
	var order strings.Builder
	order.WriteString("factory: coding\ngoal: Clear the backlog\nitems:\n")
	for n := range 30 {
		fmt.Fprintf(&order, "  - {key: c%d, title: Change %[1]d, intake: build/implement}\n", n)
	}
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "order.yaml"), []byte(order.String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "troubled.sh"), []byte(troubled), 0o700))
	for range 10 {
		u.start("worker", "--factory", "coding", "--queue", "coder", "--worktree", "repo", "--", "./troubled.sh")
	}
	require.Contains(t, u.run("order", "order.yaml", "--wait"), "COMPLETED")

	branches := strings.Fields(u.git("-C", "repo", "branch", "--list", "andon/*", "--format=%(refname)"))
	changes := map[string]bool{}
	for _, branch := range branches {
		change := u.git("-C", "repo", "show", branch+":CHANGES.txt")
		require.Regexp(t, `^Change \d+\n$`, change)
		changes[change] = true
	}
	require.Len(t, changes, 30)

	status := u.run("status", "--since", "1h")
	t.Log(status)
	for _, want := range []string{
		`COMPLETED +"Clear the backlog"\n +items +30 done`,
		`build/implement +32 +31 +\S+ +\d+ +1 RUNTIME_ERROR`,
		`build/test +31 +30 +\S+ +\d+ +1 CHECK_FAILED`,
		`build/review +30 +30 `,
		`"Change 12" +CHECK_FAILED: rework chose HANDOFF.*; finished`,
		`Nothing waits for a person`,
	} {
		require.Regexp(t, want, status)
	}
}
