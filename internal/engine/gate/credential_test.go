package gate_test

import (
	"testing"
	"time"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACredentialInUseEndsAtOnceWithItsWorkersTokenButForItsReceipts(t *testing.T) {
	t.Parallel()
	endings := map[string]func(t *testing.T, w *World, id string){
		"revoked": func(t *testing.T, w *World, id string) { Must(w.RevokeToken(t.Context(), id))(t) },
		"expired": func(_ *testing.T, w *World, _ string) { w.Advance(time.Second) },
	}
	EachCase(t, office, endings, func(t *testing.T, w *World, end func(*testing.T, *World, string)) {
		grant := client.TokenCreateInput{Name: "clerk", Role: client.TokenRoleWorker, ExpiresAt: w.Now().Add(time.Second)}
		made := Must(w.CreateToken(t.Context(), grant))(t)
		a := owner(t, w).holding(made.Secret).start("open").through(w.Replicas()[1])
		claimed, issued := a.dispatch(`pay {"amount":1}`), a.propose(`pay {"amount":2}`).Permit

		end(t, w, made.Token.ID)

		is(t, "UNAUTHENTICATED", a.propose(`pay {"amount":3}`))
		is(t, "UNAUTHENTICATED", a.claim(issued, `pay {"amount":2}`))
		is(t, "UNAUTHENTICATED", a.receipt(issued, "SUCCEEDED"))
		is(t, "OK", a.receipt(claimed, "SUCCEEDED"))
	})
}
