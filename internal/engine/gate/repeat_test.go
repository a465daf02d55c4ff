package gate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const lease = 30 * time.Second

// pays takes an agent through this many of its steps: propose, claim, pay, send the receipt, complete.
func pays(a agent, bankURL, action string, steps int) {
	t := a.t
	t.Helper()
	proposed := a.propose(action)
	switch proposed.result() {
	case "PERMITTED":
	case "REJECTED":
		is(t, "OK", a.complete())
		return
	default:
		return
	}
	for _, step := range []func(){
		func() { is(t, "OK", a.claim(proposed.Permit, action)) },
		func() { Send(t, http.MethodPost, bankURL, actionJSON(action), nil) },
		func() { is(t, "OK", a.receipt(proposed.Permit, "SUCCEEDED")) },
		func() { is(t, "OK", a.complete()) },
	}[:steps-1] {
		step()
	}
}

func TestABankIsNeverPaidTwiceWhereverTheAgentIsKilled(t *testing.T) {
	const beforeClaim, afterClaim, afterPayment, afterReceipt, allSteps = 1, 2, 3, 4, 5
	EachWorld(t, office, func(t *testing.T, w *World) {
		var payments atomic.Int64
		bank := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { payments.Add(1) }))
		defer bank.Close()

		for i, c := range []struct {
			action    string
			killed    int
			certainty string
			// waiting is the inbox once nothing moves by itself.
			waiting []string
			paid    int64
		}{
			{"pay", beforeClaim, "NOT_DISPATCHED", nil, 1},
			{"pay", afterClaim, "UNCONFIRMED", []string{"DECISION", "DISPATCH"}, 0},
			{"pay", afterPayment, "UNCONFIRMED", []string{"DECISION", "DISPATCH"}, 1},
			{"pay", afterReceipt, "CONFIRMED", []string{"PAUSED_RUN"}, 1},
			{"bill", beforeClaim, "NOT_DISPATCHED", nil, 1},
			{"bill", afterClaim, "UNCONFIRMED", []string{"DECISION", "DISPATCH"}, 0},
			{"bill", afterPayment, "UNCONFIRMED", []string{"DECISION", "DISPATCH"}, 1},
			{"bill", afterReceipt, "CONFIRMED", nil, 1},
		} {
			payments.Store(0)
			action := fmt.Sprintf(`%s {"invoice":"%d","amount":10}`, c.action, i)
			orderID := w.Place("a w/pay")
			first := take(t, w, "clerk")
			last := first
			// The first later go dies before it acts, so that the station's retry and the supervisor's both come.
			tryAgain := func() {
				for goes := range 4 {
					w.Advance(receiptWithin)
					if held := w.Poll("clerk"); held != nil && goes > 0 {
						last = agent{first.holding(held.Credential), held.ID, owner(t, w)}
						pays(last, bank.URL, action, allSteps)
					}
				}
			}
			pays(first, bank.URL, action, c.killed)
			w.Advance(lease)
			require.Equal(t, "FAILED RUN_FAILED "+c.certainty, first.stopped(), c)
			tryAgain()
			require.Equal(t, c.paid, payments.Load(), c)
			require.ElementsMatch(t, c.waiting, w.Waiting(), c)

			// A person who finds out the truth brings it to an end, with one payment.
			for _, unresolved := range first.shown().UnresolvedDispatches {
				is(t, "OK", first.reconcile(unresolved, c.paid == 1))
				w.Decide("RETRY")
				tryAgain()
			}
			if last.shown().HeldProposal != nil {
				is(t, "OK", last.person("decline", `{"message":"It has been paid."}`))
				is(t, "OK", last.attached().complete())
			}
			require.Equal(t, []string{"a FINISHED"}, w.Items(orderID), c)
			require.EqualValues(t, 1, payments.Load(), c)
			require.Empty(t, w.Waiting(), c)
		}
		require.Contains(t, w.Ladder(), "WORKFLOW lead RULES RETRY")
	})
}

func TestNothingRunsAPieceAgainWhileItHasAnUnresolvedDispatch(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		ctx := t.Context()
		for _, c := range []struct {
			station, queue string
			interrupt      func(a agent, orderID string)
		}{
			{"w/pay", "clerk", func(a agent, _ string) { a.fail() }},
			{"w/spare", "junior", func(a agent, _ string) { a.fail() }},
			{"w/pay", "clerk", func(a agent, _ string) { a.begin("fly") }},
			{"w/pay", "clerk", func(a agent, _ string) { a.begin("burn") }},
			{"w/pay", "clerk", func(a agent, _ string) { a.person("revoke", "") }},
			{"w/pay", "clerk", func(_ agent, orderID string) {
				Must(w.PauseWorkOrder(ctx, orderID))(t)
				Must(w.ResumeWorkOrder(ctx, orderID))(t)
			}},
		} {
			orderID := w.Place("a " + c.station)
			a, card := take(t, w, c.queue), w.CardAt(c.station)
			p := a.dispatch("note")
			is(t, "UNRESOLVED_DISPATCH", a.complete())
			require.Equal(t, "UNRESOLVED_DISPATCH", Code(w.RestartCards(ctx, card.ID)))
			c.interrupt(a, orderID)
			w.Advance(time.Minute)

			require.Contains(t, a.stopped(), "UNCONFIRMED")
			require.Nil(t, w.Poll(c.queue))
			require.Nil(t, w.Poll("senior"))
			decision := w.OpenDecision()
			require.Equal(t, []string{"PAUSE_WORK_ORDER", "DROP"}, Options(decision))
			require.Equal(t, "UNRESOLVED_DISPATCH", Code(w.RestartCards(ctx, card.ID)))
			for _, move := range []client.DecisionResolveInput{{Action: "RETRY"}, {Action: "HANDOFF", Destination: "w/free"}} {
				move.DecisionID = decision.ID
				require.Equal(t, "NOT_OFFERED", Code(w.ResolveDecision(ctx, move)))
			}

			is(t, "OK", a.receipt(p, "SUCCEEDED"))
			require.Contains(t, Options(w.OpenDecision()), "RETRY")
			w.Decide("RETRY")
			a = take(t, w, c.queue)
			a.do(`note {"text":"Something else"}`, "SUCCEEDED")
			is(t, "APPROVAL_REQUIRED", a.begin("note"))
			a = a.approved()
			a.do("note", "SUCCEEDED")
			is(t, "OK", a.complete())
		}
		for _, rung := range w.Ladder() {
			require.Equal(t, "PERSON PERSON RETRY", rung, "no supervisor is asked")
		}
	})
}

func TestOneCardsUnresolvedDispatchHoldsBackItsWholePiece(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		w.Place("a both/call")
		a := take(t, w, "clerk")
		w.HoldJobs = true
		w.Claim("free").Fail("RUNTIME_ERROR")
		a.dispatch("note")
		w.HoldJobs = false
		w.RunJobs()
		require.Nil(t, w.Poll("free"), "the supervisor was asked before the dispatch, and answers after it")

		Must(w.DropCards(t.Context(), w.CardAt("w/pay").ID, w.CardAt("w/free").ID))(t)
		w.Advance(receiptWithin)
		require.Nil(t, w.Poll("clerk"), "the call is not retried")
		require.NotContains(t, Options(w.OpenDecision()), "RETRY")
		require.ElementsMatch(t, []string{"DECISION", "DISPATCH"}, w.Waiting())
	})
}

func TestAnExpiredWaitIsNotExtendedWhileItsPieceHasAnUnresolvedDispatch(t *testing.T) {
	waiting := strings.Replace(office, "{queue: free, startWithin: 100d,", "{wait: {signal: go, within: 1s},", 1)
	EachWorld(t, waiting, func(t *testing.T, w *World) {
		w.Place("a both/call")
		take(t, w, "clerk").dispatch("note")
		w.Advance(time.Second)
		require.ElementsMatch(t, []string{"PAUSE_WORK_ORDER", "DROP"}, Options(w.OpenDecision()))
	})
}

func TestOnlyAnOutsideEffectThatMayHaveHappenedIsHeldInALaterGo(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		w.Place("a w/pay", "b w/pay")
		a := take(t, w, "clerk")
		a.do("read", "SUCCEEDED")
		a.do("note", "FAILED")
		a.propose(`note {"n":1}`)
		a.do(`note {"n":2}`, "SUCCEEDED")
		take(t, w, "clerk").do(`note {"n":2}`, "SUCCEEDED")
		a.fail()

		a = take(t, w, "clerk")
		for _, action := range []string{"read", "note", `note {"n":1}`} {
			a.do(action, "SUCCEEDED")
		}
		is(t, "APPROVAL_REQUIRED", a.begin(`note {"n":2}`))

		// Nobody attaches, so another worker gets the same run.
		is(t, "OK", a.person("decline", `{"message":"It is done."}`))
		w.Advance(lease)
		next := take(t, w, "clerk")
		require.Equal(t, a.runID, next.runID)
		is(t, "APPROVAL_REQUIRED", next.begin("note"))
	})
}

func TestACoverWaitsForWhatItCoversToBeResolvedAndRepeatsNoneOfIt(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		ctx := t.Context()
		for _, c := range []struct {
			autonomy string
			dropped  bool
		}{{"suggest", false}, {"suggest", true}, {"act", false}, {"act", true}} {
			w.Apply(strings.Replace(office, "suggest", c.autonomy, 1))
			orderID := w.Place("a w/free", "b w/pay")
			w.Claim("free").Complete("")
			a := take(t, w, "clerk")
			p := a.dispatch("note")
			a.fail()
			if c.dropped {
				w.Decide("DROP")
			}
			w.Advance(receiptWithin)
			require.Contains(t, w.Waiting(), "DISPATCH")

			require.Equal(t, "REPLAN_NOT_ALLOWED", Code(w.ReplanWorkOrder(ctx, orderID)))
			refused := w.Order(orderID)
			require.Contains(t, refused.ReplanRefusal, "reconcile")
			require.Equal(t, 3, refused.ReplansLeft, c)
			require.Nil(t, w.Poll("clerk"))

			is(t, "OK", a.reconcile(p, true))
			Must(w.ReplanWorkOrder(ctx, orderID))(t)
			w.RunJobs()
			if c.autonomy == "suggest" {
				Must(w.AcceptItems(ctx, orderID, Must(client.Collect(w.WorkOrderItems(ctx, orderID)))(t)[2].ID))(t)
			}
			a = take(t, w, "clerk")
			is(t, "APPROVAL_REQUIRED", a.begin("note"))
			a.person("decline", `{"message":"It is done."}`)
			is(t, "OK", a.attached().complete())
			require.Empty(t, w.Waiting())
		}
	})
}

func TestAnActionReconciledAsHavingHappenedIsNotRepeatedByTheRetry(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for happened, result := range map[bool]string{true: "APPROVAL_REQUIRED", false: "PERMITTED"} {
			a := start(t, w, "open")
			a.reconcile(a.do("note", "UNKNOWN"), happened)
			a.person("retry", "{}")
			is(t, result, a.attached().begin("note"))
		}
	})
}
