package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

// asking is office with more questions. Its grants are for erase, whose reason may vary.
var asking = strings.Replace(office, `      - {allow: action == "read"`, `      - {ask: 'action in ["pay", "bill"]'}
      - {ask: 'action == "erase" && arguments.?reason == optional.of("spite")', reason: That is no reason.}
      - {deny: 'action == "erase" && arguments.?reason == optional.of("fraud")'}
      - {allow: action == "read"`, 1)

func erase(reason any) string { return fmt.Sprintf(`erase {"path":"tmp","reason":"%v"}`, reason) }

// heldFor has the action held for approval.
func (a agent) heldFor(action string) agent {
	a.t.Helper()
	is(a.t, "APPROVAL_REQUIRED", a.begin(action))
	return a
}

// granted makes a grant from the held proposal, and attaches.
func (a agent) granted(input client.GrantCreateInput) (agent, client.NewGrant) {
	a.t.Helper()
	input.RunID = a.runID
	made := a.w.Grant(input)
	return a.attached(), made
}

// grantAll makes a grant for the whole factory, in a run of its own.
func grantAll(t *testing.T, w *World, policy, action string, maxUses int) client.Grant {
	t.Helper()
	_, made := start(t, w, policy).heldFor(action).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory, MaxUses: maxUses})
	return made.Grant
}

func offerOf(a agent, scope client.GrantScope) (client.GrantOffer, error) {
	return a.w.OfferGrant(a.t.Context(), client.GrantOfferInput{RunID: a.runID, Scope: scope})
}

// grantStates lists every grant as "STATUS USES".
func grantStates(t *testing.T, w *World, filter client.GrantFilter) (states []string) {
	t.Helper()
	for _, g := range Must(client.Collect(w.Grants(t.Context(), filter)))(t) {
		states = append(states, fmt.Sprint(g.Status, " ", g.Uses))
	}
	return states
}

func requireSound(t *testing.T, w *World) {
	t.Helper()
	Must(w.FeedCursor(t.Context()))(t)
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
}

func TestAGrantApprovesTheHeldCallAndIsNamedOnThePermitsOfLikeOnes(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		a, made := start(t, w, "open").heldFor(erase("old")).granted(client.GrantCreateInput{Scope: client.GrantScopeRun})
		require.Equal(t, `erase with path "tmp" and any reason. Nothing else may differ.`, made.Grant.Description)
		require.Equal(t, []string{"It cannot be undone."}, made.Grant.Reasons)
		a.do(erase("old"), "SUCCEEDED")
		a.do(erase("stale"), "SUCCEEDED")
		a.do("note", "SUCCEEDED")
		require.JSONEq(t, fmt.Sprintf(`{"attempts":{"nodes":[{"permit":null},{"permit":{"approvedBy":%q,"grantId":null}},
			{"permit":{"approvedBy":null,"grantId":%q}},{"permit":{"approvedBy":null,"grantId":null}}]}}`, made.Grant.GrantedBy, made.Grant.ID),
			a.read(`attempts { nodes { permit { approvedBy grantId } } }`))

		a = a.heldFor(`erase {"path":"home","reason":"old"}`).approved()
		a.heldFor(erase("spite"))
		require.Equal(t, []string{"ACTIVE 1"}, grantStates(t, w, client.GrantFilter{Standing: true}))
		requireSound(t, w)
	})
}

func TestAGrantKeepsToItsScopeItsPolicyAndItsTime(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		order := w.Place("a w/pay", "b w/pay", "c w/pay")
		w.Place("d w/pay")
		a, b, c, outsider := take(t, w, "clerk"), take(t, w, "clerk"), take(t, w, "clerk"), take(t, w, "clerk")

		a, _ = a.heldFor(erase(1)).granted(client.GrantCreateInput{Scope: client.GrantScopeRun})
		a.do(erase(2), "SUCCEEDED")
		b.heldFor(erase(3)).granted(client.GrantCreateInput{Scope: client.GrantScopeOrder})
		c.do(erase(4), "SUCCEEDED")
		live := start(t, w, "open")
		outsider.heldFor(erase(5)).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory, ExpiresAt: w.Now().Add(time.Hour)})
		live.do(erase(6), "SUCCEEDED")
		alone := start(t, w, "patient").heldFor(erase(7))
		require.Equal(t, "INVALID_INPUT", Code(offerOf(alone, client.GrantScopeOrder)))

		Must(w.CancelWorkOrder(t.Context(), order))(t)
		w.Apply(strings.Replace(asking, "> 1000", "> 2000", 1))
		require.Equal(t, []string{"ENDED 1", "ENDED 1", "OUTDATED 1"}, grantStates(t, w, client.GrantFilter{}))
		require.Equal(t, []string{"OUTDATED 1"}, grantStates(t, w, client.GrantFilter{Standing: true}))
		start(t, w, "open").heldFor(erase(8))

		w.Apply(asking)
		w.Advance(time.Hour - time.Second)
		live.do(erase(9), "SUCCEEDED")
		w.Advance(time.Second)
		live.heldFor(erase(10))
		require.Empty(t, grantStates(t, w, client.GrantFilter{Standing: true}))
	})
}

func TestAGrantDoesNotAnswerARuleOfThePolicyThatARunStartedUnder(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		earlier := start(t, w, "open")
		w.Apply(strings.Replace(asking, `"spite"`, `"malice"`, 1))
		grantAll(t, w, "open", erase(1), 0)
		start(t, w, "open").do(erase("spite"), "SUCCEEDED")
		earlier.do(erase(2), "SUCCEEDED")
		earlier.heldFor(erase("spite"))
	})
}

func TestAGrantNeverOverridesADenialExactModeOrAOnceKey(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		grantAll(t, w, "open", erase(1), 0)
		is(t, "POLICY_DENIED", start(t, w, "open").begin(erase("fraud")))

		exact := start(t, w, "exact").heldFor(`pay {"amount":1}`)
		_, err := offerOf(exact, client.GrantScopeRun)
		require.ErrorContains(t, err, "the policy has each transaction approved")
		require.JSONEq(t, `{"grantable":false}`, exact.read("grantable"))

		// A run keeps the mode that it started under, though the policy has since let a grant be made.
		exact = start(t, w, "exact")
		w.Apply(strings.Replace(asking, "mode: exact", "mode: grants", 1))
		grantAll(t, w, "exact", `pay {"amount":2}`, 0)
		start(t, w, "exact").do(`pay {"amount":2}`, "SUCCEEDED")
		_, err = offerOf(exact.heldFor(`pay {"amount":2}`), client.GrantScopeRun)
		require.ErrorContains(t, err, "the policy has each transaction approved")

		grantAll(t, w, "open", `bill {"invoice":7,"note":"a"}`, 0)
		start(t, w, "open").do(`bill {"invoice":7,"note":"b"}`, "SUCCEEDED")
		is(t, "REJECTED", start(t, w, "open").begin(`bill {"invoice":7,"note":"c"}`))
		require.Equal(t, []string{"ACTIVE 0", "ACTIVE 1", "ACTIVE 1"}, grantStates(t, w, client.GrantFilter{}))
	})
}

func TestAGrantNeverOverridesTheHoldOnARepeat(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		grantAll(t, w, "open", erase(1), 0)
		w.Place("a w/pay")
		first := take(t, w, "clerk")
		begun := first.dispatch(erase(2))
		is(t, "UNRESOLVED_DISPATCH", first.begin(erase(2)))
		first.receipt(begun, "SUCCEEDED")
		first.fail()

		second := take(t, w, "clerk").heldFor(erase(2))
		require.Contains(t, second.shown().StopContext.Message, "has already been done")
		_, err := offerOf(second, client.GrantScopeRun)
		require.ErrorContains(t, err, "it would repeat what has been done")
		require.Equal(t, []string{"ACTIVE 1"}, grantStates(t, w, client.GrantFilter{}))
	})
}

func TestTheGuardianIsStillAskedAboutAGrantedCallAndItsVerdictStands(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(judges("ASK"), judges("ALLOW"), judges("ALLOW"), judges("ASK"), judges("TERMINATE"))
		doubted := start(t, w, "guarded").heldFor(erase(1))
		_, err := offerOf(doubted, client.GrantScopeRun)
		require.ErrorContains(t, err, "the guardian asks about it")
		id := grantAll(t, w, "guarded", erase(2), 0).ID
		require.Equal(t, "PAUSED APPROVAL_REQUIRED NOT_DISPATCHED", doubted.stopped())

		start(t, w, "guarded").do(erase(3), "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", start(t, w, "guarded").begin(erase(4)))
		is(t, "GUARDIAN_TERMINATED", start(t, w, "guarded").begin(erase(5)))
		require.Len(t, m.Calls(), 5)

		late := start(t, w, "guarded")
		release := awaiting(m, judges("ALLOW"), func() reply { return late.begin(erase(6)) })
		Must(w.RevokeGrant(t.Context(), id))(t)
		is(t, "APPROVAL_REQUIRED", release())
		require.Equal(t, []string{"REVOKED 1"}, grantStates(t, w, client.GrantFilter{}))
		requireSound(t, w)
	})
}

func TestAnOfferCountsTheRecordAndItsGrantSettlesWhatWaitsWithinItsUses(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		start(t, w, "open").heldFor(erase("past")).approved().do(erase("past"), "SUCCEEDED")
		var like []agent
		for i := range 3 {
			like = append(like, start(t, w, "open").heldFor(erase(i)))
		}
		unlike := []agent{start(t, w, "open").heldFor(erase("spite")), start(t, w, "open").heldFor(`erase {"path":"home"}`), start(t, w, "patient").heldFor(erase(0))}
		a := start(t, w, "open").heldFor(erase("now"))
		require.JSONEq(t, `{"grantable":true}`, a.read("grantable"))

		counts := func(scope client.GrantScope) string {
			offer := Must(offerOf(a, scope))(t)
			return fmt.Sprintf("%d of %d, %d waiting, complete: %t", offer.Matched, offer.Asked, offer.Waiting, offer.Complete)
		}
		require.Equal(t, "1 of 1, 0 waiting, complete: true", counts(client.GrantScopeRun))
		require.Equal(t, "5 of 7, 3 waiting, complete: true", counts(client.GrantScopeFactory))
		require.Empty(t, grantStates(t, w, client.GrantFilter{}))

		_, made := a.granted(client.GrantCreateInput{Scope: client.GrantScopeFactory, MaxUses: 2})
		require.Len(t, made.Settled, 2)
		for i, settled := range made.Settled {
			require.Equal(t, like[i].runID, settled.ID)
			like[i].attached().do(erase(i), "SUCCEEDED")
		}
		for _, waits := range append(unlike, like[2]) {
			require.Equal(t, "PAUSED APPROVAL_REQUIRED NOT_DISPATCHED", waits.stopped())
		}
		require.Len(t, w.Waiting(), 4)
		require.Equal(t, []string{"USED_UP 2"}, grantStates(t, w, client.GrantFilter{}))
		requireSound(t, w)
	})
}

func TestAGrantIsOnlyEverTheOneThatAPersonWasShown(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		ctx, a := t.Context(), start(t, w, "open").heldFor(erase(1))
		shown := client.GrantCreateInput{RunID: a.runID, Scope: client.GrantScopeRun, Code: Must(offerOf(a, client.GrantScopeRun))(t).Code}
		for _, token := range []string{a.token, a.worker.token, as(t, w, client.TokenRoleViewer).token, as(t, w, client.TokenRoleIntake).token} {
			require.Equal(t, "FORBIDDEN", Code(w.WithToken(token).CreateGrant(ctx, shown)))
		}
		for _, c := range []struct {
			refusal string
			change  func(*client.GrantCreateInput)
		}{
			{"CONFLICT", func(in *client.GrantCreateInput) { in.Scope = client.GrantScopeFactory }},
			{"CONFLICT", func(in *client.GrantCreateInput) { in.Narrow = true }},
			{"CONFLICT", func(in *client.GrantCreateInput) { in.Code = "" }},
			{"INVALID_INPUT", func(in *client.GrantCreateInput) { in.MaxUses = -1 }},
			{"INVALID_INPUT", func(in *client.GrantCreateInput) { in.MaxUses = 1_000_001 }},
			{"INVALID_INPUT", func(in *client.GrantCreateInput) { in.ExpiresAt = w.Now() }},
			{"INVALID_INPUT", func(in *client.GrantCreateInput) { in.ExpiresAt = w.Now().AddDate(0, 0, 91) }},
		} {
			input := shown
			c.change(&input)
			require.Equal(t, c.refusal, Code(w.CreateGrant(ctx, input)), "%+v", input)
		}
		require.Equal(t, "PAUSED APPROVAL_REQUIRED NOT_DISPATCHED", a.stopped())

		is(t, "OK", a.person("decline", `{"message":"No."}`))
		require.Equal(t, "RECOVERY_NOT_ALLOWED", Code(w.CreateGrant(ctx, shown)))
		a.attached().heldFor(erase(1))
		require.Equal(t, "CONFLICT", Code(w.CreateGrant(ctx, shown)))
		require.Empty(t, grantStates(t, w, client.GrantFilter{}))
	})
}

func TestAGrantHoldsNoSecretAndCoversOnlyTheOneThatItWasMadeFor(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		const password = "c0rrect-h0rse-battery-9"
		with := func(password string) string { return fmt.Sprintf(`erase {"password":%q}`, password) }
		a := start(t, w, "open").heldFor(with(password))
		var masked struct{ Password string }
		require.NoError(t, json.Unmarshal(a.shown().HeldProposal.Arguments, &masked))
		_, made := a.granted(client.GrantCreateInput{Scope: client.GrantScopeFactory})
		require.Equal(t, "erase with the very same arguments.", made.Grant.Description)

		start(t, w, "open").do(with(password), "SUCCEEDED")
		start(t, w, "open").heldFor(with("an0ther-h0rse-battery-7"))
		start(t, w, "open").heldFor(with(masked.Password))
		require.NotContains(t, w.Dump(), password)
	})
}
