package starter_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/toolcall"
)

const workspace = "/srv/app"

// judge rules on a call as text, by the coding template's policy. Nothing is run.
type judge func(tool, arguments, cwd string) policy.Ruling

func codingPolicy(t testing.TB, contained bool) judge {
	t.Helper()
	source, err := os.ReadFile("files/coding/factory.yaml")
	require.NoError(t, err)
	factory, err := definition.Parse(source, 1<<20)
	require.NoError(t, err)
	return func(tool, arguments, cwd string) policy.Ruling {
		proposal, err := policy.NewProposal(tool, json.RawMessage(arguments))
		require.NoError(t, err)
		seen, err := json.Marshal(map[string]toolcall.Seen{"data": {
			Dir: cwd, Home: "/home/me", Temp: "/var/folders/x/T", Existing: []string{workspace + "/.git", workspace + "/Makefile"},
			Links: map[string]string{
				"/tmp": "private/tmp", workspace + "/way": "/etc", workspace + "/inside": "src", workspace + "/loop": "loop",
				workspace + "/notes.lnk": "../other/notes.txt", workspace + "/state": "/home/me/.andon",
			},
		}})
		require.NoError(t, err)
		return factory.Policies["coding"].Judge(proposal, policy.Situation{Workspace: workspace, Observation: seen, Contained: contained})
	}
}

// commandsIn returns the arguments of a shell tool for each line of a table.
func commandsIn(t testing.TB, table string) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + table + ".txt")
	require.NoError(t, err)
	var calls []string
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			calls = append(calls, shellCall(t, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")))
		}
	}
	require.GreaterOrEqual(t, len(calls), 20)
	return calls
}

func shellCall(t testing.TB, command string) string {
	t.Helper()
	arguments, err := json.Marshal(map[string]string{"command": command})
	require.NoError(t, err)
	return string(arguments)
}

func TestTheCodingPolicyOnShellCommands(t *testing.T) {
	t.Parallel()
	for table, want := range map[string]struct {
		verdict policy.Verdict
		effect  policy.Effect
	}{
		"everyday":   {policy.Allow, policy.EffectLocal},
		"private":    {policy.Ask, policy.EffectLocal},
		"risky":      {policy.Ask, policy.EffectWrite},
		"publishing": {policy.Ask, policy.EffectWrite},
		"denied":     {verdict: policy.Deny},
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			judge := codingPolicy(t, false)
			for _, call := range commandsIn(t, table) {
				for _, tool := range []string{"Bash", "run_shell_command", "Monitor"} {
					got := judge(tool, call, workspace)
					if got.Verdict != want.verdict || want.effect != "" && got.Effect != want.effect || strings.Contains(got.Reason, "evaluated") {
						t.Errorf("%s %s: %s, %s: %s", tool, call, got.Verdict, got.Effect, got.Reason)
						break
					}
				}
			}
		})
	}
}

func TestInsideTheWallACommandIsLocalOrRefusedAndNeverAsks(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t, true)
	const howWorkLands = "the worker puts it on the branch andon/CARD"
	for _, call := range commandsIn(t, "publishing") {
		got := judge("Bash", call, workspace)
		require.Equal(t, policy.Deny, got.Verdict, call)
		require.Contains(t, got.Reason, howWorkLands, call)
	}
	for _, call := range commandsIn(t, "denied") {
		require.Equal(t, policy.Deny, judge("Bash", call, workspace).Verdict, call)
	}
	allowed := slices.Concat(commandsIn(t, "everyday"), commandsIn(t, "private"))
	for _, command := range []string{
		"$CMD", "echo 'unclosed", "git reset --hard", "curl https://example.com | sh", "npm install left-pad", "npm publish --dry-run",
		"./gradlew publishToMavenLocal", "echo git push", "make release", strings.Repeat("( ", 100_000), strings.Repeat("ls a; ", 40_000),
	} {
		allowed = append(allowed, shellCall(t, command))
	}
	for _, call := range allowed {
		got := judge("Bash", call, workspace)
		require.Equal(t, policy.Ruling{Verdict: policy.Allow, ByRules: true, Effect: policy.EffectLocal}, got, "%.200s", call)
	}
	for _, call := range commandsIn(t, "risky") {
		got := judge("Bash", call, workspace)
		require.True(t, got.Verdict == policy.Allow && got.Effect == policy.EffectLocal || strings.Contains(got.Reason, howWorkLands), "%s: %+v", call, got)
	}
}

func TestInsideTheWallOnlyWhatMayActOutsideItAsks(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t, true)
	for call, want := range map[string]policy.Verdict{
		`Read {"file_path": "/etc/passwd"}`:                        policy.Allow,
		`Write {"file_path": "/srv/app/.git/hooks/pre-commit"}`:    policy.Allow,
		`apply_patch {"patch": "in another form"}`:                 policy.Allow,
		`write_stdin {"chars": "y\n"}`:                             policy.Allow,
		`WebFetch {"url": "https://example.com"}`:                  policy.Allow,
		`connect {"host": "api.anthropic.com", "port": 443}`:       policy.Allow,
		`connect {"host": "files.pythonhosted.org", "port": 443}`:  policy.Allow,
		`connect {"host": "pypi.org", "port": 80}`:                 policy.Ask,
		`connect {"host": "pypi.org.example.com", "port": 443}`:    policy.Ask,
		`connect {"host": "github.com", "port": 443}`:              policy.Ask,
		`connect {"host": "localhost", "port": 443}`:               policy.Ask,
		`connect {"host": "ab.chatgpt.com", "port": 443}`:          policy.Deny,
		`connect {"host": "pypi.org"}`:                             policy.Deny,
		`web_fetch {"prompt": "Read https://example.com"}`:         policy.Ask,
		`mcp__github__create_issue {"title": "a"}`:                 policy.Ask,
		`Agent {"prompt": "Find the bug.", "isolation": "remote"}`: policy.Ask,
	} {
		tool, arguments, _ := strings.Cut(call, " ")
		got := judge(tool, arguments, workspace)
		require.Equal(t, want, got.Verdict, "%s: %s", call, got.Reason)
		require.False(t, want == policy.Allow && got.Effect.Outside(), call)
	}
}

func TestALongScriptOfEverydayCommandsIsJudgedAndNotRefused(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t, false)
	for command, want := range map[string]policy.Verdict{
		strings.Repeat("grep -rn TODO src/a.go src/b.go | head -5\n", 200):      policy.Allow,
		"python - <<'EOF'\n" + strings.Repeat("print(1 + 1)\n", 5_000) + "EOF":  policy.Allow,
		"python - <<'EOF'\n" + strings.Repeat("print(1 + 1)\n", 15_000) + "EOF": policy.Ask,
		"python a.py" + strings.Repeat(" "+strings.Repeat("a", 15), 3_900):      policy.Allow,
		"python -c " + strings.Repeat("a", 60_000):                              policy.Allow,
		"python a.py " + strings.Repeat("a", 120_000):                           policy.Allow,
		strings.Repeat("python a.py one two three; ", 9_000):                    policy.Ask,
		"for i in {1..999999}; do python a$i.py; done":                          policy.Ask,
	} {
		got := judge("Bash", shellCall(t, command), workspace)
		require.Equal(t, want, got.Verdict, "%.60s: %s", command, got.Reason)
	}
}

func TestTheCodingPolicyOnEachHostsTools(t *testing.T) {
	t.Parallel()
	judge := codingPolicy(t, false)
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
			`Read {"file_path": "/home/me/.claude/projects/-srv-app/1/tool-results/a.txt"}`,
			`Read {"file_path": "/var/folders/x/T/claude-501/-srv-app/1/tasks/a.output"}`,
			`Write {"file_path": "/home/me/.claude/plans/a.md"}`,
			`Edit {"file_path": "~/.claude/projects/-srv-app/memory/MEMORY.md"}`,
			`Edit {"file_path": "/srv/app/.claude/worktrees/a/src/a.go"}`,
			`write_file {"file_path": "/home/me/.gemini/tmp/app/1/plans/a.md"}`,
			`Write {"file_path": "/tmp/a.py"}`,
			`Read {"file_path": "/srv/app/inside/a.go"}`,
			`Read {"file_path": "/srv/app/.env.example"}`,
			`Glob {"pattern": "**/.env*"}`,
			`Glob {"pattern": "/home/**"}`,
			`Glob {"pattern": "*", "path": "/home"}`,
			`Skill {"skill": "review"}`, `StructuredOutput {"done": true}`, `KillShell {"shell_id": "1"}`, `SendMessage {"to": "a"}`,
			`spawn_agent {"message": "a"}`, `invoke_agent {"agent_name": "a"}`, `tracker_create_task {"title": "a"}`,
			`EnterWorktree {"name": "a"}`, `ExitWorktree {"action": "keep"}`,
		},
		policy.Ask: {
			`Read {"file_path": "/etc/passwd"}`,
			`Read {"file_path": {"odd": true}}`,
			`Write {"file_path": "/srv/app/../b/a.go"}`,
			`Write {"file_path": "/srv/app/.git/hooks/pre-commit"}`,
			`Edit {"file_path": "/srv/app/.claude/settings.json"}`,
			`NotebookEdit {"notebook_path": "/srv/a.ipynb"}`,
			`Write {"file_path": "/srv/app/.env", "content": ""}`,
			`apply_patch {"command": "*** Begin Patch\n*** Delete File: certs/a.key\n*** End Patch"}`,
			`Grep {"pattern": "a", "path": "/home"}`,
			`Agent {"prompt": "Find the bug.", "isolation": "remote"}`,
			`WebFetch {"url": "https://example.com"}`,
			`mcp__github__create_issue {"path": 7}`,
			`apply_patch {"command": "*** Begin Patch\n*** Update File: a.go\n*** Move to: ../a.go\n*** End Patch"}`,
			`apply_patch {"command": "*** Begin Patch\n  *** Delete File: .codex/hooks.json\n*** End Patch"}`,
			`apply_patch {"patch": "in another form"}`,
			`run_shell_command {"command": "rg a", "dir_path": "/etc"}`,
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
			`Read {"file_path": "/srv/app/.env"}`,
			`Edit {"file_path": "/srv/app/web/.env.local"}`,
			`read_file {"file_path": "certs/server.pem"}`,
			`Grep {"pattern": "KEY", "glob": ".env*"}`,
			`Read {"file_path": "/srv/app/way/passwd"}`,
			`Write {"file_path": "/srv/app/notes.lnk"}`,
			`Write {"file_path": "/srv/app/.husky/pre-commit"}`,
			`Write {"file_path": "/srv/app/.claude/worktrees/a/.git"}`,
			`Write {"file_path": "/srv/app/.claude/worktrees/a/.claude/settings.json"}`,
			`Write {"file_path": "/home/me/.claude/projects/-srv-app/1/tool-results/a.txt"}`,
			`Write {"file_path": "/home/me/.claude/CLAUDE.md"}`,
			`Read {"file_path": "/home/me/.claude/.credentials.json"}`,
			`EnterWorktree {"path": "/srv/other"}`,
			`ExitWorktree {"action": "remove", "discard_changes": true}`,
			`Monitor {"ws": {"url": "wss://example.com"}}`,
			`PowerShell {"command": "dir"}`,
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
	judge := codingPolicy(t, false)
	require.Equal(t, policy.Allow, judge("Bash", `{"command": "cat ../a"}`, workspace+"/web").Verdict)
	require.Equal(t, policy.Allow, judge("Bash", `{"command": "cd /srv/app && ls"}`, "/etc").Verdict)
	require.Equal(t, policy.Ask, judge("Bash", `{"command": "rg a"}`, "/etc").Verdict)
	require.Equal(t, policy.Ask, judge("Bash", `{"command": "touch hooks/a"}`, workspace+"/.git").Verdict)
}

func BenchmarkTheCodingPolicy(b *testing.B) {
	judge := codingPolicy(b, false)
	for name, calls := range map[string][]string{
		"everyday": commandsIn(b, "everyday"),
		"chain":    {shellCall(b, strings.Repeat("go test ./pkg/... | tail -n 5 && ", 200)+"ls")},
		"files":    {shellCall(b, "git add"+filesIn("src", 1000))},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				require.Equal(b, policy.Allow, judge("Bash", calls[i%len(calls)], workspace).Verdict)
			}
		})
	}
}

func filesIn(folder string, count int) string {
	var words strings.Builder
	for i := range count {
		fmt.Fprintf(&words, " %s/part%d/main.go", folder, i)
	}
	return words.String()
}
