package server_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	. "github.com/andon/andon/internal/test/servertest"
)

// padded hides its length, so that the server finds out only by reading.
func padded(pattern, body string, size int) probe {
	c := route{body: body + strings.Repeat(" ", size-len(body))}.call(pattern, "", "")
	c.chunked = true
	return c
}

type message []byte

func socketMessage(size int) probe {
	const ping = `{"type": "ping"}`
	return message(ping + strings.Repeat(" ", size-len(ping)))
}

func (m message) to(t *testing.T, server *Server) answer {
	s := dial(t, server, server.OwnerToken)
	_ = s.WriteMessage(websocket.TextMessage, m) // The server need not wait for the end of what it refuses.
	return s.next()
}

// aliasedDefinition is a small file that expands to about size bytes.
func aliasedDefinition(size int) probe {
	const agents = 64
	each := min(size/agents, 32<<10+1024)
	var source strings.Builder
	fmt.Fprintf(&source, "%sagents:\n  first: &a {instructions: %s}\n", shop, strings.Repeat("x", each-24))
	for i := range size/each - 1 {
		fmt.Fprintf(&source, "  a%d: *a\n", i)
	}
	return graphQL(`query ($d: String!) { factoryDiff(input: {definition: $d}) { changes { kind } } }`, fmt.Sprintf(`{"d": %q}`, source.String()))
}

func aliases(count int, field string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, "a%d: %s ", i, field)
	}
	return all.String()
}

// reusedVariable uses a variable of a sixteenth of a body.
func reusedVariable(uses int) probe {
	return graphQL(`query ($n: String!) {`+aliases(uses, `factory(name: $n) { id }`)+`}`, `{"n": "`+strings.Repeat("x", mebibyte/8)+`"}`)
}

func nest(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// ordering orders one item, whose input stands within three levels of the argument.
func ordering(parameters, input, variables string) probe {
	return graphQL(`mutation `+parameters+` { workOrderCreate(input: {factory: "shop", goal: "g",
		items: [{key: "a", title: "a", intake: "docs/write", input: `+input+`}]}) { workOrder { items { nodes { card { input } } } } } }`, variables)
}

func nestedVariable(depth int) probe {
	return ordering(`($i: JSON)`, `$i`, `{"i": {"a": `+nest(depth-3)+`}}`)
}

func nestedLiteral(depth int) probe { return ordering("", `{a: `+nest(depth-4)+`}`, "") }

func nestedMessage(depth int) probe {
	return route{body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": {"a": ` + nest(depth-3) + `}}}`}.call("/mcp", "", "")
}

func nestedFields(depth int) string {
	return `{ cards(first: 1) { nodes { ` + strings.Repeat("parent { ", depth-3) + "id" + strings.Repeat(" }", depth)
}

func longQuery(tokens int) probe {
	const others = 16
	return graphQL(`{ cards(filter: {status: [`+strings.Repeat("DONE ", tokens-others)+`]}) { totalCount } }`, "")
}

func nestedPages(size int) probe {
	return graphQL(`query ($n: Int) { factories(first: $n) { nodes { versions(first: $n) { nodes { version author } } } } }`, fmt.Sprintf(`{"n": %d}`, size))
}

func aliasedPages(count int) probe {
	return graphQL("{"+aliases(count, `factories(first: 500) { nodes { ...f } }`)+"} fragment f on Factory {"+aliases(27, "name")+"}", "")
}

func doublingFragments(levels int) probe {
	query := fmt.Sprintf(`{ ...f0 } fragment f%d on Query { __typename }`, levels)
	for i := range levels {
		query += fmt.Sprintf(" fragment f%d on Query { ...f%d ...f%[2]d }", i, i+1)
	}
	return graphQL(query, "")
}

func aliasedIntrospection(count int) probe {
	const types = `__schema { types { fields { type { fields { ...many } } } } }`
	return graphQL("{"+aliases(count, types)+"} fragment many on __Field {"+aliases(count, "name")+"}", "")
}

// orderOf orders items that wait for the first, which keeps the order cheap to store.
func orderOf(count int) probe {
	var items strings.Builder
	for i := 1; i < count; i++ {
		fmt.Fprintf(&items, `, {"key": "k%d", "title": "t", "intake": "docs/write", "dependsOn": ["k0"]}`, i)
	}
	return graphQL(`mutation ($items: [WorkOrderItemInput!]!) { workOrderCreate(input: {factory: "shop", goal: "g", items: $items}) { __typename } }`,
		`{"items": [{"key": "k0", "title": "t", "intake": "docs/write"}`+items.String()+`]}`)
}

type subscriptions int

func (count subscriptions) to(t *testing.T, server *Server) answer {
	s := dial(t, server, server.OwnerToken)
	for i := range int(count) {
		s.subscribe(strconv.Itoa(i), graphQL(`subscription { scanAlertFeed { cursor } }`, ""))
	}
	return s.refusal()
}

// signIns fail until they are refused for their number. The allowance comes back as time passes, so its edge is not sharp.
type signIns int

func (count signIns) to(t *testing.T, server *Server) answer {
	for range count {
		if got := (call{route: "POST /session", token: "wrong"}).to(t, server); got.status != http.StatusUnauthorized {
			return got
		}
	}
	return answer{}
}
