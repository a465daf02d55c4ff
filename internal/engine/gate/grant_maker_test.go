package gate_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/grant"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

// aboutToGrant returns a new operator, and what would confirm a grant for the factory.
func aboutToGrant(t *testing.T, w *World) (Holder, client.GrantCreateInput) {
	t.Helper()
	a := start(t, w, "open").heldFor(erase(1))
	input := client.GrantCreateInput{RunID: a.runID, Scope: client.GrantScopeFactory, Code: Must(offerOf(a, client.GrantScopeFactory))(t).Code}
	return MakeToken(t, w.Client, "leaver", client.TokenRoleOperator), input
}

func TestRevokingATokenRevokesItsGrants(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		leaver, input := aboutToGrant(t, w)
		Must(leaver.CreateGrant(t.Context(), input))(t)
		grantAll(t, w, "patient", erase(1), 0)

		Must(w.RevokeToken(t.Context(), leaver.ID))(t)
		start(t, w, "open").heldFor(erase(2))
		require.Equal(t, []string{"REVOKED 0", "ACTIVE 0"}, grantStates(t, w, client.GrantFilter{}))
	})
}

func TestReplacingTheOwnerTokenRevokesItsGrants(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		grantAll(t, w, "open", erase(1), 0)
		a, config := start(t, w, "open"), w.Deployment.Config
		config.OwnerToken = rand.Text() + rand.Text()
		require.NoError(t, Must(server.Open(t.Context(), config))(t).Close())
		a.heldFor(erase(2))
	})
}

func TestNoGrantOutlivesARevocationOfItsMakersTokenThatItRaces(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		for round := range 12 {
			leaver, input := aboutToGrant(t, w)
			results := Race(2, func(i int) string {
				if i == 0 {
					return "grant " + Code(leaver.CreateGrant(t.Context(), input))
				}
				return "revoke " + Code(replicas[round%2].RevokeToken(t.Context(), leaver.ID))
			})
			require.Equal(t, 1, results["revoke "], results)
			require.Equal(t, 1, results["grant "]+results["grant UNAUTHENTICATED"], results)
			require.Empty(t, grantStates(t, w, client.GrantFilter{Standing: true}))
		}
		requireSound(t, w)
	})
}

func TestATokenThatIsRevokedAfterItWasAcceptedMakesNoGrant(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		leaver, input := aboutToGrant(t, w)
		accepted := access.With(t.Context(), access.Caller{TokenID: leaver.ID, Name: "leaver", Role: domain.RoleOperator})
		Must(w.RevokeToken(t.Context(), leaver.ID))(t)

		_, err := w.Server.Engine().Gate.Grant(accepted, gate.GrantRequest{OfferRequest: gate.OfferRequest{RunID: input.RunID, Scope: grant.Factory}, Code: input.Code})
		require.ErrorContains(t, err, "the token was revoked")
		require.Empty(t, grantStates(t, w, client.GrantFilter{}))
		require.Len(t, w.Waiting(), 1, "nor is the held call approved")
	})
}

func TestAPermitCannotBeClaimedOnceItsGrantHasExpiredOrLostItsMaker(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		leaver, input := aboutToGrant(t, w)
		input.MaxUses = 1
		Must(leaver.CreateGrant(t.Context(), input))(t)
		a := start(t, w, "open")
		last := a.propose(erase(2)).Permit
		require.Equal(t, []string{"USED_UP 1"}, grantStates(t, w, client.GrantFilter{}))
		Must(w.RevokeToken(t.Context(), leaver.ID))(t)
		require.Contains(t, a.claim(last, erase(2)).Detail, "grant that gave it has been revoked")

		start(t, w, "open").heldFor(erase(3)).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory, ExpiresAt: w.Now().Add(time.Second)})
		last = a.propose(erase(4)).Permit
		w.Advance(time.Second)
		require.Contains(t, a.claim(last, erase(4)).Detail, "grant that gave it has expired")
		requireSound(t, w)
	})
}
