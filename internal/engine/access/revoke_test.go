package access_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

func makeOwner(t *testing.T, maker *client.Client, name string, factories ...string) Holder {
	t.Helper()
	return MakeToken(t, maker, name, client.TokenRoleOwner, factories...)
}

func names(tokens []client.Token) (all []string) {
	for _, token := range tokens {
		all = append(all, token.Name)
	}
	return all
}

// unrevoked names the tokens that have not been revoked, oldest first.
func unrevoked(t *testing.T, as *client.Client) (all []string) {
	t.Helper()
	for _, token := range Must(client.Collect(as.Tokens(t.Context())))(t) {
		if token.RevokedAt == nil {
			all = append(all, token.Name)
		}
	}
	return all
}

// lineage is what the API says of a token before it is revoked.
func lineage(t *testing.T, as *client.Client, id string) string {
	t.Helper()
	var data struct{ Node json.RawMessage }
	require.NoError(t, as.Do(t.Context(), fmt.Sprintf(`{ node(id: %q) { ... on Token { maker { name } descendants { name } } } }`, id), nil, &data))
	return string(data.Node)
}

var (
	byDefault = client.RevokeOptions{}
	keeping   = client.RevokeOptions{KeepDescendants: true}
)

func TestRevokingATokenRevokesThoseThatItMadeAndTheirs(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada := t.Context(), makeOwner(t, w.Client, "ada")
		bob := makeOwner(t, ada.Client, "bob")
		box := MakeToken(t, bob.Client, "box", client.TokenRoleWorker)
		makeOwner(t, w.Client, "unrelated")
		Must(ada.CreateToken(ctx, client.TokenCreateInput{Name: "expired", Role: client.TokenRoleViewer, ExpiresAt: w.Now().Add(time.Second)}))(t)
		w.Advance(time.Second)
		require.JSONEq(t, `{"maker": {"name": "owner"}, "descendants": [{"name": "bob"}, {"name": "box"}]}`, lineage(t, w.Client, ada.ID))

		done := Must(w.RevokeTokenWith(ctx, ada.ID, byDefault))(t)
		require.Equal(t, []string{"bob", "box"}, names(done.Revoked))
		require.Equal(t, bob.ID, done.Revoked[1].MakerID)
		require.Empty(t, done.Kept)
		require.Equal(t, []string{"owner", "unrelated", "expired"}, unrevoked(t, w.Client))
		require.Equal(t, "UNAUTHENTICATED", Code(box.Me(ctx)))
		require.Equal(t, "CONFLICT", Code(w.RevokeToken(ctx, ada.ID)))
		require.Empty(t, Must(invariant.Check(ctx, w.Server.Engine().Store.Read))(t).Violations)
	})
}

func TestADescendantsSessionsLinksStreamsAndRunsEndWithIt(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, tokens, ada := t.Context(), w.Server.Engine().Tokens, makeOwner(t, w.Client, "ada")
		bob, after := makeOwner(t, ada.Client, "bob"), Must(w.FeedCursor(ctx))(t)
		w.Place("a docs/write")
		lease := Must(bob.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
		asBob := access.With(ctx, Must(tokens.Authenticate(ctx, bob.Secret))(t))
		session, link := Must(tokens.StartSession(asBob))(t), Must(tokens.NewLink(asBob))(t)

		var ended error
		for _, ended = range bob.Watch(ctx, client.WatchOptions{After: after}) {
			require.Contains(t, []string{"", "CONFLICT"}, Code(w.RevokeToken(ctx, ada.ID)))
		}
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(ended), ended)
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(lease.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: lease.Run.ID})))
		require.Contains(t, Code(tokens.AuthenticateSession(ctx, session.Secret, false)), "revoked")
		require.Contains(t, Code(tokens.FollowLink(ctx, link.Secret)), "revoked")
	})
}

func TestKeptDescendantsWorkUntilTheirMakerOrItsMakerIsRevokedAgain(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada := t.Context(), makeOwner(t, w.Client, "ada")
		for _, through := range []string{"its maker", "its maker's maker"} {
			bob := makeOwner(t, ada.Client, "bob")
			box := MakeToken(t, bob.Client, "box", client.TokenRoleWorker)
			done := Must(w.RevokeTokenWith(ctx, bob.ID, keeping))(t)
			require.Empty(t, done.Revoked)
			require.Equal(t, []string{"box"}, names(done.Kept))
			require.Empty(t, Code(box.Me(ctx)))
			require.Equal(t, "CONFLICT", Code(w.RevokeTokenWith(ctx, bob.ID, keeping)))

			id := map[string]string{"its maker": bob.ID, "its maker's maker": ada.ID}[through]
			require.Equal(t, []string{"box"}, names(Must(w.RevokeTokenWith(ctx, id, byDefault))(t).Revoked), through)
			require.Equal(t, "UNAUTHENTICATED", Code(box.Me(ctx)), through)
		}
	})
}

func TestAnOwnerWhoRevokesItsOwnMakerStaysIn(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, first := t.Context(), Must(client.Collect(w.Tokens(t.Context())))(t)[0]
		require.Equal(t, "system", first.MakerID)
		successor := makeOwner(t, w.Client, "successor")
		MakeToken(t, w.Client, "old box", client.TokenRoleWorker)
		box := MakeToken(t, successor.Client, "new box", client.TokenRoleWorker)
		require.JSONEq(t, `{"maker": null, "descendants": [{"name": "old box"}]}`, lineage(t, successor.Client, first.ID))

		done := Must(successor.RevokeTokenWith(ctx, first.ID, byDefault))(t)
		require.Equal(t, []string{"old box"}, names(done.Revoked))
		require.Equal(t, []string{"successor", "new box"}, names(done.Kept))
		require.Equal(t, []string{"successor", "new box"}, unrevoked(t, successor.Client))

		Must(successor.RevokeToken(ctx, successor.ID))(t)
		require.Equal(t, "UNAUTHENTICATED", Code(box.Me(ctx)), "revoking oneself spares nothing")
	})
}

func TestALimitedOwnerRevokesDescendantsButSeesNoWiderMaker(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada, bob := makeOwner(t, w.Client, "ada", "shop", "depot"), makeOwner(t, w.Client, "bob", "shop")
		MakeToken(t, bob.Client, "box", client.TokenRoleWorker, "shop")
		require.JSONEq(t, `{"maker": null, "descendants": [{"name": "box"}]}`, lineage(t, ada.Client, bob.ID))
		Must(ada.RevokeToken(t.Context(), bob.ID))(t)
		require.Equal(t, []string{"owner", "ada"}, unrevoked(t, w.Client))
	})
}

func TestNoTokenThatIsMadeDuringItsMakersRevocationSurvives(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for range 10 {
			ada := makeOwner(t, w.Client, "ada")
			makers := []Holder{ada, makeOwner(t, ada.Client, "bob")}
			require.Equal(t, map[string]int{"": 1, "UNAUTHENTICATED": 6}, Race(7, func(i int) (code string) {
				if i == 0 {
					return Code(w.RevokeToken(t.Context(), ada.ID))
				}
				for code == "" {
					code = Code(makers[i%2].CreateToken(t.Context(), viewerOf()))
				}
				return code
			}))
			require.Equal(t, []string{"owner"}, unrevoked(t, w.Client))
		}
	}, func(d *Deployment) { d.Config.Settings.Limits.FailedSignInsPerMinute = 100 }) // Each of the 60 refusals may be one.
}

func TestARequestThatWasLetInBeforeARevocationChangesNoToken(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, tokens := t.Context(), w.Server.Engine().Tokens
		ada, bob := makeOwner(t, w.Client, "ada"), makeOwner(t, w.Client, "bob")
		asAda := access.With(ctx, Must(tokens.Authenticate(ctx, ada.Secret))(t))
		Must(bob.RevokeToken(ctx, ada.ID))(t)

		_, _, err := tokens.Create(asAda, access.TokenRequest{Name: "late", Role: "VIEWER"})
		require.ErrorContains(t, err, "the token was revoked")
		require.Contains(t, Code(tokens.Revoke(asAda, bob.ID, false)), "the token was revoked")
		require.Equal(t, []string{"owner", "bob"}, unrevoked(t, w.Client))
	})
}
