package hook_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/hook"
	"github.com/andon/andon/internal/base/secret/secrettest"
	. "github.com/andon/andon/internal/test/servertest"
)

const sessionEnd = `{"session_id": "s1", "cwd": "/srv/app", "hook_event_name": "SessionEnd", "reason": "exit"}`

func TestClaudeCodesEventsBecomeProposalsAndReceipts(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		for _, after := range []string{
			bash("PostToolUse", "ls", `"tool_response": {"stdout": "\ud83d", "interrupted": false}`),
			bash("PostToolUseFailure", "make", `"error": "Exit code 2\nno rule"`),
			bash("PostToolUseFailure", "sleep 9", `"error": "Exit code 143\nCommand timed out"`),
			bash("PostToolUseFailure", "pytest", `"error": "Exit code 1", "is_interrupt": true`),
		} {
			require.Empty(t, a.send(before(gjson.Get(after, "tool_input.command").Str)), "the host's own prompts stay")
			require.Empty(t, a.send(after))
		}
		require.Contains(t, denial(t, a.send(before("ls && andon inbox"))), "may not use Andon's own command")

		run := a.runs()[0]
		require.Equal(t, "/srv/app", run.Workspace)
		require.Equal(t, []string{"PERMITTED SUCCEEDED", "PERMITTED SUCCEEDED", "PERMITTED UNKNOWN", "PERMITTED UNKNOWN", "REJECTED"}, a.record(run.ID))

		require.Empty(t, a.send(sessionEnd))
		require.Empty(t, Must(os.ReadDir(a.place.StateDir))(t))
		require.Empty(t, a.send(before("ls")))
		require.Equal(t, client.RunStatusCompleted, a.runs()[0].Status)
		require.Len(t, a.runs(), 2)
	})
}

func TestCodexsEvents(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.config.Host = host("codex")
		require.Empty(t, a.send(bash("PreToolUse", "ls", `"turn_id": "t1", "model": "m"`)))
		require.Empty(t, a.send(bash("PostToolUse", "ls", `"tool_response": "a.go\n"`)))
		require.Empty(t, a.send(bash("PreToolUse", "pwd", `"review_only": true`)))
		denial(t, a.send(before("andon inbox")))
		require.Equal(t, []string{"PERMITTED SUCCEEDED", "PERMITTED FAILED", "REJECTED"}, a.record(a.runs()[0].ID))
	})
}

func TestGeminiCLIsEventsAreMatchedWithoutAnID(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.config.Host = host("gemini")
		send := func(name, input, response string) string {
			return a.send(fmt.Sprintf(`{"session_id": "g1", "cwd": "/srv/app", "timestamp": "2030-01-07T09:00:00Z",
				"hook_event_name": %q, "tool_name": "read_file", "tool_input": %s, "tool_response": %s}`, name, input, response))
		}
		for _, input := range []string{`{"file_path": "a", "limit": 1}`, `{"file_path": "a", "limit": 1}`, `{"file_path": "b"}`} {
			require.JSONEq(t, `{}`, send("BeforeTool", input, "null"))
		}
		send("AfterTool", `{"limit":1.0,"file_path":"a"}`, `{"llmContent": "a"}`)
		send("AfterTool", `{"file_path": "b"}`, `{"error": {"message": "no such file"}}`)
		require.JSONEq(t, `{"decision": "deny", "reason": "Andon denied this call. An agent may not use Andon's data folder or a run's credential."}`,
			send("BeforeTool", `{"file_path": "/home/me/.andon/andon.db"}`, "null"))
		require.Equal(t, []string{"PERMITTED", "PERMITTED SUCCEEDED", "PERMITTED UNKNOWN", "REJECTED"}, a.record(a.runs()[0].ID))
	})
}

func TestParallelFirstCallsShareOneRun(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		var answers []func() string
		for n := range 8 {
			answers = append(answers, a.start(t.Context(), before(fmt.Sprint("ls ", n))))
		}
		for _, answer := range answers {
			require.Empty(t, answer())
		}
		require.Len(t, a.runs(), 1)
		require.Len(t, a.record(a.runs()[0].ID), 8)
	})
}

func TestAnApprovedCallGoesThroughAndParallelOnesWaitForIt(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		require.Empty(t, a.send(before("make")))
		push := a.start(t.Context(), before("git push"))
		run := a.paused()
		list := a.start(t.Context(), before("ls"))
		a.send(bash("PostToolUse", "make"))
		require.Equal(t, []string{"PERMITTED SUCCEEDED", "STOPPED"}, a.record(run.ID), "a receipt does not wait")

		a.approve(run)
		require.Empty(t, push())
		require.Empty(t, list())
		a.send(bash("PostToolUse", "git push"))
		require.Equal(t, []string{"PERMITTED SUCCEEDED", "STOPPED", "PERMITTED SUCCEEDED", "PERMITTED"}, a.record(run.ID))
	})
}

func TestAPersonsMessageReachesTheAgentOnce(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		push := a.start(t.Context(), before("git push"))
		a.decline(a.paused(), "Open a draft first.")
		require.Contains(t, denial(t, push()), "declined: Open a draft first.")
		require.Empty(t, a.send(before("ls")))
	})
}

func TestACallThatRunsOutOfTimeLeavesItsApprovalOpen(t *testing.T) {
	t.Parallel()
	for answer, check := range map[string]func(*testing.T, *agent, client.Run){
		"approved": func(t *testing.T, a *agent, run client.Run) {
			a.approve(run)
			require.Empty(t, a.send(before("git push")))
		},
		"declined": func(t *testing.T, a *agent, run client.Run) {
			a.decline(run, "Not today.")
			require.Contains(t, denial(t, a.send(before("ls"))), "Not today.")
		},
	} {
		t.Run(answer, func(t *testing.T) {
			each(t, func(t *testing.T, a *agent) {
				ctx, expire := context.WithCancel(t.Context())
				push := a.start(ctx, before("git push"))
				run := a.paused()
				expire()
				require.Contains(t, denial(t, push()), "Make the very same call again")
				check(t, a, run)
			})
		})
	}
}

func TestARevokedConversationStaysStopped(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		push := a.start(t.Context(), before("git push"))
		Must(a.RevokeRun(t.Context(), a.paused().ID))(t)
		require.Contains(t, denial(t, push()), "REVOKED")
		require.Error(t, hook.Handle(t.Context(), a.config, strings.NewReader(sessionEnd), nil))
		denial(t, a.send(before("ls")))
		require.Len(t, a.runs(), 1)
	})
}

func TestTooManyDenialsEndInOneThatDoesNotWait(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		for n := range 11 {
			denial(t, a.send(before(fmt.Sprint("andon run show ", n))))
		}
		require.Contains(t, denial(t, a.send(before("ls"))), "POLICY_DENIED")
	})
}

func TestAPersonsTokenIsRefused(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.place.Token = a.Server.OwnerToken
		require.Contains(t, denial(t, a.send(before("ls"))), "a worker token and no other")
		require.Empty(t, a.runs())
	})
}

func TestUnderAWorkerItUsesTheCredentialFile(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.Place("fix build/implement")
		held := a.Claim("coder")
		a.place = hook.Place{RunID: held.ID, CredentialFile: filepath.Join(t.TempDir(), "token")}
		var requests atomic.Int32
		a.place.ServerURL = agenttest.Proxy(t, a.Server.URL, func(*http.Response) error {
			requests.Add(1)
			return nil
		})
		attach := func() {
			credential := Must(a.AttachRun(t.Context(), client.RunAttachInput{RunID: held.ID, ClaimNumber: held.ClaimNumber, Workspace: "/srv/app"}))(t).Credential
			require.NoError(t, os.WriteFile(a.place.CredentialFile, []byte(credential), 0o600))
		}
		attach()
		const allowed = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}`
		require.JSONEq(t, allowed, a.send(before("ls")))
		require.EqualValues(t, 1, requests.Load())
		a.send(bash("PostToolUse", "ls"))
		require.EqualValues(t, 2, requests.Load())

		require.JSONEq(t, allowed, a.send(before("pwd")))
		push := a.start(t.Context(), before("git push"))
		a.approve(a.paused())
		attach()
		require.JSONEq(t, allowed, push())

		// An outside effect that may have happened stops the run.
		a.send(bash("PostToolUseFailure", "git push", `"error": "Connection lost"`))
		a.send(bash("PostToolUse", "pwd"))
		a.send(sessionEnd)
		run := Must(a.Run(t.Context(), held.ID))(t)
		require.Equal(t, "DISPATCH_UNCONFIRMED", run.StopContext.ReasonCode)
		require.Equal(t, []string{"PERMITTED SUCCEEDED", "PERMITTED SUCCEEDED", "STOPPED", "PERMITTED UNKNOWN"}, a.record(held.ID))
	})
}

func TestAConversationKeepsTheWorkspaceThatItStartedIn(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		for _, dir := range []string{"/srv/app", "/"} {
			require.Empty(t, a.send(`{"session_id": "s1", "hook_event_name": "SessionStart", "cwd": "`+dir+`"}`))
		}
		require.Empty(t, a.runs())
		elsewhere := a.start(t.Context(), strings.Replace(before("rg TODO"), "/srv/app", "/", 1))
		a.decline(a.paused(), "Stay inside.")
		denial(t, elsewhere())
		require.Equal(t, "CONFLICT", Code(a.WithToken(a.place.Token).AttachRun(t.Context(), client.RunAttachInput{RunID: a.runs()[0].ID, ClaimNumber: 0, Workspace: "/"})))
	})
}

func TestAToolsErrorDoesNotRepeatTheSecretOfItsCall(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		password := secrettest.Password()
		command := "ls --password " + password
		require.Empty(t, a.send(before(command)))
		require.Empty(t, a.send(bash("PostToolUseFailure", command, `"error": "Nobody has `+password+`"`)))

		attempt := Must(client.Collect(a.Attempts(t.Context(), a.runs()[0].ID)))(t)[0]
		record := string(attempt.Proposal.Arguments) + string(attempt.Permit.Receipts[0].Result)
		require.Contains(t, record, "Nobody has [secret:")
		require.NotContains(t, record, password)
	})
}
