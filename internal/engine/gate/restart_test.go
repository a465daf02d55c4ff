package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// startAs starts a run that stands alone, with a new token of that name.
func startAs(t *testing.T, w *World, name string) agent {
	t.Helper()
	return named(t, w, client.TokenRoleWorker, name).start("open")
}

func TestAnUnresolvedActionHoldsItsAgentsLaterRunsHoweverTheFirstEnded(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for ending, end := range map[string]func(agent, permit){
			"killed":    func(agent, permit) {},
			"timed out": func(a agent, p permit) { is(t, "OK", a.receipt(p, "UNKNOWN")) },
			"failed":    func(a agent, _ permit) { a.fail() },
			"revoked":   func(a agent, _ permit) { is(t, "OK", a.person("revoke", "")) },
		} {
			action := fmt.Sprintf(`note {"text":%q}`, ending)
			first, next := startAs(t, w, "gateway"), startAs(t, w, "gateway")
			early := next.propose(action).Permit
			p := first.dispatch(action)
			end(first, p)

			refused := next.begin(action)
			is(t, "UNRESOLVED_DISPATCH", refused)
			require.Contains(t, refused.Detail, p.ID+" of "+first.runID)
			is(t, "UNRESOLVED_DISPATCH", next.claim(early, action))
			next.do(`note {"text":"something else"}`, "SUCCEEDED")
			startAs(t, w, "stranger").do(action, "SUCCEEDED")

			w.Advance(receiptWithin)
			is(t, "OK", first.reconcile(p, false))
			next.do(action, "SUCCEEDED")
		}
	})
}

func TestARepeatOfWhatAPersonConfirmedSaysWhoAndWhenAndIsAskedAboutOnce(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		first := owner(t, w).start("open")
		p := first.do("note", "UNKNOWN")
		is(t, "OK", first.reconcile(p, true))
		is(t, "OK", first.person("revoke", ""))

		next := owner(t, w).start("open")
		held := next.begin("note")
		is(t, "APPROVAL_REQUIRED", held)
		require.Regexp(t, `^owner confirmed at 2030-01-07T09:00:00Z that this has already been done`, held.StopContext.Message)
		require.JSONEq(t, fmt.Sprintf(`{"heldRepeats":{"id":%q,"statement":{"author":"owner","note":"I asked the bank."}}}`, p.ID),
			next.read(`heldRepeats { id statement { author note } }`))

		next = next.approved()
		repeat := next.propose("note").Permit
		is(t, "OK", next.claim(repeat, "note"))
		is(t, "OK", next.receipt(repeat, "SUCCEEDED"))
		owner(t, w).start("open").do("note", "SUCCEEDED")
	})
}

func TestAnApprovalDoesNotCoverARepeatThatItsApproverWasNotShown(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		one, other := owner(t, w).start("open"), owner(t, w).start("open")
		one.begin("erase")
		other.begin("erase")
		one, other = one.approved(), other.approved()
		is(t, "OK", one.reconcile(one.do("erase", "UNKNOWN"), true))

		held := other.begin("erase")
		is(t, "APPROVAL_REQUIRED", held)
		require.Contains(t, held.StopContext.Message, "has already been done")
	})
}

func TestOfOneAgentsRunsThatRaceForAnActionOneClaimsIt(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		const racers = 8
		replicas, agents := w.Replicas(), make([]agent, racers)
		for i := range agents {
			agents[i] = startAs(t, w, "gateway").through(replicas[i%2])
		}
		results := Race(racers, func(i int) string { return agents[i].begin("note").result() })
		require.Equal(t, map[string]int{"PERMITTED": 1, "UNRESOLVED_DISPATCH": racers - 1}, results)
	})
}

func TestAnotherCardIsHeldByAnActionOnlyOnceThatIsInDoubt(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		w.Place("a w/pay", "b w/pay")
		a, b := owner(t, w).take("clerk"), owner(t, w).take("clerk")
		b.token = Must(w.AttachRun(t.Context(), client.RunAttachInput{RunID: b.runID, Workspace: "/srv/b"}))(t).Credential

		a.dispatch("note")
		b.do("note", "SUCCEEDED")
		a.fail()
		is(t, "UNRESOLVED_DISPATCH", b.begin("note"))
	})
}

func TestAnActionThatWasNoOutsideEffectInAnEarlierGoIsHeldOnceItIsOne(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		w.Place("a w/pay")
		a := take(t, w, "clerk")
		a.dispatch("read")
		a.fail()
		w.Apply(strings.Replace(office, "read: {effect: read}", "read: {effect: write}", 1))
		require.Contains(t, take(t, w, "clerk").begin("read").StopContext.Message, "may already have done this")
	})
}

func TestAnActionThatOnlyItsServiceSawSucceedIsNotRepeatedByTheRetry(t *testing.T) {
	const mail = `{"format":1,"name":"office","policies":{"open":{"actions":{"note":{"service":"post"}},"rules":[{"allow":"true"}]}}}`
	EachWorld(t, mail, func(t *testing.T, w *World) {
		a := owner(t, w).start("open")
		p := a.do("note", "UNKNOWN")
		post := named(t, w, client.TokenRoleService, "post")
		is(t, "OK", confirm(post, p, "SUCCEEDED"))
		is(t, "OK", a.person("retry", "{}"))

		held := a.attached().begin("note")
		is(t, "APPROVAL_REQUIRED", held)
		require.Regexp(t, "^The service post confirmed at ", held.StopContext.Message)

		// A job that leaves all receipts to its service, and completes, can run again.
		for range 2 {
			job := startAs(t, w, "daily")
			is(t, "OK", confirm(post, job.dispatch("note"), "SUCCEEDED"))
			is(t, "OK", job.complete())
		}
	})
}

func TestAStopIsConfirmedOnlyIfEveryClaimHasAnUndisputedOutcome(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for _, c := range []struct {
			receiptsOfFirst []string
			certainty       string
		}{{nil, "UNCONFIRMED"}, {[]string{"UNKNOWN"}, "UNCONFIRMED"}, {[]string{"FAILED", "SUCCEEDED"}, "UNCONFIRMED"}, {[]string{"FAILED"}, "CONFIRMED"}} {
			a := owner(t, w).start("open")
			first := a.dispatch(`read {"n":1}`)
			a.do(`read {"n":2}`, "SUCCEEDED")
			for _, status := range c.receiptsOfFirst {
				is(t, "OK", a.receipt(first, status))
			}
			a.fail()
			require.Equal(t, "FAILED RUN_FAILED "+c.certainty, a.stopped(), c)
		}
	})
}
