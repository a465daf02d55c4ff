package access_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `{format: 1, name: shop, workflows: {docs: {intakes: [write], stations: {write: {queue: writer, next: done}}}}}`

func viewerOf(factories ...string) client.TokenCreateInput {
	return client.TokenCreateInput{Name: "partner", Role: client.TokenRoleViewer, Factories: factories}
}

func TestMeSaysWhoIsCalling(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		var data json.RawMessage
		require.NoError(t, w.Token(client.TokenRoleIntake, "shop").Do(t.Context(), `{ me { name role factories abilities } }`, nil, &data))
		require.JSONEq(t, `{"me": {"name": "intake", "role": "INTAKE", "factories": ["shop"], "abilities": ["IDENTIFY", "READ", "ORDER"]}}`, string(data))
	})
}

func TestATokenEndsWhenItExpiresOrIsRevoked(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, brief := t.Context(), viewerOf()
		brief.ExpiresAt = w.Now().Add(time.Minute)
		expiring := w.WithToken(Must(w.CreateToken(ctx, brief))(t).Secret)
		w.Advance(time.Minute - time.Microsecond)
		require.Empty(t, Code(expiring.Me(ctx)))
		w.Advance(time.Microsecond)
		require.Equal(t, "UNAUTHENTICATED", Code(expiring.Me(ctx)))

		made := Must(w.CreateToken(ctx, viewerOf()))(t)
		require.Equal(t, map[string]int{"": 1, "CONFLICT": 7}, Race(8, func(int) string { return Code(w.RevokeToken(ctx, made.Token.ID)) }))
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(made.Secret).Me(ctx)))
	})
}

func TestASubscriptionEndsWithItsToken(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(t *testing.T, w *World, id string){
		"revoked": func(t *testing.T, w *World, id string) { Must(w.RevokeToken(t.Context(), id))(t) },
		"expired": func(_ *testing.T, w *World, _ string) { w.Advance(time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, shop, func(t *testing.T, w *World) {
				grant, replica := viewerOf(), w.Replicas()[1]
				if name == "expired" {
					grant.ExpiresAt = w.Now().Add(100 * time.Millisecond)
				}
				made, after := Must(w.CreateToken(t.Context(), grant))(t), Must(w.FeedCursor(t.Context()))(t)
				w.Place("a docs/write")

				var ended error
				for _, ended = range replica.WithToken(made.Secret).Watch(t.Context(), client.WatchOptions{After: after}) {
					if ended == nil {
						end(t, w, made.Token.ID)
					}
				}
				require.Equal(t, client.CodeUnauthenticated, client.CodeOf(ended), ended)
			})
		})
	}
}

func TestALimitedOwnerNeitherMakesNorSeesWiderTokens(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, limited := t.Context(), w.Token(client.TokenRoleOwner, "shop", "depot")
		for _, wider := range []client.TokenCreateInput{viewerOf(), viewerOf("other"), viewerOf("shop", "other")} {
			require.Equal(t, "FORBIDDEN", Code(limited.CreateToken(ctx, wider)))
			id := Must(w.CreateToken(ctx, wider))(t).Token.ID
			require.Equal(t, "NOT_FOUND", Code(limited.RevokeToken(ctx, id)))
			require.False(t, sees(t, limited, id))
			require.True(t, sees(t, w.Client, id))
		}
		narrower := Must(limited.CreateToken(ctx, viewerOf("shop")))(t).Token.ID
		require.True(t, sees(t, limited, narrower))
		require.Len(t, Must(client.Collect(limited.Tokens(ctx)))(t), 2, "itself and the one that it made")
		require.False(t, sees(t, w.Token(client.TokenRoleOperator), narrower))
		Must(limited.RevokeToken(ctx, narrower))(t)
	})
}

func TestATokenExpiresNoLaterThanItsMaker(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, end := t.Context(), w.Now().Add(time.Hour)
		ownerUntil := func(expiry time.Time) client.TokenCreateInput {
			return client.TokenCreateInput{Name: "deputy", Role: client.TokenRoleOwner, ExpiresAt: expiry}
		}
		maker := w.WithToken(Must(w.CreateToken(ctx, ownerUntil(end)))(t).Secret)
		_, err := maker.CreateToken(ctx, ownerUntil(end.Add(time.Microsecond)))
		require.Equal(t, client.CodeForbidden, client.CodeOf(err))
		require.ErrorContains(t, err, end.Format(time.RFC3339))

		sooner := end.Add(-time.Minute)
		require.Equal(t, &sooner, Must(maker.CreateToken(ctx, ownerUntil(sooner)))(t).Token.ExpiresAt)
		child := w.WithToken(Must(maker.CreateToken(ctx, ownerUntil(time.Time{})))(t).Secret)
		grandchild := Must(child.CreateToken(ctx, viewerOf()))(t)
		require.Equal(t, &end, grandchild.Token.ExpiresAt)
		w.Advance(time.Hour)
		require.Equal(t, "UNAUTHENTICATED", Code(child.Me(ctx)))
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(grandchild.Secret).Me(ctx)))
	})
}

func sees(t *testing.T, as *client.Client, id string) bool {
	t.Helper()
	var data struct{ Node *struct{ ID string } }
	require.NoError(t, as.Do(t.Context(), fmt.Sprintf(`{ node(id: %q) { id } }`, id), nil, &data))
	return data.Node != nil
}

func TestNoTableHoldsASecret(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		made := Must(w.CreateToken(t.Context(), viewerOf()))(t)
		lease := Must(w.ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "writer", IdempotencyKey: "once"}))(t)

		stored := w.Dump()
		require.Contains(t, stored, made.Token.ID)
		for _, secret := range []string{w.Server.OwnerToken, made.Secret, lease.Credential} {
			require.NotContains(t, stored, secret[len(secret)-20:])
		}
	})
}
