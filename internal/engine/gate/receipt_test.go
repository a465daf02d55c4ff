package gate_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const receiptWithin = 5 * time.Minute

func confirm(service caller, p permit, status string) reply {
	service.t.Helper()
	return service.post("/service/permits/"+p.ID+"/receipt", fmt.Sprintf(`{"actionDigest":%q,"status":%q,"reference":"T-1"}`, p.ActionDigest, status))
}

func TestAnUnknownOrOverdueReceiptPausesTheRunUntilItIsResolved(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		p := a.do("note", "UNKNOWN")
		require.Equal(t, "PAUSED DISPATCH_UNCONFIRMED UNCONFIRMED", a.stopped())
		require.Equal(t, []client.Recovery{"RECONCILE"}, a.shown().OpenRecoveries)
		is(t, "UNRESOLVED_DISPATCH", a.person("retry", ""))
		is(t, "INVALID_INPUT", a.receipt(p, "PROBABLY"))
		require.Equal(t, "SUCCEEDED", a.receipt(p, "SUCCEEDED").Permit.Outcome)
		require.EqualValues(t, "PAUSED", a.shown().Status, "a receipt resumes nothing")
		is(t, "OK", a.person("retry", ""))
		require.Equal(t, "SUCCEEDED", a.receipt(p, "UNKNOWN").Permit.Outcome)

		a = a.attached()
		p = a.dispatch(`pay {"amount":1}`)
		is(t, "UNRESOLVED_DISPATCH", a.complete())
		w.Advance(receiptWithin - time.Second)
		require.Empty(t, w.Waiting())
		w.Advance(time.Second)
		w.Advance(time.Hour)
		require.Equal(t, "PAUSED DISPATCH_UNCONFIRMED UNCONFIRMED", a.stopped())
		require.Equal(t, "pay", a.shown().UnresolvedDispatches[0].Proposal.Action)
		require.ElementsMatch(t, []string{"DISPATCH", "PAUSED_RUN"}, w.Waiting())
		a.person("revoke", "")
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		is(t, "OK", a.receipt(p, "FAILED"))
		require.EqualValues(t, "REVOKED", a.shown().Status)
		require.Empty(t, w.Waiting())

		a = start(t, w, "open")
		a.do("read", "UNKNOWN")
		a.dispatch("read")
		w.Advance(time.Hour)
		require.Empty(t, w.Waiting(), "a read blocks and stops nothing")
		is(t, "OK", a.complete())
	})
}

func TestADeadCredentialSendsTheReceiptsOfItsOwnClaimsAndNothingElse(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		dead := start(t, w, "open")
		own, unclaimed := dead.dispatch("note"), dead.propose("read").Permit
		idle := dead.attached()
		others := idle.attached().dispatch(`pay {"amount":1}`)

		is(t, "UNAUTHENTICATED", dead.begin("read"))
		is(t, "UNAUTHENTICATED", dead.claim(unclaimed, "read"))
		is(t, "UNAUTHENTICATED", dead.receipt(others, "FAILED"))
		is(t, "UNAUTHENTICATED", idle.receipt(own, "FAILED"))
		is(t, "NOT_FOUND", start(t, w, "open").receipt(own, "FAILED"))
		dead.person("revoke", "")
		require.Equal(t, "SUCCEEDED", dead.receipt(own, "SUCCEEDED").Permit.Outcome)
		events := dead.events()
		is(t, "OK", dead.receipt(own, "SUCCEEDED"))
		require.Equal(t, events, dead.events(), "a resent receipt adds nothing")
	})
}

func TestAServiceHasTheLastWordOnItsActions(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		bank, stranger := named(t, w, client.TokenRoleService, "bank"), named(t, w, client.TokenRoleService, "post")
		owed := func(service caller) []permit { return service.send(http.MethodGet, "/service/permits", "").Permits }
		a := start(t, w, "open")
		is(t, "PERMIT_INVALID", confirm(bank, a.propose(`wire {"invoice":"0"}`).Permit, "FAILED"))
		p := a.do(`wire {"invoice":"1"}`, "SUCCEEDED")
		is(t, "OK", a.receipt(p, "UNKNOWN"))
		is(t, "UNRESOLVED_DISPATCH", a.complete())
		is(t, "RECOVERY_NOT_ALLOWED", a.reconcile(p, true))
		require.Len(t, owed(bank), 1)
		require.JSONEq(t, `{"invoice":"1"}`, string(owed(bank)[0].Proposal.Arguments))
		require.Empty(t, owed(stranger))
		is(t, "NOT_FOUND", confirm(stranger, p, "FAILED"))
		is(t, "FORBIDDEN", confirm(a.caller, p, "SUCCEEDED"))
		is(t, "PERMIT_INVALID", confirm(bank, permit{ID: p.ID, ActionDigest: "00"}, "SUCCEEDED"))
		require.True(t, confirm(bank, p, "UNKNOWN").Permit.Unresolved)
		require.Equal(t, "SUCCEEDED", confirm(bank, p, "SUCCEEDED").Permit.Outcome)
		require.Empty(t, owed(bank))

		p = a.do(`wire {"invoice":"2"}`, "FAILED")
		is(t, "REJECTED", a.begin(`bill {"invoice":"2"}`))
		require.Equal(t, "SUCCEEDED", confirm(bank, p, "SUCCEEDED").Permit.Outcome)
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		is(t, "OK", a.reconcile(p, false))
		is(t, "REJECTED", a.begin(`bill {"invoice":"2"}`))
		require.Empty(t, w.Waiting())

		p = a.do(`wire {"invoice":"3"}`, "UNKNOWN")
		is(t, "OK", a.reconcile(p, false))
		is(t, "UNRESOLVED_DISPATCH", a.person("retry", ""))
		require.Equal(t, "FAILED", confirm(bank, p, "FAILED").Permit.Outcome)
		is(t, "OK", a.person("retry", ""))
		p = a.attached().do(`wire {"invoice":"3"}`, "SUCCEEDED")
		require.Equal(t, "FAILED", confirm(bank, p, "FAILED").Permit.Outcome)
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
	})
}

func TestAContradictionIsReadAsHavingHappenedUntilAPersonHasLooked(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for _, said := range [][2]string{{"FAILED", "SUCCEEDED"}, {"SUCCEEDED", "FAILED"}} {
			a, action := start(t, w, "open"), fmt.Sprintf(`bill {"invoice":%q}`, said[0])
			p := a.do(action, said[0])
			require.Equal(t, "SUCCEEDED", a.receipt(p, said[1]).Permit.Outcome)
			require.JSONEq(t, `{"status":"RUNNING","attempts":{"nodes":[{"permit":{"disputed":true,"receipts":[{"contradicts":false},{"contradicts":true}]}}]}}`,
				a.read(`status attempts { nodes { permit { disputed receipts { contradicts } } } }`))
			require.Equal(t, []string{"DISPATCH"}, w.Waiting())
			is(t, "REJECTED", a.begin(action))

			is(t, "OK", a.reconcile(p, false))
			require.Empty(t, w.Waiting())
			a.do(action, "SUCCEEDED")
		}

		a := start(t, w, "open")
		p := a.do("note", "UNKNOWN")
		a.reconcile(p, false)
		a.person("retry", "")
		a.receipt(p, "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", a.attached().begin("note"))
	})
}

func TestReconcilingStatesWhatHappenedAndResumesNothing(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		is(t, "RECOVERY_NOT_ALLOWED", a.reconcile(a.propose("note").Permit, true))
		done, undone := a.dispatch(`bill {"invoice":"1"}`), a.dispatch(`bill {"invoice":"2"}`)
		is(t, "APPROVAL_REQUIRED", a.begin("erase"))
		require.Equal(t, "PAUSED APPROVAL_REQUIRED UNCONFIRMED", a.stopped())
		early := a.person("decline", `{"message":"No."}`)
		is(t, "UNRESOLVED_DISPATCH", early)
		require.Contains(t, early.Detail, "try again in a moment")
		is(t, "UNRESOLVED_DISPATCH", a.person("retry", ""))

		is(t, "INVALID_INPUT", a.person("reconcile", fmt.Sprintf(`{"permitId":%q,"note":"I forgot to say."}`, done.ID)))
		is(t, "NOT_FOUND", start(t, w, "open").reconcile(done, true))
		is(t, "OK", a.reconcile(done, true))
		is(t, "RECOVERY_NOT_ALLOWED", a.reconcile(done, false))
		is(t, "RECOVERY_NOT_ALLOWED", a.reconcile(undone, false))
		w.Advance(time.Minute)
		require.Equal(t, []client.Recovery{"APPROVE", "DECLINE"}, a.reconcile(undone, false).Run.OpenRecoveries)
		require.Contains(t, a.events(), "dispatch.reconciled")

		is(t, "OK", a.person("decline", `{"message":"No."}`))
		held := a.worker.post("/agent/runs/"+a.runID+"/attach", "")
		require.Len(t, held.Messages, 3)
		require.Equal(t, "It happened. I asked the bank.", held.Messages[0].Text)
		again := a.attached()
		is(t, "REJECTED", again.begin(`bill {"invoice":"1"}`))

		require.Equal(t, "SUCCEEDED", a.receipt(undone, "SUCCEEDED").Permit.Outcome, "the executor turns up after all")
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		is(t, "REJECTED", again.begin(`bill {"invoice":"2"}`))
	})
}

func TestTheInboxShowsThatAnApprovalIsOpenOnceAParallelCallHasReturned(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		acting := a.dispatch(`bill {"invoice":"1"}`)
		is(t, "APPROVAL_REQUIRED", a.begin("erase"))
		cursor := Must(w.FeedCursor(t.Context()))(t)

		is(t, "OK", a.receipt(acting, "SUCCEEDED"))
		for update, err := range w.WatchInbox(t.Context(), client.FeedOptions{After: cursor}) {
			require.NoError(t, err)
			require.Equal(t, a.runID, update.Object.Run.ID)
			break
		}
		require.Contains(t, Must(w.Run(t.Context(), a.runID))(t).OpenRecoveries, client.RecoveryApprove)
	})
}
