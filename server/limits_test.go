package server_test

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

const (
	mebibyte = 1 << 20
	// refusalBytes is the most that the test and the server may allocate, together, for a refusal.
	refusalBytes = 48 * mebibyte
)

// probe is written out before it is sent, so that writing it is not counted against the server.
type probe interface {
	to(t *testing.T, server *Server) answer
}

// limit is one way to run into one limit.
type limit struct {
	key   string
	value int
	// of makes a request of a size: one just within the limit, one just over it, and one far over.
	// Where the edge moves with the schema or the validator, over is 0.
	of                func(size int) probe
	within, over, far int
}

func limits() map[string]limit {
	const body = 2 * mebibyte
	return map[string]limit{
		"a body":                 {"bodyBytes", body, func(n int) probe { return padded("POST /graphql", whoAmI, n) }, body, body + 1, 32 * body},
		"a REST body":            {"bodyBytes", body, func(n int) probe { return padded("POST /api/v1/agent/runs", startOpen, n) }, body, body + 1, 32 * body},
		"an MCP message":         {"bodyBytes", body, func(n int) probe { return padded("POST /mcp", routes["/mcp"].body, n) }, body, body + 1, 32 * body},
		"a WebSocket message":    {"bodyBytes", body, socketMessage, body, body + 1, 32 * body},
		"a definition's aliases": {"bodyBytes", body, aliasedDefinition, body - 4096, body + 4096, 256 * body},
		"a variable's uses":      {"bodyBytes", body, reusedVariable, 16, 17, 1000},
		"nested variables":       {"jsonDepth", 64, nestedVariable, 64, 65, 500_000},
		"a nested literal":       {"jsonDepth", 64, nestedLiteral, 64, 65, 500_000},
		"a nested MCP message":   {"jsonDepth", 64, nestedMessage, 64, 65, 500_000},
		"nested fields":          {"queryDepth", 15, func(n int) probe { return graphQL(nestedFields(n), "") }, 15, 16, 1500},
		"fields in a fragment":   {"queryDepth", 15, func(n int) probe { return graphQL("{ ...f } fragment f on Query "+nestedFields(n), "") }, 15, 16, 1500},
		"a long query":           {"queryTokens", 50_000, longQuery, 50_000, 50_001, 400_000},
		"nested pages":           {"queryCost", 2_000_000, nestedPages, 403, 404, 500},
		"aliased pages":          {"queryCost", 2_000_000, aliasedPages, 100, 110, 1000},
		"doubling fragments":     {"queryCost", 2_000_000, doublingFragments, 19, 20, 60},
		"aliased introspection":  {"queryCost", 2_000_000, aliasedIntrospection, 1, 0, 500},
		"a repeated field":       {"queryCost", 2_000_000, func(n int) probe { return graphQL("{"+strings.Repeat("__typename ", n)+"}", "") }, 100, 0, 40_000},
		"a page":                 {"maxPageSize", 500, func(n int) probe { return graphQL(fmt.Sprintf(`{ cards(last: %d) { nodes { id } } }`, n), "") }, 500, 501, 1<<31 - 1},
		"an order's items":       {"orderItems", 1000, orderOf, 1000, 1001, 10_000},
		"subscriptions":          {"subscriptionsPerConnection", 100, func(n int) probe { return subscriptions(n) }, 100, 101, 1000},
		"failed sign-ins":        {"failedSignInsPerMinute", 30, func(n int) probe { return signIns(n) }, 30, 100, 1000},
	}
}

// It runs alone, since allocation is counted for the whole process.
//
//nolint:paralleltest // See above.
func TestEveryLimitHoldsIsNamedAndCanBeRaised(t *testing.T) {
	config := map[string]string{}
	for _, limit := range limits() {
		config[limit.key] = fmt.Sprintf("%s: %d", limit.key, 4*limit.value)
	}
	source := "limits: {" + strings.Join(slices.Collect(maps.Values(config)), ", ") + "}"
	usual := NewWorld(t, SQLite, shop).Server
	raised := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings = Must(server.ReadSettings([]byte(source)))(t) }).Server

	for name, limit := range limits() {
		t.Run(name, func(t *testing.T) {
			accepted := func(by *Server, size int) {
				t.Helper()
				got := send(t, limit.of(size), by)
				require.Empty(t, got.code, "%d: %.300s", size, got.body)
				require.Less(t, got.status, http.StatusBadRequest, "%d: %.300s", size, got.body)
			}
			refused := func(size int) {
				t.Helper()
				var got answer
				request := limit.of(size)
				spent := allocated(func() { got = send(t, request, usual) })
				require.Contains(t, []string{"LIMIT_EXCEEDED", "RATE_LIMITED"}, got.code, "%d: %.300s", size, got.body)
				require.Regexp(t, `(limit of|limit is|at most|more than) `+strconv.Itoa(limit.value)+`\b`, got.body)
				require.Less(t, spent, uint64(refusalBytes), "bytes allocated to refuse %d", size)
			}
			accepted(usual, limit.within)
			refused(limit.far)
			if limit.over > 0 {
				refused(limit.over)
				accepted(raised, limit.over)
			}
		})
	}
	require.Empty(t, send(t, graphQL(introspection.Query, ""), usual).code, "introspection is deeper than a query may be")
}

// send signs a call as the owner.
func send(t *testing.T, request probe, server *Server) answer {
	t.Helper()
	if c, ok := request.(call); ok {
		request = c.as(server.OwnerToken)
	}
	return request.to(t, server)
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAnOversizeBodyGets413OnEveryRoute(t *testing.T) {
	t.Parallel()
	const limit = 4096
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings.Limits.BodyBytes = limit })
	for pattern, route := range everyRoute(t, w.Server) {
		for _, chunked := range []bool{false, true} {
			c := route.call(pattern, "x", w.Server.OwnerToken)
			c.body, c.chunked = c.body+strings.Repeat(" ", limit-len(c.body)), chunked
			require.NotEqual(t, http.StatusRequestEntityTooLarge, c.to(t, w.Server).status, pattern)
			c.body += " "
			got := c.to(t, w.Server)
			got.require(t, http.StatusRequestEntityTooLarge, "LIMIT_EXCEEDED", pattern, fmt.Sprint("chunked: ", chunked))
			require.Contains(t, got.body, "limit of 4096 bytes")
		}
	}
}

func TestAnOperationReadsOnlyAFewDefinitions(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	for _, field := range []string{
		`factoryDiff(input: {definition: $d}) { changes { path } }`, `policyReplay(input: {definition: $d}) { proposals }`,
		`factorySimulate(input: {definition: $d, scenario: "x"}) { passed }`,
	} {
		for count, refused := range map[int]bool{3: false, 4: true} {
			got := send(t, graphQL(`query ($d: String!) {`+aliases(count, field)+`}`, fmt.Sprintf(`{"d": %q}`, shop)), w.Server)
			require.Equal(t, refused, got.code == "LIMIT_EXCEEDED" && strings.Contains(got.body, "at most 3"), got.body)
		}
	}
}

// It runs alone, since the heap is the whole process's.
//
//nolint:paralleltest // See above.
func TestLargeQueriesAreNotKept(t *testing.T) {
	w := NewWorld(t, SQLite, shop)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const count, size = 32, mebibyte / 4
	before := heap()
	for i := range count {
		require.Empty(t, send(t, graphQL("{ me { name } }"+strings.Repeat(" ", size+i), ""), w.Server).code)
	}
	require.Less(t, heap()-before, int64(count*size/2))
}
