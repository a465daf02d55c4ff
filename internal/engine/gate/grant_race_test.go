package gate_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	entpermit "github.com/andon/andon/ent/permit"
	. "github.com/andon/andon/internal/test/servertest"
)

// racers starts runs that share no lock, on both replicas.
func racers(t *testing.T, w *World, replicas [2]*client.Client, count int) []agent {
	t.Helper()
	agents := make([]agent, count)
	for i := range agents {
		agents[i] = start(t, w, "open").through(replicas[i%2])
	}
	return agents
}

func permitsOf(t *testing.T, w *World, grantID string) int {
	t.Helper()
	return Must(w.Server.Engine().Store.Read.Permit.Query().Where(entpermit.GrantID(grantID)).Count(t.Context()))(t)
}

func TestRacingRunsGetNoMorePermitsThanTheirGrantsHaveUses(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		// The second answers one more rule, so both cover the racers' calls.
		first := grantAll(t, w, "open", erase("first"), 3)
		second := grantAll(t, w, "open", erase("spite"), 2)
		agents := racers(t, w, w.Replicas(), 16)

		require.Equal(t, map[string]int{"PERMITTED": 5, "APPROVAL_REQUIRED": 11}, Race(len(agents), func(i int) string { return agents[i].begin(erase(i)).result() }))
		require.Equal(t, []int{3, 2}, []int{permitsOf(t, w, first.ID), permitsOf(t, w, second.ID)})
		require.Equal(t, []string{"USED_UP 3", "USED_UP 2"}, grantStates(t, w, client.GrantFilter{}))
		requireSound(t, w)
	})
}

func TestOnceARevocationIsAnsweredNoFurtherPermitNamesTheGrant(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		for round := range 4 {
			id, agents := grantAll(t, w, "open", erase("first"), 0).ID, racers(t, w, replicas, 6)
			var (
				revoked        atomic.Bool
				inFlow, ending sync.WaitGroup
			)
			inFlow.Add(len(agents))
			for _, a := range agents {
				ending.Go(func() {
					flowing := sync.OnceFunc(inFlow.Done)
					defer flowing()
					for call := 0; ; call++ {
						late := revoked.Load()
						if result := a.begin(erase(call)).result(); result != "PERMITTED" {
							assert.Equal(t, "APPROVAL_REQUIRED", result)
							return
						}
						if !assert.False(t, late, "a call that was sent after the revocation got a permit") {
							return
						}
						flowing()
					}
				})
			}
			inFlow.Wait()
			answer, err := replicas[round%2].RevokeGrant(t.Context(), id)
			revoked.Store(true)
			ending.Wait()

			require.NoError(t, err)
			require.GreaterOrEqual(t, answer.Uses, len(agents))
			require.Equal(t, answer.Uses, permitsOf(t, w, id), "the revocation's answer counts every permit that there will ever be")
			for _, a := range agents {
				is(t, "OK", a.person("revoke", ""))
			}
		}
		requireSound(t, w)
	})
}

func TestARevokedGrantsPermitCannotBeClaimedAndARunThatItSettledIsHeldAgain(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		settled := start(t, w, "open").heldFor(erase(1))
		id, a := grantAll(t, w, "open", erase(2), 0).ID, start(t, w, "open")
		early, late := a.propose(erase(3)).Permit, a.propose(erase(4)).Permit
		is(t, "OK", a.claim(early, erase(3)))

		require.Equal(t, map[string]int{"": 1, "CONFLICT": 3}, Race(4, func(int) string { return Code(w.RevokeGrant(t.Context(), id)) }))
		is(t, "PERMIT_INVALID", a.claim(late, erase(4)))
		is(t, "OK", a.receipt(early, "SUCCEEDED"))
		settled.attached().heldFor(erase(1))
		requireSound(t, w)
	})
}

func TestOfPeopleWhoConfirmOneOfferAtOnceOneMakesTheGrant(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		a, replicas := start(t, w, "open").heldFor(erase(1)), w.Replicas()
		input := client.GrantCreateInput{RunID: a.runID, Scope: client.GrantScopeFactory, MaxUses: 1, Code: Must(offerOf(a, client.GrantScopeFactory))(t).Code}
		require.Equal(t, map[string]int{"": 1, "RECOVERY_NOT_ALLOWED": 5}, Race(6, func(i int) string { return Code(replicas[i%2].CreateGrant(t.Context(), input)) }))
		require.Equal(t, []string{"ACTIVE 0"}, grantStates(t, w, client.GrantFilter{}))
	})
}
