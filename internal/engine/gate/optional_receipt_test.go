package gate_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestAWriteWithoutItsOptionalReceiptBlocksNothingAndIsNotRepeatedUnasked(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		a := startAs(t, w, "codex")
		is(t, "PERMITTED", a.beginWith("receiptOptional", "note"))
		w.Advance(time.Hour)
		is(t, "APPROVAL_REQUIRED", a.begin("erase"))
		a = a.approved()
		a.do("erase", "SUCCEEDED")
		is(t, "OK", a.complete())
		require.Empty(t, w.Waiting())

		next := startAs(t, w, "codex")
		require.Contains(t, next.beginWith("receiptOptional", "note").StopContext.Message, "may already have been done")
		next = next.approved()
		is(t, "PERMITTED", next.beginWith("receiptOptional", "note"))
		is(t, "APPROVAL_REQUIRED", next.beginWith("receiptOptional", "note"))
		next = next.approved()
		is(t, "OK", next.receipt(next.beginWith("receiptOptional", "note").Permit, "SUCCEEDED"))
		is(t, "PERMITTED", next.beginWith("receiptOptional", "note"))
	})
}

func TestTheReceiptOfAGuardedActionIsNeverOptional(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		for action, a := range map[string]agent{
			"pay":             start(t, w, "open"),
			`file {"form":1}`: start(t, w, "open"),
			"mail":            start(t, w, "open").heldFor("mail").approved(),
			"note":            start(t, w, "exact"),
		} {
			require.True(t, a.beginWith("receiptOptional", action).Permit.Unresolved, action)
			is(t, "UNRESOLVED_DISPATCH", a.complete())
		}
		requireSound(t, w)
	})
}

func TestAnOptionalReceiptThatSaysUnknownMustBeReconciled(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		for _, begin := range []func() agent{
			func() agent { return start(t, w, "plain") }, func() agent { return start(t, w, "open") }, func() agent { return take(t, w, "clerk") },
		} {
			a := begin()
			begun := a.beginWith("receiptOptional", "note").Permit
			is(t, "OK", a.receipt(begun, "UNKNOWN"))
			is(t, "OK", a.receipt(begun, "UNKNOWN"))
			require.Equal(t, "PAUSED DISPATCH_UNCONFIRMED UNCONFIRMED", a.stopped())
			require.Len(t, w.Waiting(), 1)
			is(t, "UNRESOLVED_DISPATCH", a.person("retry", ""))
			w.Advance(time.Hour)
			requireSound(t, w)

			is(t, "OK", a.person("reconcile", fmt.Sprintf(`{"permitId":%q,"happened":false,"note":"I looked."}`, begun.ID)))
			is(t, "OK", a.person("retry", ""))
			a = a.attached()
			a.do("note", "SUCCEEDED")
			is(t, "OK", a.complete())
			require.Empty(t, w.Waiting())
		}
		requireSound(t, w)
	})
}

func TestACardsRetryIsHeldBeforeItRepeatsAWriteThatWasNeverReported(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		first := take(t, w, "clerk")
		is(t, "PERMITTED", first.beginWith("receiptOptional", "note"))
		first.fail()
		require.JSONEq(t, `{"stopContext":{"dispatchCertainty":"UNCONFIRMED"},"attempts":{"nodes":[{"permit":{"claimed":true,"outcome":null,"receipts":[]}}]}}`,
			first.read(`stopContext { dispatchCertainty } attempts { nodes { permit { claimed outcome receipts { id } } } }`))

		held := take(t, w, "clerk").beginWith("receiptOptional", "note")
		is(t, "APPROVAL_REQUIRED", held)
		require.Contains(t, held.StopContext.Message, "the agent has not said what came of it")
		requireSound(t, w)
	})
}

func TestAnUnknownThatComesAfterItsRunHasEndedReachesTheInbox(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		alone, onCard := start(t, w, "plain"), take(t, w, "clerk")
		ofAlone, ofCard := alone.beginWith("receiptOptional", "note").Permit, onCard.beginWith("receiptOptional", "note").Permit
		is(t, "OK", alone.complete())
		onCard.fail()
		require.Empty(t, w.Waiting())

		is(t, "OK", alone.receipt(ofAlone, "UNKNOWN"))
		is(t, "OK", onCard.receipt(ofCard, "UNKNOWN"))
		require.Len(t, w.Waiting(), 2)
		retry := take(t, w, "clerk")
		is(t, "UNRESOLVED_DISPATCH", retry.begin("note"))
		requireSound(t, w)

		is(t, "OK", alone.receipt(ofAlone, "SUCCEEDED"))
		is(t, "OK", onCard.receipt(ofCard, "FAILED"))
		require.Empty(t, w.Waiting())
		retry.do("note", "SUCCEEDED")
		requireSound(t, w)
	})
}

func TestOfRunsThatRaceForAnActionWithAnOptionalReceiptOneClaimsIt(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		const racers = 8
		replicas, agents := w.Replicas(), make([]agent, racers)
		for i := range agents {
			agents[i] = startAs(t, w, "codex").through(replicas[i%2])
		}
		results := Race(racers, func(i int) string { return agents[i].beginWith("receiptOptional", "note").result() })
		require.Equal(t, map[string]int{"PERMITTED": 1, "APPROVAL_REQUIRED": racers - 1}, results)
	})
}

func TestAnOptionalReceiptHoldsAnotherCardOnlyOnceItIsInDoubt(t *testing.T) {
	EachWorld(t, chat, func(t *testing.T, w *World) {
		w.Place("a w/pay", "b w/pay")
		a, b := owner(t, w).take("clerk"), owner(t, w).take("clerk")
		is(t, "PERMITTED", a.beginWith("receiptOptional", "note"))
		b.do("note", "SUCCEEDED")
		is(t, "OK", a.complete())
		is(t, "APPROVAL_REQUIRED", b.begin("note"))
	})
}
