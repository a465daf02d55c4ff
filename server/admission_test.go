package server_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

var (
	lookOnly  = client.Action{Name: "look", Arguments: []byte("{}")}
	lookAlone = client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"}
)

// overload fills a server's backlog with others' changes, which hold no lock, until relieve is called.
func overload(t *testing.T, server *Server) (relieve func()) {
	t.Helper()
	var ends []func()
	for i := 0; ; i++ {
		ctx := access.With(allowance.With(t.Context(), server.Allowance()), access.Caller{TokenID: fmt.Sprint(i)})
		ctx, admitted := server.Allowance().Admit(ctx)
		if !admitted {
			break
		}
		ends = append(ends, Must(allowance.Change(ctx))(t))
	}
	return func() {
		for _, end := range ends {
			end()
		}
	}
}

func TestAnOverloadedServerRefusesWhatStartsWorkAndNothingThatEndsIt(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w, ctx := NewWorld(t, backend, shop, statements.Keep), t.Context()
		order := w.Place("a docs/write", "b docs/write")
		held, failing := w.Claim("writer"), w.Claim("writer")
		started := Must(w.StartRun(ctx, lookAlone))(t)
		asRun := w.WithToken(started.Credential)
		permit := Must(asRun.Propose(ctx, lookOnly, client.ProposeOptions{Claim: true}))(t).Permit
		relieve := overload(t, w.Server)

		proposal := call{route: "POST /api/v1/agent/attempts", token: started.Credential, body: `{"proposal": {"action": "look", "arguments": {}}}`}
		statements.Take()
		proposal.to(t, w.Server).require(t, http.StatusTooManyRequests, "RATE_LIMITED")
		require.Empty(t, statements.Take())
		for _, start := range []call{
			proposal,
			{route: "POST /api/v1/agent/steps", token: started.Credential, body: `{}`},
			{route: "POST /api/v1/agent/runs", token: w.Server.OwnerToken, body: `{"factory": "shop", "policy": "open", "task": "Look"}`},
		} {
			refusal := start.to(t, w.Server)
			refusal.require(t, http.StatusTooManyRequests, "RATE_LIMITED", start.route)
			require.Equal(t, "1", refusal.header.Get("Retry-After"), start.route)
		}

		Must(asRun.SendReceipt(ctx, permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(t)
		Must(w.WithToken(held.Credential).Heartbeat(ctx, client.RunHeartbeatInput{RunID: held.ID}))(t)
		held.Complete("{}")
		failing.Fail("BROKEN")
		Must(w.PauseWorkOrder(ctx, order))(t)
		require.NoError(t, w.CheckHealth(ctx))

		relieve()
		proposal.to(t, w.Server).require(t, http.StatusOK, "")
	})
}

func TestOnlyRequestsThatWaitForTheDatabaseAreABacklog(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		guardian, thinking := llmtest.Start(t, llm.OpenAIChat), llmtest.NewBarrier()
		guardian.Reply(llmtest.Output(`{"judgment":"ALLOW","reason":"It is harmless."}`).Held(thinking))
		w := NewWorld(t, backend, guardedShop, WithModel(guardian.Provider()))
		asRun := w.WithToken(Must(w.StartRun(t.Context(), lookAlone))(t).Credential)
		var asking sync.WaitGroup
		asking.Go(func() {
			assert.Empty(t, Code(asRun.Propose(t.Context(), lookOnly, client.ProposeOptions{})))
		})
		<-thinking.Arrived()
		require.Zero(t, w.Server.Allowance().Backlog(), "a model is thinking")
		thinking.Release()
		asking.Wait()

		const few = 8
		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			if err := tx.Lock(ctx, store.Scope{Factory: "shop"}); err != nil {
				return err
			}
			for range few {
				asking.Go(func() {
					assert.Empty(t, Code(w.StartRun(t.Context(), lookAlone)), "a few clients wait, however slow the database is")
				})
			}
			require.Eventually(t, func() bool { return w.Server.Allowance().Backlog() == few }, patience, time.Millisecond)
			return nil
		}))
		asking.Wait()
		require.Zero(t, w.Server.Allowance().Backlog())
	})
}
