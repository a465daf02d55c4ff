package access_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

const day = 24 * time.Hour

func signIn(t *testing.T, w *World, nonce string, lifetime time.Duration) Holder {
	t.Helper()
	tokens, ctx := w.Server.Engine().Tokens, t.Context()
	identity := access.Identity{Issuer: "idp", Subject: "ada", Email: "ada@example.com", Nonce: nonce, Role: domain.RoleOwner, Lifetime: lifetime}
	pass := Must(tokens.SignIn(ctx, identity, fmt.Sprintf("%x", sha256.Sum256([]byte("verifier")))))(t)
	secret := Must(tokens.FinishLogin(ctx, pass.Secret, "verifier"))(t).Secret
	return Holder{Client: w.WithToken(secret), ID: Must(tokens.Authenticate(ctx, secret))(t).TokenID}
}

func TestEndedSignInsArePrunedUnlessSomethingDependsOnThem(t *testing.T) {
	const bank = `{format: 1, name: bank, policies: {pay: {actions: {wire: {}}, rules: [{ask: "true"}]}}}`
	Each(t, func(t *testing.T, backend Backend) {
		var searches atomic.Int64
		w := NewWorld(t, backend, bank, OnStatement(func(query string) {
			if strings.HasPrefix(query, "SELECT DISTINCT") && strings.Contains(query, "holder_id") {
				searches.Add(1)
			}
		}))
		ctx, engine := t.Context(), w.Server.Engine()
		start := client.RunStartInput{Factory: "bank", Policy: "pay", Task: "Pay"}
		expired, revoked := signIn(t, w, "a", time.Hour), signIn(t, w, "b", 14*day)
		maker, granter, holder := signIn(t, w, "c", time.Hour), signIn(t, w, "d", time.Hour), signIn(t, w, "e", time.Hour)
		Must(w.RevokeToken(ctx, revoked.ID))(t)
		made := MakeToken(t, maker.Client, "box", client.TokenRoleWorker)
		held := Must(holder.StartRun(ctx, start))(t)
		asking := Must(w.StartRun(ctx, start))(t)
		Must(w.WithToken(asking.Credential).Propose(ctx, client.Action{Name: "wire"}, client.ProposeOptions{}))(t)
		offer := Must(granter.OfferGrant(ctx, client.GrantOfferInput{RunID: asking.ID, Scope: client.GrantScopeFactory}))(t)
		Must(granter.CreateGrant(ctx, client.GrantCreateInput{RunID: asking.ID, Scope: client.GrantScopeFactory, Code: offer.Code}))(t)
		afterPruning := func() []string {
			require.NoError(t, engine.Tokens.PruneSignIns(ctx))
			return engine.Store.Read.Token.Query().Where(token.SignInNEQ("")).IDsX(ctx)
		}

		w.Advance(29 * day)
		require.Len(t, afterPruning(), 5)
		w.Advance(3 * day)
		live := signIn(t, w, "f", time.Hour)
		require.ElementsMatch(t, []string{maker.ID, granter.ID, holder.ID, live.ID}, afterPruning())
		require.NotZero(t, searches.Swap(0))
		afterPruning()
		require.Zero(t, searches.Load(), "one that is kept does not have all runs read again that day")

		require.Equal(t, 3, engine.Store.Read.Event.Query().Where(event.SubjectIn(expired.ID, revoked.ID)).CountX(ctx))
		requireSound(t, w)
		require.Equal(t, "UNAUTHENTICATED", who(t, expired.Client))
		require.Equal(t, "UNAUTHENTICATED", who(t, w.WithToken(held.Credential)))
		Must(w.RevokeToken(ctx, maker.ID))(t)
		require.Equal(t, "UNAUTHENTICATED", who(t, made.Client))

		require.NoError(t, engine.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.Token.Delete(ctx, token.ID(made.ID))
			return err
		}))
		require.Contains(t, fmt.Sprint(Must(invariant.Check(ctx, engine.Store.Read))(t).Violations), "was no sign-in")
	})
}

func TestAPersonHasAtMostAHundredLiveTokens(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada := t.Context(), signIn(t, w, "a", time.Hour)
		var last Holder
		for range 98 {
			last = MakeToken(t, ada.Client, "script", client.TokenRoleViewer)
		}
		require.Equal(t, map[string]int{"": 2, "LIMIT_EXCEEDED": 4}, Race(6, func(int) string { return Code(ada.CreateToken(ctx, viewerOf())) }))

		again := signIn(t, w, "b", time.Hour)
		Must(again.RevokeToken(ctx, last.ID))(t)
		require.Empty(t, Code(again.CreateToken(ctx, viewerOf())))
	})
}
