package gate_test

import (
	"testing"
	"time"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestACredentialInUseEndsAtOnceWithItsWorkersTokenButForItsReceipts(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(t *testing.T, w *World, id string){
		"revoked": func(t *testing.T, w *World, id string) { Must(w.RevokeToken(t.Context(), id))(t) },
		"expired": func(_ *testing.T, w *World, _ string) { w.Advance(time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			EachWorld(t, office, func(t *testing.T, w *World) {
				grant := client.TokenCreateInput{Name: "clerk", Role: client.TokenRoleWorker, ExpiresAt: w.Now().Add(time.Second)}
				made := Must(w.CreateToken(t.Context(), grant))(t)
				worker := owner(t, w).holding(made.Secret)
				held := worker.post("/agent/runs", `{"factory":"office","policy":"open","task":"Settle up"}`)
				a := agent{worker.holding(held.Credential), held.Run.ID, worker}.through(replicas(w)[1])
				claimed, issued := a.dispatch(`pay {"amount":1}`), a.propose(`pay {"amount":2}`).Permit

				end(t, w, made.Token.ID)

				is(t, "UNAUTHENTICATED", a.propose(`pay {"amount":3}`))
				is(t, "UNAUTHENTICATED", a.claim(issued, `pay {"amount":2}`))
				is(t, "UNAUTHENTICATED", a.receipt(issued, "SUCCEEDED"))
				is(t, "OK", a.receipt(claimed, "SUCCEEDED"))
			})
		})
	}
}
