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

func TestAPermitIsInvalidOnceAnythingThatItIsBoundToHasChanged(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		const action = `bill {"invoice":"1"}`
		for _, c := range []struct {
			why    string
			change func(a agent, p permit) agent
		}{
			{"already been claimed", func(a agent, p permit) agent {
				is(t, "OK", a.claim(p, action))
				a.receipt(p, "FAILED")
				return a
			}},
			{"observed something else", func(a agent, _ permit) agent {
				a.attempt(`{"observation":{"text":"Another page"},"proposal":{"action":"read"}}`)
				return a
			}},
			{"stopped", func(a agent, _ permit) agent { a.attempt(question); return a }},
			{"stopped", func(a agent, _ permit) agent { a.person("revoke", ""); return a }},
			{"stopped", func(a agent, _ permit) agent { a.complete(); return a }},
			{"stopped", func(a agent, _ permit) agent {
				a.propose("fly")
				a.person("retry", "")
				return a.attached()
			}},
			{"expired", func(a agent, _ permit) agent { w.Advance(time.Minute); return a }},
			{"policy has changed", func(a agent, _ permit) agent {
				w.Apply(strings.Replace(office, "> 1000", "> 999", 1))
				return a
			}},
			{"used once", func(a agent, _ permit) agent { start(t, w, "open").dispatch(action); return a }},
		} {
			a := start(t, w, "open")
			p := a.attempt(`{"observation":{"text":"A page"},"proposal":` + actionJSON(action) + `}`).Permit
			require.Equal(t, w.Now().Add(time.Minute), p.ExpiresAt)
			refused := c.change(a, p).claim(p, action)
			require.Equal(t, "409 PERMIT_INVALID", refused.refusal(), c.why)
			require.Contains(t, refused.Detail, c.why)
			require.Contains(t, a.events(), "permit.refused")
		}

		a := start(t, w, "open")
		first, second := a.propose("note").Permit, a.propose("note").Permit
		is(t, "NOT_FOUND", start(t, w, "open").claim(first, "note"))
		is(t, "PERMIT_INVALID", a.claim(first, "read"))
		is(t, "PERMIT_INVALID", a.receipt(first, "SUCCEEDED"))
		is(t, "OK", a.claim(first, "note"))
		is(t, "UNRESOLVED_DISPATCH", a.claim(second, "note"))
	})
}

func TestAResentClaimGetsItsFirstAnswerOnlyWhileItCouldBeActedOn(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for _, end := range []func(agent, permit){
			func(a agent, p permit) { a.receipt(p, "SUCCEEDED") },
			func(a agent, p permit) { a.receipt(p, "FAILED") },
			func(a agent, _ permit) { a.attempt(question) },
			func(agent, permit) { w.Advance(time.Minute) },
		} {
			a := start(t, w, "open")
			p := a.propose("note").Permit
			first := a.keyed("k").claim(p, "note")
			is(t, "OK", first)
			require.Equal(t, first, a.keyed("k").claim(p, "note"))
			is(t, "PERMIT_INVALID", a.keyed("other").claim(p, "note"))
			is(t, "CONFLICT", a.keyed("k").claim(p, "read"))
			end(a, p)
			is(t, "PERMIT_INVALID", a.keyed("k").claim(p, "note"))

			a = start(t, w, "open")
			first = a.keyed("k").begin("note")
			require.Equal(t, first, a.keyed("k").begin("note"))
			end(a, first.Permit)
			is(t, "PERMIT_INVALID", a.keyed("k").begin("note"))
		}
	})
}

func TestAOnceKeyIsSharedByAFactorysRunsAndActionsUntilItDefinitelyFails(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a, other := start(t, w, "open"), start(t, w, "exact")
		a.propose(`bill {"invoice":"1"}`)
		first := a.dispatch(`bill {"invoice":"1"}`)
		is(t, "UNRESOLVED_DISPATCH", a.begin(`bill {"invoice":"1"}`))
		is(t, "REJECTED", a.begin(`bill {"invoice":"1","amount":2}`))
		rejected := other.begin(`wire {"invoice":"1"}`)
		is(t, "REJECTED", rejected)
		require.Contains(t, rejected.Reason, first.ID)
		require.Empty(t, w.Waiting(), "nobody is asked to approve it")

		a.receipt(first, "FAILED")
		a.do(`bill {"invoice":"1"}`, "SUCCEEDED")
		is(t, "REJECTED", a.begin(`bill {"invoice":"1"}`))

		is(t, "APPROVAL_REQUIRED", other.begin(`bill {"invoice":"2"}`))
		a.do(`bill {"invoice":"2"}`, "SUCCEEDED")
		is(t, "REJECTED", other.approved().begin(`bill {"invoice":"2"}`))
	})
}

func TestOfRacersOnTwoReplicasOneWins(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		race := func(racers int, call func(i int, replica *client.Client) reply) map[string]int {
			return Race(racers, func(i int) string { return call(i, replicas[i%2]).result() })
		}
		a := start(t, w, "open")
		p := a.propose("note").Permit
		require.Equal(t, map[string]int{"OK": 1, "PERMIT_INVALID": 63}, race(64, func(_ int, replica *client.Client) reply { return a.through(replica).claim(p, "note") }))
		require.Equal(t, map[string]int{"PERMITTED": 1, "UNRESOLVED_DISPATCH": 15},
			race(16, func(_ int, replica *client.Client) reply { return a.through(replica).begin(`pay {"amount":1}`) }))

		for round := range 5 {
			runs := []agent{start(t, w, "open").through(replicas[0]), start(t, w, "open").through(replicas[1])}
			atOnce, later := fmt.Sprintf(`bill {"invoice":"a%d"}`, round), fmt.Sprintf(`bill {"invoice":"b%d"}`, round)
			require.Equal(t, map[string]int{"PERMITTED": 1, "REJECTED": 1}, race(2, func(i int, _ *client.Client) reply { return runs[i].begin(atOnce) }))
			permits := []permit{runs[0].propose(later).Permit, runs[1].propose(later).Permit}
			require.Equal(t, map[string]int{"OK": 1, "PERMIT_INVALID": 1}, race(2, func(i int, _ *client.Client) reply { return runs[i].claim(permits[i], later) }))
		}

		a = start(t, w, "open")
		a.begin("erase")
		answers := [][2]string{{"approve", fmt.Sprintf(`{"actionDigest":%q}`, a.shown().HeldProposal.ActionDigest)}, {"decline", `{"message":"No."}`}}
		require.Equal(t, map[string]int{"OK": 1, "RECOVERY_NOT_ALLOWED": 15}, race(16, func(i int, replica *client.Client) reply {
			person, answer := owner(t, w), answers[i/2%2]
			person.replica = replica
			return person.post("/owner/runs/"+a.runID+"/"+answer[0], answer[1])
		}))
		held := a.worker.post("/agent/runs/"+a.runID+"/attach", "")
		require.Len(t, held.Messages, 1)
		require.Equal(t, held.Messages[0].Kind == "APPROVE", a.attached().begin("erase").Permit.Claimed)

		a = start(t, w, "open")
		p = a.do("note", "UNKNOWN")
		require.Equal(t, map[string]int{"OK": 1, "RECOVERY_NOT_ALLOWED": 7}, race(8, func(i int, _ *client.Client) reply { return a.reconcile(p, i%2 == 0) }))
	})
}
