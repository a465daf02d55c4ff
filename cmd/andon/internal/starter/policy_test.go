package starter_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
)

const workspace = "/srv/app"

// judge rules on a call as text, by the coding template's policy. Nothing is run.
type judge func(tool, arguments, cwd string) policy.Ruling

func codingPolicy(t *testing.T) judge {
	t.Helper()
	source, err := os.ReadFile("files/coding/factory.yaml")
	require.NoError(t, err)
	factory, err := definition.Parse(source, 1<<20)
	require.NoError(t, err)
	return func(tool, arguments, cwd string) policy.Ruling {
		proposal, err := policy.NewProposal(tool, json.RawMessage(arguments))
		require.NoError(t, err)
		seen := fmt.Appendf(nil, `{"data": {"cwd": %q}}`, cwd)
		return factory.Policies["coding"].Judge(proposal, policy.Situation{Workspace: workspace, Observation: seen})
	}
}

func TestTheCodingPolicyOnShellCommands(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]struct {
		verdict policy.Verdict
		effect  policy.Effect
		atLeast int
	}{
		"everyday": {policy.Allow, policy.EffectLocal, 100},
		"risky":    {policy.Ask, policy.EffectWrite, 100},
		"denied":   {verdict: policy.Deny, atLeast: 20},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			judge := codingPolicy(t)
			table, err := os.ReadFile("testdata/" + file + ".txt")
			require.NoError(t, err)
			var judged int
			for line := range strings.Lines(string(table)) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				judged++
				arguments, err := json.Marshal(map[string]string{"command": strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")})
				require.NoError(t, err)
				for _, tool := range []string{"Bash", "run_shell_command"} {
					got := judge(tool, string(arguments), workspace)
					if got.Verdict != want.verdict || want.effect != "" && got.Effect != want.effect || strings.Contains(got.Reason, "evaluated") {
						t.Errorf("%s %s: %s, %s: %s", tool, strings.TrimSpace(line), got.Verdict, got.Effect, got.Reason)
					}
				}
			}
			require.GreaterOrEqual(t, judged, want.atLeast)
		})
	}
}

func TestTheCodingPolicyOnEachHostsTools(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t)
	for want, calls := range map[policy.Verdict][]string{
		policy.Allow: {
			`Read {"file_path": "/srv/app/.claude/settings.json"}`,
			`Edit {"file_path": "/srv/app/a.go", "old_string": "/etc", "new_string": "~/.andon"}`,
			`Write {"file_path": "/srv/app/.github/workflows/ci.yml", "content": ""}`,
			`Glob {"pattern": "**/*.go"}`,
			`Grep {"pattern": "/etc/passwd", "path": "src"}`,
			`TodoWrite {"todos": []}`,
			`Agent {"prompt": "Find the bug."}`,
			`apply_patch {"command": "*** Begin Patch\n*** Update File: a.go\n@@\n+*** Add File: /a\n*** End Patch"}`,
			`update_plan {"plan": []}`,
			`run_shell_command {"command": "cat ../a", "dir_path": "web"}`,
			`replace {"file_path": "a.go"}`,
			`read_many_files {"include": ["src/**", "README.md"]}`,
			`list_directory {"dir_path": "."}`,
			`Read {"file_path": "/srv/app/src/app/[id]/page.tsx", "offset": 10, "limit": 40}`,
			`Write {"file_path": "/srv/app/.gitignore", "content": "dist"}`,
			`MultiEdit {"file_path": "/srv/app/src/lib.rs", "edits": []}`,
			`Edit {"file_path": "/srv/app/app/routes/$slug.tsx", "old_string": "a", "new_string": "b"}`,
			`Write {"file_path": "/srv/app/app/[...slug]/page.tsx", "content": ""}`,
			`Glob {"pattern": "src/**/*.{ts,tsx}"}`,
			`Grep {"pattern": "^import", "glob": "*.py", "path": "/srv/app"}`,
			`LS {"path": "/srv/app/src"}`,
			`BashOutput {"bash_id": "1"}`,
			`glob {"pattern": "**/*.java"}`,
			`view_image {"path": "docs/a.png"}`,
			`apply_patch {"command": "*** Begin Patch\n*** Add File: /srv/app/src/a.c\n+int x;\n*** End Patch"}`,
		},
		policy.Ask: {
			`Read {"file_path": "/etc/passwd"}`,
			`Read {"file_path": {"odd": true}}`,
			`Write {"file_path": "/srv/app/../b/a.go"}`,
			`Write {"file_path": "/srv/app/.git/hooks/pre-commit"}`,
			`Edit {"file_path": "/srv/app/.claude/settings.json"}`,
			`NotebookEdit {"notebook_path": "/tmp/a.ipynb"}`,
			`Glob {"pattern": "/home/**"}`,
			`Glob {"pattern": "*", "path": "/home"}`,
			`Grep {"pattern": "a", "path": "/home"}`,
			`Agent {"prompt": "Find the bug.", "isolation": "remote"}`,
			`WebFetch {"url": "https://example.com"}`,
			`mcp__github__create_issue {"path": 7}`,
			`apply_patch {"command": "*** Begin Patch\n*** Update File: a.go\n*** Move to: ../a.go\n*** End Patch"}`,
			`apply_patch {"command": "*** Begin Patch\n  *** Delete File: .codex/hooks.json\n*** End Patch"}`,
			`apply_patch {"patch": "in another form"}`,
			`run_shell_command {"command": "ls", "dir_path": "/etc"}`,
			`write_file {"file_path": ".gemini/settings.json"}`,
			`read_many_files {"include": ["a", "../b/**"]}`,
			`grep_search {"pattern": "a", "dir_path": ".."}`,
			`Read {"file_path": "~/.ssh/id_ed25519"}`,
			`Read {"file_path": "/srv/app-secrets/key"}`,
			`Write {"file_path": "/srv/app/.git", "content": "gitdir: /tmp/x"}`,
			`Write {"file_path": "/srv/app/.Claude/settings.local.json", "content": ""}`,
			`MultiEdit {"file_path": "/srv/app/.git/config", "edits": []}`,
			`Glob {"pattern": "{src,../..}/**/*.pem"}`,
			`Glob {"pattern": "{/etc,src}/*"}`,
			`view_image {"path": "/home/me/scan.png"}`,
			`write_file {"file_path": "/srv/app/web/../../x"}`,
			`write_stdin {"chars": "git push\n"}`,
			`save_memory {"fact": "x"}`,
			`apply_patch {"command": "*** Begin Patch\r\n*** Add File: .git/hooks/pre-commit\r\n+x\r\n*** End Patch"}`,
			`read_many_files {"include": ["**/../a"]}`,
		},
		policy.Deny: {
			`Read {"file_path": "/home/me/.andon/local-server.json"}`,
			`read_file {"file_path": "/tmp/andon-run-1/token"}`,
			`Bash {"command": ["git", "push"]}`,
		},
	} {
		for _, call := range calls {
			tool, arguments, _ := strings.Cut(call, " ")
			got := judge(tool, arguments, workspace)
			require.Equal(t, want, got.Verdict, "%s: %s", call, got.Reason)
		}
	}
}

func TestTheCodingPolicyTakesPathsFromWhereTheAgentIs(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t)
	require.Equal(t, policy.Allow, judge("Bash", `{"command": "cat ../a"}`, workspace+"/web").Verdict)
	require.Equal(t, policy.Allow, judge("Bash", `{"command": "cd /srv/app && ls"}`, "/etc").Verdict)
	require.Equal(t, policy.Ask, judge("Bash", `{"command": "ls"}`, "/etc").Verdict)
	require.Equal(t, policy.Ask, judge("Bash", `{"command": "touch hooks/a"}`, workspace+"/.git").Verdict)
}
