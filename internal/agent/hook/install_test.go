//go:build unix

package hook_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/agent/hook"
	. "github.com/andon/andon/internal/test/servertest"
)

func installation(name string) hook.Installation {
	return hook.Installation{Host: host(name), Program: "andon", Timeout: time.Hour}
}

func settingsFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t *testing.T, path string) string { return string(Must(os.ReadFile(path))(t)) }

func TestInstallWritesEachHostsEventsInItsOwnUnits(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"claude": `[["SessionStart", "PreToolUse", "PreSkillShellCommand", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Interrupt", "SessionEnd"],
			[60, 3600, 3600, 60, 60, 60, 60, 3]]`,
		"codex":  `[["SessionStart", "PreToolUse", "PostToolUse", "SessionEnd"], [60, 3600, 60, 3]]`,
		"gemini": `[["SessionStart", "BeforeTool", "AfterTool", "SessionEnd"], [60000, 3600000, 60000, 3000]]`,
	} {
		path := filepath.Join(t.TempDir(), host(name).Settings)
		require.True(t, Must(installation(name).Install(path))(t))
		require.JSONEq(t, want, gjson.Get(contentOf(t, path), `[hooks.@keys,hooks.@values.#.0.hooks.0.timeout]`).Raw)
		require.False(t, Must(installation(name).Install(path))(t))
	}
}

func TestInstallLosesNothing(t *testing.T) {
	t.Parallel()
	const theirs = "{\r\n\t// ours\r\n\t\"zeta\": 12345678901234567890123,\r\n\t\"hooks\": {\r\n\t\t\"BeforeTool\": [\r\n" +
		"\t\t\t{\"matcher\": \"glob\", \"hooks\": [{\"type\": \"command\", \"command\": \"lint && echo andon hook gemini\"}]} // keep\r\n" +
		"\t\t],\r\n\t\t\"AfterTool\": null\r\n\t},\r\n\t\"alpha\": \"<\\u00e9>\"\r\n}\r\n"
	target := settingsFile(t, theirs)
	link := filepath.Join(t.TempDir(), "link.json")
	require.NoError(t, os.Symlink(target, link))

	later := installation("gemini")
	later.Timeout, later.Program = time.Minute, "/opt/my tools/andon"
	for _, each := range []hook.Installation{installation("gemini"), later, later} {
		Must(each.Install(link))(t)
	}

	merged := contentOf(t, target)
	rest := merged
	for _, kept := range strings.Fields(strings.Replace(theirs, "null", "", 1)) {
		var found bool
		_, rest, found = strings.Cut(rest, kept)
		require.True(t, found, "%s is missing from %s", kept, merged)
	}
	require.Equal(t, strings.Count(merged, "\n"), strings.Count(merged, "\r\n"))
	require.Equal(t, os.FileMode(0o600), Must(os.Stat(target))(t).Mode())
	commands := gjson.GetBytes(Must(hujson.Standardize([]byte(merged)))(t), "hooks.BeforeTool.#.hooks.0.command").Array()
	require.Len(t, commands, 2)
	require.Contains(t, commands[1].Str, "'/opt/my tools/andon' hook gemini --timeout 60s")
}

func TestInstallLeavesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"{", "[]", `{"hooks": []}`, `{"hooks": {"PostToolUse": {}}}`} {
		path := settingsFile(t, content)
		_, err := installation("claude").Install(path)
		require.ErrorContains(t, err, "was left as it is")
		require.Equal(t, content, contentOf(t, path))
	}
}

func TestInstallNeitherReplacesNorTrustsAHookThatWasAdapted(t *testing.T) {
	t.Parallel()
	const plain = `{"command": "andon hook claude"}`
	groups := func(list string) string { return `{"hooks": {"PreToolUse": [` + list + `]}}` }
	for content, want := range map[string]string{
		groups(`{"matcher": "Bash", "hooks": [` + plain + `]}`):                        "for some calls only",
		groups(`{"hooks": [{"command": "andon hook claude", "if": "Bash(git *)"}]}`):   "for some calls only",
		groups(`{"hooks": [{"command": "andon hook claude", "async": true}]}`):         "does not wait",
		groups(`{"hooks": [{"command": "andon hook claude | tee -a decisions.log"}]}`): "within a longer command",
		groups(`{"hooks": [{"command": "lint && andon hook claude"}]}`):                "within a longer command",
		groups(`{"hooks": [` + plain + `]}, {"hooks": [` + plain + `]}`):               "a second time",
		`{"disableAllHooks": true}`:                                                    "disableAllHooks turns every hook off",
		`{"hooksConfig": {"enabled": false}}`:                                          "hooksConfig.enabled turns every hook off",
	} {
		path := settingsFile(t, content)
		_, err := installation("claude").Install(path)
		require.ErrorContains(t, err, want)
		require.Equal(t, content, contentOf(t, path))
	}
}

func TestInstallKnowsItsOwnHookUnderAnotherName(t *testing.T) {
	t.Parallel()
	path, renamed := settingsFile(t, ""), installation("claude")
	renamed.Program = "/opt/bin/supervisor"
	require.True(t, Must(renamed.Install(path))(t))
	require.False(t, Must(renamed.Install(path))(t))
}

func TestInstallKeepsALinkToAMissingFile(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.Symlink("dotfiles/settings.json", link))
	_, err := installation("claude").Install(link)
	require.ErrorContains(t, err, "links to dotfiles/settings.json, which is missing")
	require.Equal(t, "dotfiles/settings.json", Must(os.Readlink(link))(t))
}

func TestAnInstalledHookThatCannotStartBlocksTheCall(t *testing.T) {
	t.Parallel()
	path, missing := settingsFile(t, ""), installation("claude")
	missing.Program = filepath.Join(t.TempDir(), "andon")
	Must(missing.Install(path))(t)
	command := gjson.Get(contentOf(t, path), "hooks.PreToolUse.0.hooks.0.command").Str
	output, err := exec.CommandContext(t.Context(), "sh", "-c", command).CombinedOutput()
	require.EqualError(t, err, "exit status 2")
	require.Contains(t, string(output), "denied")
}
