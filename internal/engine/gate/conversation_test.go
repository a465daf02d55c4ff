package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const chat = `
format: 1
name: office
scan: {every: 300d}
agents: {judge: {}}
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: open, retries: 1, backoff: 0s, startWithin: 100d, next: done}
policies:
  open:
    askIn: conversation
    onDeny: reject
    actions: &actions
      read: {effect: read}
      note: {effect: write}
      erase: {effect: write}
      shred: {effect: write}
      burn: {effect: write}
      mail: {effect: write, service: post}
      pay: {effect: transaction}
      file: {effect: write, once: arguments.form}
    rules: &rules
      - {deny: action == "burn"}
      - {ask: 'action in ["erase", "shred", "mail"] || has(arguments.large)', reason: It cannot be undone.}
      - {allow: "true"}
  plain: {actions: *actions, rules: *rules}
  exact: {askIn: conversation, mode: exact, actions: *actions, rules: *rules}
`

var guardedChat = strings.NewReplacer("onDeny: reject", "guardian: judge", "{judge: {}}", "{judge: {"+warden+"}}").Replace(chat)

// beginWith is begin for an agent that says one thing of itself.
func (a agent) beginWith(circumstance, action string) reply {
	a.t.Helper()
	return a.attempt(fmt.Sprintf(`{"claim":true,%q:true,"proposal":%s}`, circumstance, actionJSON(action)))
}

func (a agent) answer(p permit, status, promptAnswer string) reply {
	a.t.Helper()
	return a.post("/agent/permits/"+p.ID+"/receipt", fmt.Sprintf(`{"status":%q,"promptAnswer":%q}`, status, promptAnswer))
}

func (a agent) withdrawAndComplete() reply {
	a.t.Helper()
	return a.post("/agent/runs/"+a.runID+"/complete", `{"withdraw":true}`)
}

func TestAQuestionIsLeftToTheAgentsPromptAndItsAnswerRecorded(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		asked := a.keyed("k").beginWith("canPrompt", "erase")
		is(t, "PERMITTED", asked)
		require.Equal(t, "It cannot be undone.", asked.Reason)
		require.Equal(t, asked, a.keyed("k").beginWith("canPrompt", "erase"), "a resent request has the question too")
		w.Advance(time.Hour) // The person takes their time.
		is(t, "INVALID_INPUT", a.answer(asked.Permit, "SUCCEEDED", "REFUSED"))
		is(t, "OK", a.answer(asked.Permit, "FAILED", "REFUSED"))

		is(t, "OK", a.answer(a.beginWith("canPrompt", "erase").Permit, "SUCCEEDED", "APPROVED"))
		is(t, "PERMITTED", a.beginWith("canPrompt", "shred"))
		allowed := a.beginWith("canPrompt", "read")
		require.Empty(t, allowed.Reason)
		is(t, "INVALID_INPUT", a.answer(allowed.Permit, "SUCCEEDED", "APPROVED"))

		is(t, "OK", a.complete())
		require.Empty(t, w.Waiting())
		require.JSONEq(t, `{"attempts":{"nodes":[{"permit":{"promptAnswer":"REFUSED"}},{"permit":{"promptAnswer":"APPROVED"}},
			{"permit":{"promptAnswer":"UNANSWERED"}},{"permit":{"promptAnswer":null}}]}}`, a.read(`attempts { nodes { permit { promptAnswer } } }`))
		require.Contains(t, a.events(), "prompt.answered")
	})
}

func TestAnAgentsWordThatItCanPromptSkipsNobodyElsewhere(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		is(t, "APPROVAL_REQUIRED", take(t, w, "clerk").beginWith("canPrompt", "erase"))
		is(t, "APPROVAL_REQUIRED", start(t, w, "plain").beginWith("canPrompt", "erase"))
		is(t, "APPROVAL_REQUIRED", start(t, w, "exact").beginWith("canPrompt", "erase"))
		is(t, "APPROVAL_REQUIRED", start(t, w, "open").beginWith("canPrompt", `pay {"large":true}`))
		is(t, "APPROVAL_REQUIRED", start(t, w, "open").beginWith("canPrompt", "mail"))
		is(t, "APPROVAL_REQUIRED", start(t, w, "open").beginWith("canPrompt", `file {"form":1,"large":true}`))
		is(t, "APPROVAL_REQUIRED", start(t, w, "open").begin("erase"))
		is(t, "REJECTED", start(t, w, "open").beginWith("canPrompt", "burn"))
		is(t, "INVALID_INPUT", start(t, w, "open").attempt(`{"canPrompt":true,"proposal":`+actionJSON("erase")+`}`))

		repeater := start(t, w, "open")
		is(t, "OK", repeater.answer(repeater.beginWith("canPrompt", "erase").Permit, "UNKNOWN", "APPROVED"))
		require.Contains(t, repeater.beginWith("canPrompt", "erase").StopContext.Message, "may already have been done")

		optedOut, optedIn := start(t, w, "open"), start(t, w, "plain")
		w.Apply(strings.NewReplacer("    askIn: conversation\n", "", "plain: {", "plain: {askIn: conversation, ").Replace(chat))
		is(t, "APPROVAL_REQUIRED", optedOut.beginWith("canPrompt", "erase"))
		is(t, "APPROVAL_REQUIRED", optedIn.beginWith("canPrompt", "erase"))
	})
}

func TestHarmlessActionsPassARequestThatTheAgentHasMovedOnFrom(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		held := a.begin("erase").StopContext
		is(t, "RUN_NOT_ACTIVE", a.begin("read"))
		is(t, "RUN_NOT_ACTIVE", a.beginWith("movedOn", "erase"))
		is(t, "REJECTED", a.beginWith("movedOn", "burn"))
		passed := a.keyed("k").beginWith("movedOn", "read")
		is(t, "PERMITTED", passed)
		require.Equal(t, passed, a.keyed("k").beginWith("movedOn", "read"))
		is(t, "OK", a.receipt(passed.Permit, "SUCCEEDED"))

		require.Equal(t, held.ID, a.shown().StopContext.ID)
		a.approved().do("erase", "SUCCEEDED")
	})
}

func TestAGrantedOrApprovedReadLeavesTheRequestToo(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		const granted, approved = `read {"large":true}`, `read {"large":"very"}`
		grantAll(t, w, "plain", granted, 0)
		a := start(t, w, "plain").heldFor(approved).approved()
		held := a.begin("erase").StopContext
		for _, read := range []string{granted, approved} {
			is(t, "OK", a.receipt(a.beginWith("movedOn", read).Permit, "SUCCEEDED"))
			require.NotContains(t, a.events(), "request.withdrawn", read)
		}
		require.Equal(t, held.ID, a.shown().StopContext.ID)
		a.approved().do("erase", "SUCCEEDED")
		requireSound(t, w)
	})
}

func TestAnyOtherActionWithdrawsTheRequestAndSoDoesTheEnd(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		first := a.begin("erase").StopContext
		is(t, "APPROVAL_REQUIRED", a.beginWith("movedOn", "shred"))
		require.Len(t, w.Waiting(), 1)
		is(t, "RECOVERY_NOT_ALLOWED", a.person("decline", fmt.Sprintf(`{"message":"No.","stopId":%q}`, first.ID)))
		is(t, "OK", a.receipt(a.beginWith("movedOn", "note").Permit, "SUCCEEDED"))
		require.Empty(t, w.Waiting())

		is(t, "APPROVAL_REQUIRED", a.begin("erase"))
		entry := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)[0]
		is(t, "RUN_NOT_ACTIVE", a.complete())
		require.Equal(t, client.RunStatusCompleted, a.withdrawAndComplete().Run.Status)
		require.Empty(t, w.Waiting())
		var settled struct{ Node struct{ Summary string } }
		require.NoError(t, w.Do(t.Context(), `query($id: ID!) { node(id: $id) { ... on InboxEntry { summary } } }`, map[string]string{"id": entry.ID}, &settled))
		require.Equal(t, `"Settle up" waits no more. The request to approve erase was withdrawn: its agent has finished.`, settled.Node.Summary)
		require.Contains(t, a.events(), "request.withdrawn")
	})
}

func TestOnlyAQuestionInARunWithNoCardCanBeWithdrawn(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		onCard, asking := take(t, w, "clerk"), start(t, w, "open")
		is(t, "APPROVAL_REQUIRED", onCard.begin("erase"))
		is(t, "CLARIFICATION_REQUESTED", asking.attempt(question))
		for _, a := range []agent{onCard, asking} {
			is(t, "RUN_NOT_ACTIVE", a.beginWith("movedOn", "read"))
			is(t, "RUN_NOT_ACTIVE", a.withdrawAndComplete())
		}

		unused := start(t, w, "open")
		unused.begin("erase")
		unused = unused.approved()
		w.Advance(time.Hour)
		is(t, "PERMITTED", unused.beginWith("movedOn", "read"))
		is(t, "RUN_NOT_ACTIVE", unused.beginWith("movedOn", "note"))
		is(t, "RUN_NOT_ACTIVE", unused.withdrawAndComplete())
		require.Equal(t, "APPROVAL_UNUSED", unused.shown().StopContext.ReasonCode)
	})
}

func TestOfAnApprovalAndAWithdrawalThatRaceOneWins(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		for range 8 {
			a := start(t, w, "open")
			a.begin("erase")
			approval := fmt.Sprintf(`{"actionDigest":%q}`, a.shown().HeldProposal.ActionDigest)
			results := Race(2, func(i int) string {
				if i == 0 {
					return a.person("approve", approval).result()
				}
				return a.withdrawAndComplete().result()
			})
			require.Equal(t, 1, results["OK"], results)
		}
	})
}

func TestAGuardiansQuestionGoesToTheInboxAndCannotBeShakenOff(t *testing.T) {
	EachModelWorld(t, guardedChat, func(t *testing.T, w *World, m *llmtest.Server) {
		a := start(t, w, "open")
		m.Reply(judges("ASK"), judges("ALLOW"), judges("ALLOW"))
		held := a.beginWith("canPrompt", "erase")
		is(t, "APPROVAL_REQUIRED", held)
		is(t, "PERMITTED", a.beginWith("movedOn", "read"))
		is(t, "RUN_NOT_ACTIVE", a.beginWith("movedOn", "note"))
		require.Equal(t, held.StopContext.ID, a.shown().StopContext.ID)
	})
}
