package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const counting = `
format: 1
name: office
policies:
  open:
    abandonAfter: 30d
    actions: &actions {read: {effect: read}, pay: {effect: transaction}, tip: {effect: write}}
    rules: &rules
      - ask: action == "pay" && double(arguments.amount) > 150.0 || action == "tip"
      - allow: "true"
    totals: &totals
      paid: {sum: 'action == "read" ? 0 : arguments.amount', max: 500, per: 24h}
  chatty: {askIn: conversation, actions: *actions, rules: *rules, totals: *totals}
  watched: {enforce: false, actions: *actions, rules: *rules, totals: *totals}
  each:
    actions: *actions
    rules: *rules
    totals:
      customer: {sum: 'action == "pay" ? arguments.amount : 0', by: arguments.to, max: 0.3, per: 1h}
      calls: {sum: 1, max: 6, per: 1h}
  cards:
    actions:
      pay: {arguments: {properties: {card: {writeOnly: true}}}}
      book: {arguments: {properties: {card: {writeOnly: true}}}, once: 'arguments.card.replace(" ", "")'}
    rules: [{allow: "true"}]
    totals:
      card: {sum: arguments.amount, by: 'arguments.card.replace(" ", "")', max: 10, per: 1h}
      payee: {sum: arguments.amount, by: arguments.to, max: 99, per: 1h}
`

func pay(amount any) string { return fmt.Sprintf(`pay {"amount":%v}`, amount) }

// used lists "POLICY/TOTAL KEY USED" for all that is not zero.
func used(t *testing.T, w *World, key string) (lines []string) {
	t.Helper()
	for _, total := range Must(w.Totals(t.Context(), w.Factory, key))(t) {
		for _, use := range total.Uses {
			if use.Used != "0" {
				lines = append(lines, strings.Join(strings.Fields(total.Policy+"/"+total.Name+" "+use.Key+" "+use.Used), " "))
			}
		}
	}
	return lines
}

func TestSmallPaymentsAskOnceTheyWouldPassTheTotal(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		for range 10 {
			start(t, w, "open").do(pay(49), "SUCCEEDED")
		}
		a := start(t, w, "open")
		held := a.begin(pay(49))
		is(t, "APPROVAL_REQUIRED", held)
		require.Equal(t, "pay needs approval. It would exceed the total paid: 490 of 500 is used in the last 1d, and this adds 49.", held.StopContext.Message)
		start(t, w, "open").do(pay(10), "SUCCEEDED")

		a = a.approved()
		a.do(pay(49), "SUCCEEDED")
		require.Equal(t, []string{"open/paid 549"}, used(t, w, ""))
		a.dispatch("read")
		is(t, "APPROVAL_REQUIRED", a.begin(pay(0.01)))
		requireSound(t, w)
	})
}

func TestOfSixtyFourRacingRunsExactlyThoseThatFitGetPermits(t *testing.T) {
	for name, ask := range map[string]func(agent, string) reply{"with a claim": agent.begin, "without": agent.propose} {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, counting, func(t *testing.T, w *World) {
				agents := racers(t, w, w.Replicas(), 64)
				require.Equal(t, map[string]int{"PERMITTED": 10, "APPROVAL_REQUIRED": 54}, Race(len(agents), func(i int) string { return ask(agents[i], pay(49)).result() }))
				require.Equal(t, []string{"open/paid 490"}, used(t, w, ""))
				requireSound(t, w)
			})
		})
	}
}

func TestATotalsWindowRolls(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		for _, amount := range []int{100, 150, 130, 120} {
			a.do(pay(amount), "SUCCEEDED")
			w.Advance(5 * time.Hour)
		}
		w.Advance(4*time.Hour - time.Microsecond)
		is(t, "APPROVAL_REQUIRED", start(t, w, "open").begin(pay(1)))
		w.Advance(time.Microsecond)
		a.do(pay(99), "SUCCEEDED")
		require.Equal(t, []string{"open/paid 499"}, used(t, w, ""))

		w.Apply(strings.Replace(counting, "per: 24h", "per: 2d", 1))
		require.Equal(t, []string{"open/paid 599"}, used(t, w, ""), "a longer window counts what a shorter had let go")
		requireSound(t, w)
	})
}

func TestAClaimCountsUntilItHasDefinitelyFailed(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		start(t, w, "open").do(pay(1), "FAILED")
		start(t, w, "open").dispatch(pay(2))
		a := start(t, w, "open")
		unknown := a.do(pay(4), "UNKNOWN")
		b := start(t, w, "open")
		late, never := b.propose(pay(8)).Permit, b.propose(pay(16)).Permit
		require.Equal(t, []string{"open/paid 30"}, used(t, w, ""))

		is(t, "OK", b.claim(late, pay(8)))
		w.Advance(time.Minute)
		is(t, "PERMIT_INVALID", b.claim(never, pay(16)))
		require.Equal(t, []string{"open/paid 14"}, used(t, w, ""))

		is(t, "OK", a.reconcile(unknown, false))
		require.Equal(t, []string{"open/paid 10"}, used(t, w, ""))
		a.receipt(unknown, "SUCCEEDED")
		require.Equal(t, []string{"open/paid 14"}, used(t, w, ""), "contradicting receipts count as having happened")
		requireSound(t, w)
	})
}

func TestEachValueOfAKeyHasAnExactSumOfItsOwn(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		a := start(t, w, "each")
		a.do(`pay {"amount":0.1,"to":7}`, "SUCCEEDED")
		a.do(`pay {"amount":"0.2","to":"7"}`, "SUCCEEDED")
		a.do(`pay {"amount":0.25,"to":"acme"}`, "SUCCEEDED")
		a.dispatch("read")
		require.Equal(t, []string{"each/customer 7 0.3", "each/customer acme 0.25", "each/calls 4"}, used(t, w, ""))
		require.Equal(t, []string{"each/customer acme 0.25", "each/calls 4"}, used(t, w, "acme"))
		require.Contains(t, a.begin(`pay {"amount":0.000000000000000001,"to":7}`).StopContext.Message, `the total customer for "7": 0.3 of 0.3`)
		requireSound(t, w)
	})
}

func TestAnAmountThatCannotBeCountedIsDenied(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		for action, why := range map[string]string{
			`pay {"amount":-5,"to":1}`:      "cannot be negative",
			`pay {"amount":"-0.01","to":1}`: "cannot be negative",
			`pay {"amount":-1e-30,"to":1}`:  "cannot be negative",
			`pay {"amount":"1e1","to":1}`:   "plain decimal",
			`pay {"amount":0.1}`:            "the key of the total customer",
		} {
			denied := start(t, w, "each").begin(action)
			is(t, "POLICY_DENIED", denied)
			require.Contains(t, denied.StopContext.Message, why, action)
		}
		require.Empty(t, used(t, w, ""))
	})
}

func TestAnApprovalCoversATotalOnlyIfItsRequestNamedIt(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		first, second := start(t, w, "open").heldFor(pay(300)), start(t, w, "open").heldFor(pay(300))
		first, second = first.approved(), second.approved()
		first.do(pay(300), "SUCCEEDED")
		require.Contains(t, second.begin(pay(300)).StopContext.Message, "300 of 500 is used")
		second.approved().do(pay(300), "SUCCEEDED")
		requireSound(t, w)
	})
}

func TestNeitherAGrantNorAPromptLetsATotalBePassed(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		const tip = `tip {"amount":200}`
		a, _ := start(t, w, "open").heldFor(tip).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory})
		a.do(tip, "SUCCEEDED")
		a.do(tip, "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", a.begin(tip))
		require.False(t, Must(w.Run(t.Context(), a.runID))(t).Grantable)
		_, err := w.OfferGrant(t.Context(), client.GrantOfferInput{RunID: a.runID, Scope: client.GrantScopeFactory})
		require.ErrorContains(t, err, "it would exceed the total paid")

		for _, want := range []string{"PERMITTED", "PERMITTED", "APPROVAL_REQUIRED"} {
			is(t, want, start(t, w, "chatty").attempt(`{"claim":true,"canPrompt":true,"proposal":`+actionJSON(tip)+`}`))
		}
		requireSound(t, w)
	})
}

func TestAnEditNarrowsALiveRunsTotalAndNeverWidensIt(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		narrowed, widened := start(t, w, "open"), start(t, w, "open")
		w.Apply(strings.Replace(counting, "max: 500", "max: 100", 1))
		narrowed.do(pay(100), "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", narrowed.begin(pay(1)))

		w.Apply(strings.Replace(counting, "max: 500", "max: 9000", 1))
		for range 3 {
			start(t, w, "open").do(pay(150), "SUCCEEDED")
		}
		is(t, "APPROVAL_REQUIRED", widened.begin(pay(1)))
		require.Equal(t, []string{"open/paid 550"}, used(t, w, ""), "two versions count a payment once")
		requireSound(t, w)
	})
}

func TestATotalThatIsNotEnforcedIsStillCounted(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		a := start(t, w, "watched")
		for range 4 {
			a.do(pay(150), "SUCCEEDED")
		}
		require.Contains(t, a.read("attempts(last: 1) { nodes { classification { waived } } }"), "It would exceed the total paid")
		require.Equal(t, []string{"watched/paid 600"}, used(t, w, ""))
		requireSound(t, w)
	})
}

func TestAKeyThatIsMadeFromASecretIsMasked(t *testing.T) {
	EachWorld(t, counting, func(t *testing.T, w *World) {
		for _, card := range []string{"4111 1111", "x y"} {
			key, arguments := strings.ReplaceAll(card, " ", ""), fmt.Sprintf(` {"amount":6,"card":%q,"to":"acme"}`, card)
			a := start(t, w, "cards")
			a.do("book"+arguments, "SUCCEEDED")
			require.Contains(t, a.begin("book"+arguments).Reason, `The key "[secret:`)
			require.Contains(t, a.begin("pay"+arguments).StopContext.Message, `the total card for "[secret:`)
			require.Contains(t, used(t, w, key), "cards/card "+key+" 6")
		}
		require.Equal(t, "cards/card ★ 6, cards/card ★ 6, cards/payee acme 12", anyMask.ReplaceAllString(strings.Join(used(t, w, ""), ", "), "★"))
	})
}

func TestPermitsCannotBeSavedUpPastATotalsWindow(t *testing.T) {
	EachWorld(t, strings.Replace(counting, "abandonAfter: 30d", "abandonAfter: 30d\n    permitLifetime: 7d", 1), func(t *testing.T, w *World) {
		a := start(t, w, "open")
		saved := a.propose(pay(150)).Permit
		w.Advance(24 * time.Hour)
		require.Empty(t, used(t, w, ""))
		is(t, "PERMIT_INVALID", a.claim(saved, pay(150)))
		requireSound(t, w)
	})
}
