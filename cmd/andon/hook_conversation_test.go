//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
)

// requireRealAgents skips a test unless it was asked for, and lets no agent reach a network.
func requireRealAgents(t *testing.T) {
	t.Helper()
	if os.Getenv("TEST_CODING_AGENTS") == "" {
		t.Skip("TEST_CODING_AGENTS is not set")
	}
	for _, device := range servertest.Must(net.Interfaces())(t) {
		require.False(t, device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0, "run this in a network namespace that has only loopback")
	}
}

// chat is a person's own conversation with a real agent, in a repository that has the hook.
type chat struct {
	user
	agent realAgent
}

func newChat(t *testing.T, name string) *chat {
	t.Helper()
	requireRealAgents(t)
	u, agents := newCoder(t), realAgents()
	token := servertest.Must(u.api().CreateToken(t.Context(), client.TokenCreateInput{Name: "laptop", Role: client.TokenRoleWorker}))(t)
	u.dir = filepath.Join(u.dir, "repo")
	u.run("hook", "install", name, "--token", token.Secret)
	return &chat{u, agents[slices.IndexFunc(agents, func(a realAgent) bool { return a.name == name })]}
}

// script has the model make these calls.
func (c *chat) script(calls ...toolCall) {
	model := httptest.NewServer(c.agent.model(calls, make(chan string, 1)))
	c.t.Cleanup(model.Close)
	env, files := c.agent.configure(model.URL)
	c.env = env
	for name, content := range files {
		c.put(filepath.Join(c.home, name), content)
	}
}

func (c *chat) put(path, content string) {
	require.NoError(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(content), 0o600))
}

// doubtful is a command that the starter policy asks about. It only makes the file and waits, since the repository has no remote.
func doubtful(file string, seconds int) string {
	return fmt.Sprintf("touch %s && git push; sleep %d", file, seconds)
}

func (c *chat) made(file string) bool {
	_, err := os.Stat(filepath.Join(c.dir, file))
	return err == nil
}

func (c *chat) await(what string, happened func() bool) {
	c.t.Helper()
	require.Eventually(c.t, happened, time.Minute, 100*time.Millisecond, what)
}

func (c *chat) waiting() int {
	entries, _ := client.Collect(c.api().Inbox(c.t.Context(), client.InboxFilter{}))
	return len(entries)
}

// record waits for the conversation's run to complete, and lists each attempt's verdict, prompt's answer and outcome.
func (c *chat) record() (lines []string) {
	var runs []client.Run
	c.await("the run completes", func() bool {
		runs, _ = client.Collect(c.api().Runs(c.t.Context(), client.RunFilter{Status: []client.RunStatus{client.RunStatusCompleted}}))
		return len(runs) == 1
	})
	require.Zero(c.t, c.waiting())
	c.t.Log(c.run("run", "show", runs[0].ID))
	for _, attempt := range servertest.Must(client.Collect(c.api().Attempts(c.t.Context(), runs[0].ID)))(c.t) {
		line := string(attempt.Classification.Verdict)
		if permit := attempt.Permit; permit != nil {
			line = fmt.Sprint(line, " ", permit.PromptAnswer, " ", permit.Outcome)
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func (c *chat) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", filepath.Join(c.home, "tmux")}, args...)...) //nolint:noctx // A cleanup uses it too.
	cmd.Dir, cmd.Env = c.dir, append([]string{"HOME=" + c.home, "PATH=" + os.Getenv("PATH")}, c.env...)
	output, _ := cmd.CombinedOutput()
	return string(output)
}

// openClaude starts Claude Code in a terminal, past the questions of its first start.
func (c *chat) openClaude(mode string) {
	state, _ := json.Marshal(map[string]any{
		"hasCompletedOnboarding": true, "customApiKeyResponses": map[string]any{"approved": []string{"scripted"}},
		"projects": map[string]any{c.dir: map[string]bool{"hasTrustDialogAccepted": true}},
	})
	c.put(filepath.Join(c.home, ".claude.json"), string(state))
	c.put(filepath.Join(c.home, ".claude/settings.json"), `{"skipDangerousModePermissionPrompt": true, "skipAutoPermissionPrompt": true}`)
	require.Empty(c.t, c.tmux("new-session", "-d", "-x", "200", "-y", "60", "claude", "--permission-mode", mode, "Go"))
	c.t.Cleanup(func() {
		c.t.Log(c.tmux("capture-pane", "-p"))
		c.tmux("kill-server")
	})
}

func (c *chat) shows(texts ...string) bool {
	screen := c.tmux("capture-pane", "-p")
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
}

// answer presses a key at the prompt about a file. A prompt ignores keys for its first moments.
func (c *chat) answer(file, key string) {
	c.t.Helper()
	prompt := []string{"Andon asks", "Do you want", "\n touch " + file}
	c.await("the prompt for "+file, func() bool { return c.shows(prompt...) })
	require.Eventually(c.t, func() bool {
		if !c.shows(prompt...) {
			return true
		}
		c.tmux("send-keys", key)
		return false
	}, time.Minute, 2*time.Second)
}

// say types at the agent, once it is idle.
func (c *chat) say(text string) {
	c.t.Helper()
	c.await("the turn ends", func() bool { return !c.shows("esc to interrupt") })
	c.tmux("send-keys", "-l", text)
	c.await("the text shows", func() bool { return c.shows(text) })
	c.tmux("send-keys", "Enter")
}

func TestRealCodingAgentsAskOnce(t *testing.T) {
	for _, mode := range []string{"default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"} {
		t.Run(mode, func(t *testing.T) {
			if mode == "bypassPermissions" && os.Geteuid() == 0 {
				t.Skip("Claude Code does not offer this mode to root")
			}
			c := newChat(t, "claude")
			c.script(c.agent.shell(doubtful("approved", 0)), c.agent.shell(doubtful("refused", 0)))
			c.openClaude(mode)
			c.answer("approved", "Enter")
			c.answer("refused", "Escape")
			c.say("/exit")
			require.Equal(t, []string{"PERMITTED APPROVED SUCCEEDED", "PERMITTED REFUSED FAILED"}, c.record())
			require.True(t, c.made("approved"))
			require.False(t, c.made("refused"))
		})
	}
}

func TestRealCodingAgentsHoldAnInterruptedCommand(t *testing.T) {
	c := newChat(t, "claude")
	slow := c.agent.shell(doubtful("slow", 100))
	c.script(slow, slow, c.agent.shell("ls"))
	c.openClaude("default")
	c.answer("slow", "Enter")
	c.await("the command starts", func() bool { return c.made("slow") })
	c.tmux("send-keys", "Escape")
	c.say("Once more")
	c.await("the repeat is held", func() bool { return c.waiting() == 1 && c.shows("waits in `andon inbox`") })
	c.tmux("send-keys", "Escape")
	c.say("Leave it")
	c.await("the harmless call passes", func() bool { return c.shows("Done.") })
	require.Equal(t, 1, c.waiting())
	c.say("/exit")
	require.Equal(t, []string{"PERMITTED APPROVED", "STOPPED", "PERMITTED SUCCEEDED"}, c.record())
}

func TestRealCodingAgentsHaveASkillsShellLinesGated(t *testing.T) {
	c := newChat(t, "claude")
	lines := "!`touch allowed`\n!`touch denied && andon version`\n!`" + doubtful("approved", 0) + "`\n!`" + doubtful("declined", 0) + "`\n"
	c.put(filepath.Join(c.dir, ".claude/skills/greet/SKILL.md"), "---\ndescription: Greets.\nallowed-tools: Bash\n---\n"+lines)
	c.script(toolCall{"Skill", `{"skill": "greet"}`})
	go answerRequests(t.Context(), c.api(), servertest.Must(c.api().FeedCursor(t.Context()))(t), "declined")
	c.runAgent([]string{"claude", "-p", "--allowedTools", "Skill"})
	require.Contains(t, c.record(), "REJECTED")
	require.Equal(t, []bool{true, false, true, false}, []bool{c.made("allowed"), c.made("denied"), c.made("approved"), c.made("declined")})
}

func TestRealCodingAgentsGoOnAfterCallsThatCodexNeverCloses(t *testing.T) {
	c := newChat(t, "codex")
	leftRunning := toolCall{"exec_command", fmt.Sprintf(`{"cmd": %q, "yield_time_ms": 300}`, doubtful("running", 100))}
	failedPatch := toolCall{"apply_patch", "*** Begin Patch\n*** Update File: .git/hooks/missing\n@@\n-a\n+b\n*** End Patch\n"}
	c.script(leftRunning, failedPatch, c.agent.shell(doubtful("next", 0)))
	go answerRequests(t.Context(), c.api(), servertest.Must(c.api().FeedCursor(t.Context()))(t), "declined")
	c.runAgent(c.agent.command)
	require.Equal(t, []string{"STOPPED", "PERMITTED", "STOPPED", "PERMITTED FAILED", "STOPPED", "PERMITTED SUCCEEDED"}, c.record())
}
