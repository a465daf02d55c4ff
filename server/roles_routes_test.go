package server_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

const (
	// open routes need no token.
	open holders = "open"
	// cookie routes take no token.
	cookie holders = "cookie"
)

// route says who may call a route, and gives a request that is well-formed.
type route struct {
	holders     holders
	query, body string
}

const (
	wire       = `"action": "wire", "arguments": {}`
	anyDigest  = `"actionDigest": "sha256:0000000000000000000000000000000000000000000000000000000000000000"`
	anyMessage = `{"message": "Go on."}`
	startOpen  = `{"factory": "shop", "policy": "open", "task": "Look"}`
)

var routes = map[string]route{
	"GET /healthz": {holders: open}, "GET /readyz": {holders: open}, "GET /.well-known/jwks.json": {holders: open},
	"GET /api/v1/openapi.json": {holders: open}, "GET /assets/": {holders: open}, "GET /{$}": {holders: open},
	"GET /inbox/": {holders: open}, "GET /factories": {holders: open}, "GET /factories/": {holders: open},
	"GET /tokens": {holders: open}, "GET /people": {holders: open}, "GET /explorer": {holders: open}, "/": {holders: open},

	"/graphql":            {holders: "all", body: whoAmI},
	"/mcp":                {holders: "workers+credential", body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`},
	"GET /metrics":        {holders: "readers"},
	"POST /session":       {holders: "readers"},
	"POST /session/links": {holders: "readers"},
	"DELETE /session":     {holders: cookie},

	"GET /session/provider": {holders: open}, "GET /session/oidc": {holders: open}, "GET /session/oidc/callback": {holders: open},
	"POST /session/login": {holders: cookie}, "POST /session/logout": {holders: "all"},

	"POST /api/v1/agent/runs":                 {holders: "workers", body: startOpen},
	"POST /api/v1/agent/runs/{id}/attach":     {holders: "workers"},
	"POST /api/v1/agent/runs/{id}/wait":       {holders: "workers+credential"},
	"POST /api/v1/agent/policy-checks":        {holders: "workers", body: `{"factory": "shop", "policy": "open"}`},
	"POST /api/v1/agent/policy-drafts":        {holders: "workers", body: `{"factory": "new", "policy": "tools"}`},
	"POST /api/v1/agent/attempts":             {holders: "credential"},
	"POST /api/v1/agent/attempts/receipt":     {holders: "credential", body: `{"status": "FAILED"}`},
	"POST /api/v1/agent/steps":                {holders: "credential"},
	"POST /api/v1/agent/runs/{id}/log":        {holders: "credential", body: `{"text": ""}`},
	"POST /api/v1/agent/runs/{id}/fail":       {holders: "credential", body: `{"code": "RUNTIME_ERROR"}`},
	"POST /api/v1/agent/runs/{id}/complete":   {holders: "credential"},
	"POST /api/v1/agent/permits/{id}/claim":   {holders: "credential", body: "{" + wire + "}"},
	"POST /api/v1/agent/permits/{id}/receipt": {holders: "credential", body: `{"status": "FAILED"}`},

	"GET /api/v1/service/permits":               {holders: "service"},
	"POST /api/v1/service/permits/{id}/receipt": {holders: "service", body: `{"status": "FAILED", ` + anyDigest + `}`},

	"GET /api/v1/owner/runs/{id}":            {holders: "persons"},
	"POST /api/v1/owner/runs/{id}/retry":     {holders: "persons"},
	"POST /api/v1/owner/runs/{id}/clarify":   {holders: "persons", body: anyMessage},
	"POST /api/v1/owner/runs/{id}/decline":   {holders: "persons", body: anyMessage},
	"POST /api/v1/owner/runs/{id}/approve":   {holders: "persons", body: "{" + anyDigest + "}"},
	"POST /api/v1/owner/runs/{id}/reconcile": {holders: "persons", body: `{"permitId": "x", "happened": true, "note": "Seen."}`},
	"POST /api/v1/owner/runs/{id}/revoke":    {holders: "persons"},
	"GET /api/v1/owner/runs/{id}/evidence":   {holders: "readers"},
	"GET /api/v1/owner/orders/{id}/evidence": {holders: "readers"},
	"GET /api/v1/owner/evidence":             {holders: "readers", query: "?since=2000-01-01T00:00:00Z&disclose=true"},
}

// tools does the same for what /mcp offers.
var tools = map[string]holders{
	"start": "workers", "attach": "workers",
	"catalog": "credential", "propose": "credential", "claim": "credential", "receipt": "credential",
	"ask": "credential", "wait": "credential", "complete": "credential", "fail": "credential",
}

// everyRoute returns the routes by pattern, having checked that they are just those of the server.
func everyRoute(t *testing.T, server *Server) map[string]route {
	t.Helper()
	require.ElementsMatch(t, server.Patterns(), slices.Collect(maps.Keys(routes)), "say in routes who may call each route")
	return routes
}

// call makes a POST of a pattern that takes any method.
func (r route) call(pattern, id, token string) call {
	if strings.HasPrefix(pattern, "/") {
		pattern = "POST " + pattern
	}
	return call{
		route: strings.NewReplacer("{id}", id, "{$}", "").Replace(pattern) + r.query, token: token, body: r.body,
		header: http.Header{"Accept": {"application/json, text/event-stream"}},
	}
}

func TestEachRoleMayCallJustItsOwnRoutes(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	secrets := everyRole(t, w, "shop")
	for pattern, route := range everyRoute(t, w.Server) {
		unsigned := route.call(pattern, "x", "").to(t, w.Server)
		if route.holders == open {
			require.Contains(t, []int{http.StatusOK, http.StatusNotFound}, unsigned.status, pattern)
			continue
		}
		unsigned.require(t, http.StatusUnauthorized, "UNAUTHENTICATED", pattern)
		require.Equal(t, "Bearer", unsigned.header.Get("WWW-Authenticate"))
		for role, secret := range secrets {
			if got := route.call(pattern, "x", secret).to(t, w.Server); route.holders == cookie {
				got.require(t, http.StatusUnauthorized, "UNAUTHENTICATED", pattern)
			} else {
				route.holders.require(t, role, pattern, got)
			}
		}
	}
}

func TestEachRoleMayUseJustItsOwnTools(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	require.ElementsMatch(t, connectMCP(t, newestRevision, w.Server.OwnerToken, w.Server).tools(), slices.Collect(maps.Keys(tools)),
		"say in tools who may use each tool")
	for role, secret := range everyRole(t, w, "shop") {
		if !routes["/mcp"].holders.include(role) {
			continue
		}
		agent := connectMCP(t, newestRevision, secret, w.Server)
		for _, tool := range slices.Sorted(maps.Keys(tools)) {
			reply := agent.use(tool, `{}`)
			tools[tool].require(t, role, tool, answer{code: reply.Get("code").Str, body: reply.Raw})
		}
	}
}
