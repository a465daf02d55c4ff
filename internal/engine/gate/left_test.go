package gate_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// signedIn returns the context of a request that ends when its client leaves. A test cannot
// know when a server has noticed a closed connection, so these call the services.
func (c caller) signedIn() (request context.Context, leave context.CancelFunc) {
	c.t.Helper()
	return context.WithCancel(access.With(c.t.Context(), Must(c.w.Server.Engine().Tokens.Authenticate(c.t.Context(), c.token))(c.t)))
}

var (
	note        = gate.Action{Action: "note", Arguments: []byte(`{}`)}
	claimedNote = gate.Attempt{Proposal: &gate.Proposal{Action: note}, Claim: true}
)

func TestACallerThatLeavesBeforeTheCommitGetsNoClaimButItsReceiptStands(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var beforeCommit atomic.Pointer[context.CancelFunc]
		w := NewWorld(t, backend, office, WithEngine(func(config *engine.Config) {
			config.Store.Inject = func(at store.Point) error {
				if leave := beforeCommit.Load(); leave != nil && at == store.BeforeCommit {
					(*leave)()
				}
				return nil
			}
		}))
		leaving := func(c caller) context.Context {
			request, leave := c.signedIn()
			beforeCommit.Store(&leave)
			return request
		}
		services, a := w.Server.Engine(), start(t, w, "open")

		_, err := services.Gate.Submit(leaving(a.caller), claimedNote, "")
		require.ErrorIs(t, err, context.Canceled)
		require.JSONEq(t, `{"attempts":{"totalCount":0}}`, a.read(`attempts { totalCount }`))

		issued := a.propose("note").Permit
		_, err = services.Gate.Claim(leaving(a.caller), issued.ID, note, "")
		require.ErrorIs(t, err, context.Canceled)
		is(t, "OK", a.claim(issued, "note"))

		_, err = services.Gate.Receive(leaving(a.caller), issued.ID, gate.Receipt{Status: domain.ReceiptSucceeded})
		require.NoError(t, err)
		require.JSONEq(t, `{"unresolvedDispatches":[]}`, a.read(`unresolvedDispatches { id }`))

		w.Place("a w/pay")
		_, err = services.Work.Take(leaving(owner(t, w)), work.TakeRequest{Factory: "office", Queue: "clerk"})
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, 1, w.Claim("clerk").ClaimNumber)
	})
}

func TestAJudgmentOutlivesItsCallerAndTheResentRequestTakesTheClaim(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		a, thinking := start(t, w, "guarded"), llmtest.NewBarrier()
		m.Reply(judges("ALLOW").Held(thinking))
		request, leave := a.signedIn()
		go func() {
			<-thinking.Arrived()
			leave()
			thinking.Release()
		}()
		Must(w.Server.Engine().Gate.Submit(request, claimedNote, "k"))(t)
		const permits = `attempts { nodes { permit { claimed } } }`
		require.JSONEq(t, `{"attempts":{"nodes":[{"permit":{"claimed":false}}]}}`, a.read(permits))

		again, done := a.signedIn()
		defer done()
		require.Equal(t, domain.PermitClaimed, Must(w.Server.Engine().Gate.Submit(again, claimedNote, "k"))(t).Permit.Status)
		require.JSONEq(t, `{"attempts":{"nodes":[{"permit":{"claimed":true}}]}}`, a.read(permits))
		require.Len(t, m.Calls(), 1)
	})
}
