package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const (
	approvalLifetime = 15 * time.Minute
	abandonAfter     = 24 * time.Hour
)

func TestAnApprovalThatExpiresUnusedComesBackToAPerson(t *testing.T) {
	EachWorld(t, strings.Replace(office, "retries: 1, backoff: 0s, startWithin", "lease: 1d, timeout: 9d, startWithin", 1), func(t *testing.T, w *World) {
		w.Place("a w/pay")
		for _, a := range []agent{start(t, w, "open"), take(t, w, "clerk")} {
			a.begin("erase")
			is(t, "OK", a.approve())
			w.Advance(approvalLifetime - time.Second)
			require.Empty(t, w.Waiting())

			w.Advance(time.Second)
			require.Equal(t, "PAUSED APPROVAL_UNUSED NOT_DISPATCHED", a.stopped())
			require.Contains(t, a.shown().StopContext.Message, "erase was not carried out. owner approved it at ")
			require.Equal(t, []string{"PAUSED_RUN"}, w.Waiting())

			a = a.approved()
			a.do("erase", "SUCCEEDED")
			w.Advance(approvalLifetime)
			is(t, "OK", a.complete())
			require.Equal(t, client.RunStatusCompleted, a.shown().Status)
		}
	})
}

func TestAnApprovalComesBackOnlyOnce(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		a.begin("erase")
		a.approve()
		w.Advance(approvalLifetime)
		is(t, "OK", a.person("decline", `{"message":"It is too late."}`))
		w.Advance(approvalLifetime)
		require.Empty(t, w.Waiting())
		is(t, "APPROVAL_REQUIRED", a.attached().begin("erase"))
	})
}

func TestAnApprovalWhosePermitIsNeverClaimedComesBackToo(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		a.begin("erase")
		is(t, "PERMITTED", a.approved().propose("erase"))
		w.Advance(approvalLifetime)
		require.Equal(t, "PAUSED APPROVAL_UNUSED NOT_DISPATCHED", a.stopped())
	})
}

func TestARunThatLeavesOutAnApprovedActionDoesNotEndQuietly(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		approvedAndBusy := func(a agent) agent {
			a.begin("erase")
			a = a.approved()
			a.do("read", "SUCCEEDED")
			return a
		}
		for _, end := range []func(agent){func(a agent) { a.complete() }, agent.fail} {
			alone := approvedAndBusy(start(t, w, "open"))
			end(alone)
			require.Equal(t, "PAUSED APPROVAL_UNUSED NOT_DISPATCHED", alone.stopped())
		}

		w.Place("a w/pay")
		a := approvedAndBusy(take(t, w, "clerk"))
		a.complete()
		require.JSONEq(t, `{"status":"FAILED","failureCode":"APPROVAL_UNUSED"}`, a.read("status failureCode"))
		is(t, "APPROVAL_REQUIRED", take(t, w, "clerk").begin("erase"))
	})
}

func TestARunWithNoCardEndsOnceItsAgentHasBeenSilentForADay(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		gone, acting, beating, paused := start(t, w, "open"), start(t, w, "open"), start(t, w, "open"), start(t, w, "open")
		paused.attempt(question)
		w.Advance(abandonAfter - time.Second)
		acting.do("read", "SUCCEEDED")
		Must(w.WithToken(beating.token).Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: beating.runID}))(t)

		w.Advance(time.Second)
		require.Equal(t, "FAILED ABANDONED NOT_DISPATCHED", gone.stopped())
		require.Equal(t, client.RunStatusRunning, acting.shown().Status)
		require.Equal(t, client.RunStatusRunning, beating.shown().Status)

		is(t, "OK", paused.person("clarify", `{"message":"That one."}`))
		w.Advance(abandonAfter - time.Second)
		require.Equal(t, "FAILED ABANDONED CONFIRMED", acting.stopped())
		require.Equal(t, client.RunStatusRunning, paused.shown().Status, "waiting for a person is no silence")
	})
}

func TestAPolicySaysHowLongItsRunsMayBeSilent(t *testing.T) {
	EachWorld(t, strings.Replace(office, "{mode: exact,", "{abandonAfter: 1h,", 1), func(t *testing.T, w *World) {
		a := start(t, w, "exact")
		w.Advance(time.Hour)
		require.Equal(t, "Its agent sent no request for 1h.", a.shown().StopContext.Message)
	})
}

func TestARunWithNoCardCanFail(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		is(t, "INVALID_INPUT", a.post("/agent/runs/"+a.runID+"/fail", `{"message":"It broke."}`))
		is(t, "OK", a.post("/agent/runs/"+a.runID+"/fail", `{"code":"NO_LUCK","message":"It broke."}`))
		require.JSONEq(t, `{"status":"FAILED","failureCode":"NO_LUCK","stopContext":{"message":"It broke."}}`, a.read("status failureCode stopContext { message }"))
	})
}

func TestARunWithNoCardFollowsItsFactorysPause(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a, idle := start(t, w, "open"), start(t, w, "open")
		a.begin("erase")
		Must(w.PauseFactory(t.Context(), "office"))(t)
		require.Empty(t, a.shown().OpenRecoveries)
		is(t, "RECOVERY_NOT_ALLOWED", a.approve())
		w.Advance(2 * abandonAfter)

		Must(w.ResumeFactory(t.Context(), "office"))(t)
		a.approved().do("erase", "SUCCEEDED")
		w.Advance(abandonAfter - time.Second)
		require.Equal(t, client.RunStatusRunning, idle.shown().Status)
		w.Advance(time.Second)
		require.Contains(t, idle.stopped(), "ABANDONED")
	})
}
