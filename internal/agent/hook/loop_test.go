package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	. "github.com/andon/andon/internal/test/servertest"
)

// player makes calls with the events and the transcript that a real host has.
type player struct {
	*agent
	transcript  string
	turn, calls int
	// answers has what the hook printed before each call.
	answers []string
}

func eachHost(t *testing.T, test func(t *testing.T, p *player), names ...string) {
	t.Helper()
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, a *agent) {
				a.config.Host = host(name)
				test(t, &player{agent: a, transcript: filepath.Join(t.TempDir(), "transcript.jsonl")})
			})
		})
	}
}

func (p *player) write(format string, args ...any) {
	file := Must(os.OpenFile(p.transcript, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))(p.t)
	Must(fmt.Fprintf(file, format+"\n", args...))(p.t)
	require.NoError(p.t, file.Close())
}

func (p *player) event(name, tool, command, more string) string {
	return p.send(fmt.Sprintf(`{"session_id": "s1", "prompt_id": "p1", "cwd": "/srv/app", "transcript_path": %q, "hook_event_name": %q,
		"tool_name": %q, "tool_input": {"command": %q, "description": "Try %d"}, "tool_use_id": "call%[5]d" %s}`, p.transcript, name, tool, command, p.calls, more))
}

func (p *player) propose(name, tool, command string) (allowed bool) {
	answer := p.event(name, tool, command, "")
	p.answers = append(p.answers, answer)
	return !strings.Contains(answer, `"deny"`)
}

// shell has the model ask for copies of a command in one turn, which the host runs one after the other.
func (p *player) shell(copies int, command, output string, exit int) {
	p.turn++
	p.write(`{"turn": %d}`, p.turn)
	for range copies {
		switch p.calls++; p.config.Host.Name {
		case "claude":
			name, ending := "PostToolUse", fmt.Sprintf(`, "tool_response": {"stdout": %q, "stderr": ""}`, output)
			if exit != 0 {
				name, ending = "PostToolUseFailure", fmt.Sprintf(`, "error": %q`, fmt.Sprintf("Exit code %d\n%s", exit, output))
			}
			if p.propose("PreToolUse", "Bash", command) {
				p.event(name, "Bash", command, ending)
			}
		case "codex":
			p.write(`{"payload": {"call_id": "call%d"}, "metadata": {"sampled_through_sequence": %d}}`, p.calls, p.turn)
			if p.propose("PreToolUse", "Bash", command) {
				p.write(`{"payload": {"item": {"id": "call%d", "exit_code": %d}}}`, p.calls, exit)
				p.event("PostToolUse", "Bash", command, fmt.Sprintf(`, "tool_response": %q`, output))
			}
		default:
			told := fmt.Sprintf("<untrusted_context>\nOutput: %s\nExit Code: %d\nProcess Group PGID: %d\n</untrusted_context>", output, exit, 300+p.calls)
			if p.propose("BeforeTool", "run_shell_command", command) {
				p.event("AfterTool", "run_shell_command", command, fmt.Sprintf(`, "tool_response": {"llmContent": %q}`, strings.Replace(told, "Exit Code: 0\n", "", 1)))
			}
		}
	}
	if p.config.Host.Name == "claude" {
		p.send(fmt.Sprintf(`{"session_id": "s1", "hook_event_name": "PostToolBatch", "tool_calls": [{"tool_use_id": "turn%d"}]}`, p.turn))
	}
}

func TestEachHostIsToldOfALoopAndItsConversationGoesOn(t *testing.T) {
	eachHost(t, func(t *testing.T, p *player) {
		for n := range 8 {
			p.shell(1, "make", fmt.Sprintf("took %dms\nthe oven is cold", n), 2)
		}
		require.Contains(t, p.answers[3], "`make` failed the same way 3 times: exit code 2, the oven is cold")
		require.NotContains(t, p.answers[3], "continue")
		require.Contains(t, p.answers[7], "still in a loop")
		require.Equal(t, p.config.Host.Name != "codex", gjson.Get(p.answers[7], "continue").Raw == "false", "Codex would make the call")

		p.shell(1, "ls", "a.go", 0)
		const ran = "PERMITTED SUCCEEDED"
		run := p.runs()[0]
		require.Equal(t, []string{ran, ran, ran, "REJECTED", ran, ran, ran, "REJECTED", ran}, p.record(run.ID))
		require.Equal(t, client.RunStatusRunning, run.Status)
	}, "claude", "codex", "gemini")
}

func TestNoHostIsToldOfALoopThatIsNone(t *testing.T) {
	eachHost(t, func(t *testing.T, p *player) {
		p.shell(6, "make", "the oven is cold", 2)
		for range 5 {
			p.shell(1, "cat build.log", "FAIL", 0)
		}
		for n := range 5 {
			p.shell(1, "go test", fmt.Sprintf("FAIL\n%d are left", n), 1)
		}
		for n := range 5 {
			p.shell(1, "./next.sh", fmt.Sprint("mended ", n), 0)
			p.shell(1, "make", "the oven is cold", 2)
		}
		require.NotContains(t, strings.Join(p.answers, ""), "deny")
	}, "claude", "codex", "gemini")
}

func TestAPipeHidesNoLoopAndTheWarningNoSecret(t *testing.T) {
	eachHost(t, func(t *testing.T, p *player) {
		token := secrettest.All()[1]
		for range 4 {
			p.shell(1, "go test | tail", "--- FAIL: TestLogin "+token.Text+"\nok", 0)
		}
		require.Contains(t, p.answers[3], "--- FAIL: TestLogin")
		require.NotContains(t, p.answers[3], token.Value)
	}, "claude", "codex", "gemini")
}

func TestAPatchThatCodexRefusedIsAFailureThoughNoEventSaysSo(t *testing.T) {
	eachHost(t, func(t *testing.T, p *player) {
		for p.calls = range 4 {
			p.propose("PreToolUse", "apply_patch", "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+b\n*** End Patch\n")
			p.write(`{"payload": {"call_id": "call%d", "output": "apply_patch verification failed: no such lines:\na"}}`, p.calls)
		}
		require.Contains(t, p.answers[3], "failed the same way 3 times: apply_patch verification failed")
		require.Equal(t, []string{"PERMITTED FAILED", "PERMITTED FAILED", "PERMITTED FAILED", "REJECTED"}, p.record(p.runs()[0].ID))
	}, "codex")
}

func TestCodexWithNoTranscriptIsJudgedByItsOutput(t *testing.T) {
	eachHost(t, func(t *testing.T, p *player) {
		for range 3 {
			require.Empty(t, p.send(before("make")))
			p.send(bash("PostToolUse", "make", `"tool_response": "make: *** No rule to make target.  Stop."`))
		}
		require.Contains(t, denial(t, p.send(before("make"))), "No rule to make target")
	}, "codex")
}
