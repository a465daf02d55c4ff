package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestHealthAndKeysAreOpen(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for _, route := range []string{"GET /healthz", "GET /readyz", "GET /.well-known/jwks.json"} {
			call{route: route}.to(t, w.Server).require(t, http.StatusOK, "", route)
		}
		keys := call{route: "GET /.well-known/jwks.json"}.to(t, w.Server).body
		require.Contains(t, keys, `"Ed25519"`)
		require.NotContains(t, keys, `"d":`)
		call{route: "GET /nowhere"}.to(t, w.Server).require(t, http.StatusNotFound, "NOT_FOUND")
	})
}

func TestOnlyTheServersOwnAndAllowedOriginsMayCall(t *testing.T) {
	t.Parallel()
	const allowed, public = "https://ops.example.com", "https://andon.example.com"
	w := NewWorld(t, SQLite, shop, func(d *Deployment) {
		d.Config.Settings.AllowedOrigins, d.Config.Settings.PublicURL = []string{allowed}, public+"/andon"
	})
	from := func(origin string) (query, preflight, upgrade answer) {
		token := w.Server.OwnerToken
		return call{route: "POST /graphql", token: token, body: whoAmI, header: http.Header{"Origin": {origin}}}.to(t, w.Server),
			call{route: "OPTIONS /graphql", header: http.Header{
				"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type,idempotency-key"},
			}}.to(t, w.Server),
			call{route: "GET /graphql", token: token, header: http.Header{
				"Origin": {origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"},
				"Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}, "Sec-Websocket-Protocol": {"graphql-transport-ws"},
			}}.to(t, w.Server)
	}

	for origin, shared := range map[string]string{allowed: allowed, public: "", w.Server.URL: ""} {
		query, preflight, upgrade := from(origin)
		query.require(t, http.StatusOK, "", origin)
		upgrade.require(t, http.StatusSwitchingProtocols, "", origin)
		require.Equal(t, shared, query.header.Get("Access-Control-Allow-Origin"))
		require.Equal(t, shared, preflight.header.Get("Access-Control-Allow-Origin"))
	}
	for _, origin := range []string{"https://other.example.com", allowed + ".example.org", allowed + ":8443", "http://ops.example.com", "null", ""} {
		query, preflight, upgrade := from(origin)
		for _, got := range []answer{query, preflight, upgrade} {
			got.require(t, http.StatusForbidden, "FORBIDDEN", origin)
			require.Empty(t, got.header.Get("Access-Control-Allow-Origin"))
		}
	}
	for pattern, route := range everyRoute(t, w.Server) {
		c := route.call(pattern, "x", w.Server.OwnerToken)
		c.header.Set("Origin", "null")
		c.to(t, w.Server).require(t, http.StatusForbidden, "FORBIDDEN", pattern)
	}
	refused := call{route: "POST /graphql", header: http.Header{"Origin": {allowed}}}.to(t, w.Server)
	require.Equal(t, allowed, refused.header.Get("Access-Control-Allow-Origin"), "an allowed page can read why it was refused")
}

func TestABadRESTBodyIsAProblemThatNamesItsCause(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	start := call{route: "POST /api/v1/agent/runs", token: w.Server.OwnerToken}
	for body, cause := range map[string]string{
		`{"factory": `:               "not valid JSON",
		`{} {}`:                      "not valid JSON",
		`{"task": "a", "task": "b"}`: "duplicate",
		"{\"task\": \"\xff\"}":       "UTF-8",
		`[]`:                         "must be a JSON object",
		`{"Factory": "shop"}`:        `no field \"Factory\"`,
		`{"task": 1}`:                `\"task\" has the wrong type`,
		``:                           "needs a factory",
	} {
		start.body = body
		got := start.to(t, w.Server)
		got.require(t, http.StatusBadRequest, "INVALID_INPUT", body)
		require.Equal(t, "application/problem+json", got.header.Get("Content-Type"))
		require.Contains(t, got.body, cause)
	}
}

func TestFailedSignInsAreThrottledAndValidTokensAreNot(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings.Limits.FailedSignInsPerMinute = 2 })
	w.Place("a docs/write")
	held := w.Claim("writer")
	Must(w.AttachRun(t.Context(), client.RunAttachInput{RunID: held.ID}))(t)
	signIn := func(token string) answer {
		return call{route: "POST /graphql", token: token, body: whoAmI}.to(t, w.Server)
	}

	for range 5 {
		signIn(held.Credential).require(t, http.StatusUnauthorized, "UNAUTHENTICATED", "a replaced credential is no failed sign-in")
	}
	signIn("wrong").require(t, http.StatusUnauthorized, "UNAUTHENTICATED")
	call{route: "GET /api/v1/owner/runs/x", token: "wrong"}.to(t, w.Server).require(t, http.StatusUnauthorized, "UNAUTHENTICATED")
	signIn("wrong").require(t, http.StatusTooManyRequests, "RATE_LIMITED")
	for range 50 {
		signIn(w.Server.OwnerToken).require(t, http.StatusOK, "")
	}
}

func TestEachTokenHasItsOwnConfiguredRate(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings.Limits.RequestsPerMinute = 3 })
	viewer := w.Token(client.TokenRoleViewer)
	require.Equal(t, map[string]int{"": 3, "RATE_LIMITED": 2}, Race(5, func(int) string { return Code(viewer.Me(t.Context())) }))
	require.Empty(t, Code(w.Me(t.Context())))
}
