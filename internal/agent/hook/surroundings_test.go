package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACallIsJudgedByWhereItsPathsReallyLead(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		root := t.TempDir()
		for _, file := range []string{"disk/app/src/a.go", "disk/app/Makefile", "private/notes.txt"} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(root, file), nil, 0o600))
		}
		// The workspace is itself behind a link.
		for link, target := range map[string]string{"app": "disk/app", "disk/app/code": "src", "disk/app/notes.txt": "../../private/notes.txt"} {
			require.NoError(t, os.Symlink(target, filepath.Join(root, link)), link)
		}
		event := func(command string) string {
			return fmt.Sprintf(`{"session_id": "s1", "cwd": %q, "hook_event_name": "PreToolUse", "tool_name": "Bash",
				"tool_input": {"command": %[2]q}, "tool_use_id": %[2]q, "permission_mode": "default", "transcript_path": %q}`, filepath.Join(root, "app"), command, a.transcript)
		}
		for _, command := range []string{"cat src/a.go", "cat code/*.go", "git checkout main"} {
			require.Empty(t, a.send(event(command)), command)
		}
		for _, command := range []string{"cat notes.txt", "cat *.txt", "git checkout Makefile"} {
			require.Contains(t, a.send(event(command)), `"permissionDecision":"ask"`, command)
		}

		// A replay has what the hook saw, whatever has become of the files.
		require.NoError(t, os.Remove(filepath.Join(root, "disk/app/notes.txt")))
		template := Must(os.ReadFile("../../../cmd/andon/internal/starter/files/coding/factory.yaml"))(t)
		replayed := Must(a.ReplayPolicy(t.Context(), client.PolicyReplayInput{Definition: string(template)}))(t)
		require.Equal(t, 6, replayed.Proposals)
		require.Empty(t, replayed.Changes)
	})
}
