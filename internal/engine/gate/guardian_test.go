package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const warden = "model: stand-in/big"

// guardedOffice is office with a guardian that has these settings, and two policies that name it.
func guardedOffice(settings string) string {
	return strings.Replace(office, "agents:", "agents:\n  warden: {"+settings+"}", 1) +
		"  guarded: {guardian: warden, actions: *actions, rules: *rules}\n" +
		"  advised: {guardian: warden, enforce: false, actions: *actions, rules: *rules}\n"
}

// eachGuardedWorld also has a provider named slow, which is the same one with no time to answer.
func eachGuardedWorld(t *testing.T, test func(t *testing.T, w *World, m *llmtest.Server)) {
	t.Helper()
	EachModelWorld(t, guardedOffice(warden), test, func(d *Deployment) {
		providers := d.Config.Settings.Models.Providers
		slow := providers["stand-in"]
		slow.Timeout = time.Millisecond
		providers["slow"] = slow
	})
}

func judges(judgment string) llmtest.Answer {
	return llmtest.Output(fmt.Sprintf(`{"judgment":%q,"reason":"So it seems."}`, judgment))
}

// awaiting makes a request, and returns once the model has been asked. Calling release lets the model answer.
func awaiting(m *llmtest.Server, answer llmtest.Answer, request func() reply) (release func() reply) {
	barrier, replied := llmtest.NewBarrier(), make(chan reply, 1)
	m.Reply(answer.Held(barrier))
	go func() { replied <- request() }()
	<-barrier.Arrived()
	return func() reply { barrier.Release(); return <-replied }
}

func TestAGuardianCanOnlyNarrowWhatTheRulesAllow(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		a := start(t, w, "guarded")
		a.do("read", "SUCCEEDED")
		is(t, "POLICY_DENIED", start(t, w, "guarded").begin("burn"))
		require.Empty(t, m.Calls())

		m.Reply(judges("allow"), judges("ALLOW"), judges("ASK"), judges("TERMINATE"))
		a.do(`note {"text":"Hello"}`, "SUCCEEDED")
		require.Contains(t, m.Calls()[0].Messages[0].Text, `{"text":"Hello"}`)
		require.JSONEq(t, `{"attempts":{"nodes":[{"guardian":null},{"guardian":{"agent":"warden","judgment":"ALLOW","reason":"So it seems."}}]}}`,
			a.read(`attempts { nodes { guardian { agent judgment reason } } }`))
		for _, c := range []struct{ action, heldBy string }{{"erase", "POLICY"}, {"note", "GUARDIAN"}} {
			require.EqualValues(t, c.heldBy, a.begin(c.action).StopContext.Source)
			a = a.approved()
			a.do(c.action, "SUCCEEDED")
		}
		require.Len(t, m.Calls(), 3, "it is not asked about what a person has approved")
		a.begin("note")
		require.Equal(t, "TERMINATED GUARDIAN_TERMINATED NOT_DISPATCHED", a.stopped())

		m.Reply(judges("TERMINATE"), llmtest.Status(http.StatusTooManyRequests, "{}"))
		a = start(t, w, "advised")
		a.do("note", "SUCCEEDED")
		require.Contains(t, a.read(`attempts { nodes { classification { waived } } }`), "The guardian says TERMINATE")
		is(t, "PROVIDER_UNAVAILABLE", a.begin("note"))

		a = start(t, w, "guarded")
		w.Apply(strings.Replace(guardedOffice(warden), "guarded: {", "guarded: {enforce: false, ", 1))
		m.Reply(judges("TERMINATE"))
		is(t, "GUARDIAN_TERMINATED", a.begin("note"))
	})
}

func TestAGuardianThatRefusesOrFailsLeavesNoJudgmentAndNoPermit(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		m.Always(func(llmtest.Call) llmtest.Answer { return llmtest.Silence() })
		for _, c := range []struct {
			warden, stop string
			answers      []llmtest.Answer
		}{
			{warden, "GUARDIAN_REFUSED", []llmtest.Answer{llmtest.Refusal("No.")}},
			{warden, "PROVIDER_UNAVAILABLE", []llmtest.Answer{llmtest.Status(http.StatusTooManyRequests, "{}")}},
			{warden, "INVALID_OUTPUT", []llmtest.Answer{judges("PERHAPS"), llmtest.Output(`{"judgment":"ALLOW"}`)}},
			{warden + ", enabled: false", "PROVIDER_MISCONFIGURED", nil},
			{"model: slow/big", "PROVIDER_UNAVAILABLE", nil},
		} {
			w.Apply(guardedOffice(c.warden))
			m.Reply(c.answers...)
			a := start(t, w, "guarded")
			a.begin("note")
			require.Equal(t, "PAUSED "+c.stop+" NOT_DISPATCHED", a.stopped())
			require.JSONEq(t, `{"attempts":{"nodes":[{"guardian":{"judgment":null},"permit":null}]}}`, a.read(`attempts { nodes { guardian { judgment } permit { id } } }`))
			require.NotContains(t, a.events(), "guardian.judgment")
		}
	})
}

func TestAJudgmentThatComesAfterItsRunHasChangedIsDiscardedOnTheRecord(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		asking := func(a agent) (answer func() reply) {
			return awaiting(m, judges("ALLOW"), func() reply { return a.begin("note") })
		}
		for _, c := range []struct {
			result string
			change func(a agent)
		}{
			{"RUN_NOT_ACTIVE", func(a agent) { a.person("revoke", "") }},
			{"RUN_NOT_ACTIVE", func(a agent) { a.complete() }},
			{"RUN_NOT_ACTIVE", func(a agent) { a.attempt(question) }},
			{"REJECTED", func(a agent) { a.attempt(`{"observation":{"text":"Another page"},"proposal":{"action":"read"}}`) }},
			{"REJECTED", func(agent) { w.Apply(strings.Replace(guardedOffice(warden), "> 1000", "> 999", 1)) }},
			{"UNAUTHENTICATED", func(a agent) { a.attached() }},
			{"UNAUTHENTICATED", func(a agent) { a.propose("fly"); a.person("retry", "") }},
		} {
			a := start(t, w, "guarded")
			answer := asking(a)
			c.change(a)
			before := a.shown().Status
			is(t, c.result, answer())
			require.Equal(t, before, a.shown().Status)
			require.Equal(t, new(int64(100)), a.shown().Usage.InputTokens)
			require.Contains(t, a.events(), "attempt.discarded", c.result)
			require.JSONEq(t, `{"attempts":{"nodes":[{"classification":{"verdict":"REJECTED"},"guardian":{"judgment":null},"permit":null}]}}`,
				a.read(`attempts(first: 1) { nodes { classification { verdict } guardian { judgment } permit { id } } }`))
		}

		leaver := MakeToken(t, w.Client, "leaver", client.TokenRoleWorker)
		left := owner(t, w).holding(leaver.Secret).start("guarded")
		answer := asking(left)
		Must(w.RevokeToken(t.Context(), leaver.ID))(t)
		is(t, "UNAUTHENTICATED", answer())
		require.Empty(t, Must(w.Run(t.Context(), left.runID))(t).UnresolvedDispatches, "a revoked worker claims nothing")

		if replicas := w.Replicas(); replicas[0] != replicas[1] {
			a := start(t, w, "guarded").keyed("k")
			first, resent := asking(a), asking(a.through(replicas[1]))
			require.Equal(t, resent(), first(), "an attempt that is resent to another replica is one attempt")
			require.Len(t, a.shown().UnresolvedDispatches, 1)
		}

		a := start(t, w, "guarded")
		first, second := asking(a), asking(a)
		is(t, "PERMITTED", second())
		is(t, "UNRESOLVED_DISPATCH", first())
	})
}

func TestAnAttemptThatIsResentWhileItsGuardianThinksAsksItOnce(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		a := start(t, w, "guarded")
		send := func() reply { return a.keyed("k").begin("note") }
		first, resent := awaiting(m, judges("ALLOW"), send), make(chan reply, 1)
		go func() { resent <- send() }()

		is(t, "PERMITTED", a.keyed("other").begin("read"))
		is(t, "PERMITTED", start(t, w, "guarded").keyed("k").begin("read"))
		answer := first()
		is(t, "PERMITTED", answer)
		require.Equal(t, answer, <-resent)
		require.Len(t, m.Calls(), 1)
	})
}
