package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const pauseShop = `{"query": "mutation { factoryPause(input: {factory: \"shop\"}) { factory { paused } } }"}`

// browser is the headers of a page of origin that has the cookie which a sign-in set.
func browser(t *testing.T, signedIn answer, origin string) http.Header {
	t.Helper()
	signedIn.require(t, http.StatusNoContent, "")
	cookie := Must(http.ParseSetCookie(signedIn.header.Get("Set-Cookie")))(t)
	header := http.Header{"Cookie": {cookie.Name + "=" + cookie.Value}}
	if origin != "" {
		header.Set("Origin", origin)
	}
	return header
}

func following(link client.SignInLink) call {
	_, secret, _ := strings.Cut(link.URL, "#link=")
	return call{route: "POST /session", header: http.Header{"Authorization": {"Link " + secret}}}
}

func TestATokenIsTradedForACookieThatWritesOnlyFromTheDashboard(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		token := secretOf(t, w, client.TokenRoleOperator)
		signedIn := call{route: "POST /session", token: token}.to(t, w.Server)
		cookie := Must(http.ParseSetCookie(signedIn.header.Get("Set-Cookie")))(t)
		require.True(t, cookie.HttpOnly)
		require.Equal(t, http.SameSiteStrictMode, cookie.SameSite)
		require.NotContains(t, cookie.Value, token)
		call{route: "POST /graphql", body: whoAmI, token: cookie.Value}.to(t, w.Server).require(t, 401, "UNAUTHENTICATED", "a cookie is no token")

		noOrigin := browser(t, signedIn, "")
		call{route: "POST /graphql", body: whoAmI, header: noOrigin}.to(t, w.Server).require(t, 200, "")
		require.Equal(t, "FORBIDDEN", call{route: "POST /graphql", body: pauseShop, header: noOrigin}.to(t, w.Server).code)
		call{route: "POST /api/v1/owner/runs/x/retry", header: noOrigin}.to(t, w.Server).require(t, 403, "FORBIDDEN")
		call{route: "DELETE /session", header: noOrigin}.to(t, w.Server).require(t, 403, "FORBIDDEN")
		call{route: "POST /graphql", body: pauseShop, header: browser(t, signedIn, "https://elsewhere.example")}.to(t, w.Server).require(t, 403, "FORBIDDEN")

		dashboard := browser(t, signedIn, w.Server.URL)
		call{route: "POST /graphql", body: pauseShop, header: dashboard}.to(t, w.Server).require(t, 200, "")
		call{route: "POST /session", header: dashboard}.to(t, w.Server).require(t, 403, "FORBIDDEN", "a session cannot renew itself")
		call{route: "POST /session/links", header: dashboard}.to(t, w.Server).require(t, 403, "FORBIDDEN")
	})
}

func TestASessionEndsWithItsTokenItsTermOrASignOut(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for name, end := range map[string]func(tokenID string, header http.Header){
			"revoked": func(tokenID string, _ http.Header) { Must(w.RevokeToken(t.Context(), tokenID))(t) },
			"expired": func(string, http.Header) { w.Advance(15 * 24 * time.Hour) },
			"signed out": func(_ string, header http.Header) {
				call{route: "DELETE /session", header: header}.to(t, w.Server).require(t, http.StatusNoContent, "")
			},
		} {
			made := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: name, Role: client.TokenRoleViewer}))(t)
			header := browser(t, call{route: "POST /session", token: made.Secret}.to(t, w.Server), w.Server.URL)
			call{route: "POST /graphql", body: whoAmI, header: header}.to(t, w.Server).require(t, 200, "", name)
			end(made.Token.ID, header)
			call{route: "POST /graphql", body: whoAmI, header: header}.to(t, w.Server).require(t, 401, "UNAUTHENTICATED", name)
		}
	})
}

func TestASignInLinkWorksOnceAndNotForLong(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		link := Must(w.SignInLink(t.Context()))(t)
		require.True(t, strings.HasPrefix(link.URL, w.Server.URL+"/#link="), link.URL)
		require.Equal(t, map[string]int{"": 1, "UNAUTHENTICATED": 7}, Race(8, func(int) string { return following(link).to(t, w.Server).code }))

		late := Must(w.SignInLink(t.Context()))(t)
		w.Advance(31 * time.Minute)
		following(late).to(t, w.Server).require(t, 401, "UNAUTHENTICATED")
	})
}

func TestEveryScreenIsServedUnderAStrictContentPolicy(t *testing.T) {
	t.Parallel()
	server := Start(t, SQLite)
	for _, path := range []string{"/", "/inbox/inbox_1", "/factories", "/factories/shop/runs/run_1", "/tokens", "/explorer"} {
		page := call{route: "GET " + path}.to(t, server)
		page.require(t, http.StatusOK, "", path)
		require.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
		require.NotContains(t, page.header.Get("Content-Security-Policy"), "unsafe")
	}
	require.Equal(t, http.StatusNotFound, call{route: "GET /assets/"}.to(t, server).status)
}
