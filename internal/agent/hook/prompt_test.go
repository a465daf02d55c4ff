package hook_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// What Claude Code 2.1 writes in its transcript beside a call's result.
const (
	refusedAtPrompt  = `"toolDenialKind": "user-rejected", "toolDenialBeforeRun": true, "toolDenialByPerson": true`
	refusedWithWords = `"toolDenialKind": "user-rejected", "permissionDecision": {"decision": "reject", "source": "user_reject"}`
	skippedWithOther = `"toolDenialKind": "user-rejected", "toolDenialBeforeRun": true`
	stoppedInTheAct  = `"toolDenialKind": "user-rejected", "toolCallEnded": "stopped_during_run"`
	stoppedSomewhere = `"toolDenialKind": "user-rejected"`
)

const interrupt = `{"session_id": "s1", "cwd": "/srv/app", "hook_event_name": "Interrupt", "source": "user"}`

// terminal is Claude Code with a person at it.
type terminal struct {
	*agent
	transcript string
}

func eachTerminal(t *testing.T, test func(t *testing.T, a terminal)) {
	t.Helper()
	each(t, func(t *testing.T, a *agent) {
		a.config.Attended = true
		test(t, terminal{a, filepath.Join(t.TempDir(), "s1.jsonl")})
	})
}

// ask proposes a command, and returns the question of what must be a prompt.
func (a terminal) ask(command string, more ...string) string {
	a.t.Helper()
	printed := a.send(a.before(command, more...))
	require.Equal(a.t, "ask", gjson.Get(printed, "hookSpecificOutput.permissionDecision").Str, printed)
	return gjson.Get(printed, "hookSpecificOutput.permissionDecisionReason").Str
}

func (a terminal) before(command string, more ...string) string {
	return strings.Replace(bash("PreToolUse", command, more...), "null", fmt.Sprintf("%q", a.transcript), 1)
}

func writeResult(t *testing.T, transcript, callID, fields string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(transcript), 0o700))
	file := Must(os.OpenFile(transcript, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))(t)
	Must(fmt.Fprintf(file, `{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": %q}]}, %s}`+"\n", callID, fields))(t)
	require.NoError(t, file.Close())
}

// answers lists the first run's permits, each as its prompt's answer and its outcome.
func (a *agent) answers() (lines []string) {
	for _, attempt := range Must(client.Collect(a.Attempts(a.t.Context(), a.runs()[0].ID)))(a.t) {
		if permit := attempt.Permit; permit != nil {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(permit.PromptAnswer, " ", permit.Outcome)))
		}
	}
	return lines
}

func (a *agent) requireCleanEnd() {
	a.t.Helper()
	require.Empty(a.t, a.send(sessionEnd))
	require.Equal(a.t, client.RunStatusCompleted, a.runs()[0].Status)
	require.Empty(a.t, a.Waiting())
}

// giveUp has a call wait for a person until the host stops its hook.
func (a *agent) giveUp(event string) client.Run {
	a.t.Helper()
	ctx, stop := context.WithCancel(a.t.Context())
	answer := a.start(ctx, event)
	run := a.paused()
	stop()
	require.Contains(a.t, answer(), `"deny"`)
	return run
}

func TestAQuestionIsAnsweredOnceInClaudeCodesPromptHoweverLate(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		question := a.ask("git push")
		reason := Must(client.Collect(a.Attempts(t.Context(), a.runs()[0].ID)))(t)[0].Classification.RulingReason
		require.Equal(t, "Andon asks. "+reason, question)
		a.Advance(3 * time.Hour)
		require.Empty(t, a.Waiting())
		a.send(bash("PostToolUse", "git push"))
		require.Contains(t, a.send(strings.Replace(a.before("git push"), "/srv/app", "/srv/other", 1)), `It would run in \"/srv/other\".`)
		require.Equal(t, []string{"APPROVED SUCCEEDED", "UNANSWERED"}, a.answers())
		a.requireCleanEnd()
	})
}

func TestTheTranscriptSaysWhatBecameOfACallWithNoEvent(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		for n, fields := range []string{refusedAtPrompt, refusedWithWords, skippedWithOther, stoppedInTheAct, stoppedSomewhere} {
			command := fmt.Sprint("git push origin b", n)
			a.ask(command)
			writeResult(t, a.transcript, command, fields)
			require.Empty(t, a.send(interrupt))
		}
		require.Equal(t, []string{"REFUSED FAILED", "REFUSED FAILED", "UNANSWERED FAILED", "APPROVED", "UNANSWERED"}, a.answers())
		a.requireCleanEnd()
	})
}

func TestARefusedCallIsAskedAboutAgainAndAStoppedOneIsHeldAsARepeat(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		a.ask("git push")
		writeResult(t, a.transcript, "git push", refusedAtPrompt)
		a.ask("git push")
		require.Empty(t, a.send(a.before("ls")))
		require.Equal(t, []string{"REFUSED FAILED", "UNANSWERED", ""}, a.answers(), "an earlier result is not this call's")

		writeResult(t, a.transcript, "git push", stoppedInTheAct)
		require.Contains(t, a.giveUp(a.before("git push")).StopContext.Message, "may already have been done")
	})
}

func TestACallThatRanItsCourseIsLeftToItsOwnEvent(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		a.ask("git push")
		writeResult(t, a.transcript, "git push", `"permissionDecision": {"decision": "accept", "source": "user_temporary"}`)
		a.send(interrupt)
		a.send(bash("PostToolUse", "git push"))
		require.Equal(t, []string{"PERMITTED SUCCEEDED"}, a.record(a.runs()[0].ID))
	})
}

func TestASubagentsRefusalIsReadFromItsOwnTranscript(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		a.ask("git push", `"agent_id": "a1"`)
		writeResult(t, filepath.Join(filepath.Dir(a.transcript), "s1", "subagents", "agent-a1.jsonl"), "git push", refusedWithWords)
		a.send(`{"session_id": "s1", "hook_event_name": "PostToolBatch", "agent_id": "a1", "tool_calls": [{"tool_use_id": "git push"}]}`)
		require.Equal(t, []string{"REFUSED FAILED"}, a.answers())
	})
}

func TestRefusingWhatWasApprovedInTheInboxLeavesNothingToReconcile(t *testing.T) {
	eachTerminal(t, func(t *testing.T, a terminal) {
		a.config.Attended = false
		push := a.start(t.Context(), a.before("git push"))
		a.approve(a.paused())
		require.Empty(t, push())
		writeResult(t, a.transcript, "git push", refusedAtPrompt)
		a.requireCleanEnd()
		require.Equal(t, []string{"FAILED"}, a.answers())
	})
}

func TestAQuestionThatNobodyWouldSeeGoesToTheInbox(t *testing.T) {
	t.Parallel()
	for name, event := range map[string]string{
		"an unknown mode": strings.Replace(before("git push"), `"default"`, `"novel"`, 1),
		"a skill's line":  bash("PreSkillShellCommand", "git push"),
	} {
		t.Run(name, func(t *testing.T) {
			eachTerminal(t, func(t *testing.T, a terminal) {
				require.Equal(t, "APPROVAL_REQUIRED", a.giveUp(event).StopContext.ReasonCode)
			})
		})
	}
}

func TestASkillsShellLinesAreGated(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		require.Empty(t, a.send(bash("PreSkillShellCommand", "ls")))
		require.JSONEq(t, `["PreSkillShellCommand", "deny"]`,
			gjson.Get(a.send(bash("PreSkillShellCommand", "andon inbox")), "hookSpecificOutput.[hookEventName,permissionDecision]").Raw)
		push := a.start(t.Context(), bash("PreSkillShellCommand", "git push"))
		a.approve(a.paused())
		require.Empty(t, push())
		a.requireCleanEnd()
	})
}

func TestASkillThatIsAnOutsideEffectDoesNotBlockTheApprovalOfItsLines(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.Apply(`{"format": 1, "name": "coding", "policies": {"coding": {"actions": {"*": {}}, "rules": [{"ask": "action == 'Bash'"}, {"allow": "true"}]}}}`)
		require.Empty(t, a.send(strings.Replace(before("greet"), `"Bash"`, `"Skill"`, 1)))
		line := a.start(t.Context(), bash("PreSkillShellCommand", "git push"))
		a.approve(a.paused())
		require.Empty(t, line())
	})
}

func TestACallThatCodexNeverClosesBlocksNeitherTheNextApprovalNorTheEnd(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.config.Host = host("codex")
		for _, command := range []string{"git push", "npm publish"} {
			a.forgetLog()
			call := a.start(t.Context(), before(command))
			a.approve(a.paused())
			require.Empty(t, call())
			a.Advance(time.Hour)
		}
		a.forgetLog()
		require.Contains(t, a.giveUp(before("git push")).StopContext.Message, "may already have been done")
		a.requireCleanEnd()
	})
}

func TestARequestThatWasLeftBlocksNoHarmlessCallAndEndsWithTheConversation(t *testing.T) {
	t.Parallel()
	for name, event := range map[string]func(command string) string{
		"claude": before, "codex": before,
		"gemini": func(command string) string {
			return strings.Replace(bash("BeforeTool", command), `"Bash"`, `"run_shell_command"`, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, a *agent) {
				a.config.Host = host(name)
				run := a.giveUp(event("git push"))
				require.NotContains(t, a.send(event("ls")), "deny")
				require.Len(t, a.Waiting(), 1)
				a.requireCleanEnd()
				require.Equal(t, []string{"STOPPED", "PERMITTED"}, a.record(run.ID))
			})
		})
	}
}

func TestAConversationEndsWhileACallStillWaits(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		push := a.start(t.Context(), before("git push"))
		a.paused()
		a.requireCleanEnd()
		denial(t, push())
		require.Len(t, a.runs(), 1)
	})
}
