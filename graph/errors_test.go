package graph_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/server/servertest"
)

func TestBadRequestsAreInvalidInput(t *testing.T) {
	t.Parallel()
	const (
		cards = `query ($n: Int, $c: Cursor, $f: CardFilter) { cards(first: $n, after: $c, filter: $f) { totalCount } }`
		token = `mutation ($input: TokenCreateInput!) { tokenCreate(input: $input) { secret } }`
		drop  = `mutation ($ids: [ID!]!) { cardDrop(input: {cardIds: $ids}) { __typename } }`
	)
	order := func(more string) string {
		return `{"input": {"factory": "shop", "goal": "g", "items": [{"key": "a", "title": "a", "intake": "docs/write"}], ` + more + `}}`
	}
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for _, test := range [][2]string{
			{`{ cards `}, {`{ nothing }`}, {`{ cards }`}, {`{ me { name } } { me { role } }`}, {`{ ...a } fragment a on Query { ...a }`},
			{`{ me { name @skip(if: 1) } }`}, {`subscription { cardFeed { cursor } }`},
			{`{ cards(first: -1) { totalCount } }`}, {`{ cards(first: 1, last: 1) { totalCount } }`},
			{`{ cards(first: 99999999999999999999) { totalCount } }`}, {`{ node(id: 99999999999999999999) { id } }`},
			{`{ cards(after: "x") { totalCount } }`}, {`{ cards(after: "") { totalCount } }`}, {`{ cards(before: {a: 1}) { totalCount } }`},
			{`{ cards(after: 99999999999999999999) { totalCount } }`}, {`{ decisions(filter: {since: "today"}) { totalCount } }`},
			{`{ factories { nodes { versions(after: 1) { totalCount } } } }`},
			{`mutation { ` + orderWith(`{n: 99999999999999999999}`) + ` }`}, {`mutation { ` + orderWith(`{n: 1e999}`) + ` }`},
			{`mutation ($n: JSON = 99999999999999999999) { ` + orderWith(`$n`) + ` }`},
			{`mutation { ` + strings.Replace(orderWith(`{}`), "items { nodes { card { input } } }", "... @defer { usage { steps } }", 1) + ` }`},
			{cards, `{"n": "many"}`}, {cards, `{"n": 1.5}`}, {cards, `{"n": 1e30}`}, {cards, `{"n": true}`}, {cards, `{"c": 7}`},
			{cards, `{"f": []}`}, {cards, `{"f": "x"}`}, {cards, `{"f": {"colour": 1}}`}, {cards, `{"f": {"status": ["LOST"]}}`},
			{cards, `{"f": {"status": [null]}}`}, {cards, `{"f": {"status": [1]}}`}, {cards, `{"f": {"status": [["QUEUED"]]}}`},
			{drop}, {drop, `{"ids": null}`}, {drop, `{"ids": [null]}`}, {drop, `{"ids": [{}]}`},
			{createOrder, order(`"budget": {"tokens": "lots"}`)}, {createOrder, order(`"budget": {"tokens": 1e30}`)},
			{createOrder, order(`"budget": {"cost": "free"}`)}, {createOrder, order(`"budget": {"runs": 3000000000}`)},
			{createOrder, order(`"autonomy": ""`)}, {createOrder, `{"input": {"factory": "shop", "goal": "g", "items": [null]}}`},
			{token, `{"input": {"name": " ", "role": "VIEWER"}}`}, {token, `{"input": {"name": "a", "role": "VIEWER", "factories": []}}`},
			{`mutation { tokenCreate(input: {name: "a", role: VIEWER, factories: []}) { secret } }`},
			{token, `{"input": {"name": "a", "role": "VIEWER", "expiresAt": "2001-01-01T00:00:00Z"}}`},
			{token, `{"input": {"name": "a", "role": "VIEWER", "expiresAt": "9999-12-31T23:00:00-10:00"}}`},
		} {
			_, err := ask(t, w.Client, test[0], test[1])
			assert.Equal(t, client.CodeInvalidInput, client.CodeOf(err), "%s: %v", test, err)
			assert.NotRegexp(t, `goroutine|strconv|reflect`, fmt.Sprint(err), test)
		}
		require.Empty(t, w.Board())
	})
}

func TestFaultsCarryTheirPlace(t *testing.T) {
	t.Parallel()
	EachWorld(t, shop, func(t *testing.T, w *World) {
		_, err := w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: strings.Replace(shop, "next: done", "next: nowhere", 2)})
		var refusal *client.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, client.CodeInvalidInput, refusal.Code)
		var places []string
		for _, fault := range refusal.Faults {
			places = append(places, fmt.Sprintf("%d:%d %s", fault.Line, fault.Column, fault.Path))
		}
		require.Equal(t, []string{"13:36 workflows.docs.stations.write.next", "14:66 workflows.docs.stations.publish.next"}, places)
	})
}

func TestLimitsRefuseAnOperationByName(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string {
		return `{ cards(first: 1) { nodes { ` + strings.Repeat("parent { ", depth-3) + "id" + strings.Repeat(" }", depth)
	}
	aliases := func(count int, field string) string {
		var all strings.Builder
		for i := range count {
			fmt.Fprintf(&all, "a%d: %s ", i, field)
		}
		return all.String()
	}
	const (
		runs  = `query ($n: Int) { cards(first: $n) { nodes { runs(first: $n) { nodes { id } } } } }`
		types = `__schema { types { fields { type { fields { ...many } } } } }`
	)
	doubling := `{ ...f0 } fragment f30 on Query { __typename }`
	for i := range 30 {
		doubling += fmt.Sprintf(" fragment f%d on Query { ...f%d ...f%[2]d }", i, i+1)
	}
	w := NewWorld(t, SQLite, shop)
	for name, test := range map[string]struct{ query, variables, limit string }{
		"the deepest query":     {query: nested(15)},
		"one level deeper":      {query: nested(16), limit: "15"},
		"depth in a fragment":   {query: "{ ...deep } fragment deep on Query " + nested(16), limit: "15"},
		"small nested pages":    {query: runs},
		"large nested pages":    {query: runs, variables: `{"n": 500}`, limit: "2000000"},
		"aliases":               {query: "{" + aliases(400, `cards(first: 500) { nodes { id } }`) + "}", limit: "2000000"},
		"doubling fragments":    {query: doubling, limit: "2000000"},
		"introspection":         {query: introspection.Query},
		"aliased introspection": {query: "{" + aliases(50, types) + "} fragment many on __Field {" + aliases(50, "name") + "}", limit: "2000000"},
		"a long text":           {query: "mutation {" + orderWith("["+strings.Repeat("1 ", 50_000)+"]") + "}", limit: "50000"},
		"one field repeated":    {query: "{" + strings.Repeat("__typename ", 20_000) + "}", limit: "2000000"},
		"deep variables":        {query: "{ __typename }", variables: `{"a":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}`, limit: "64"},
		"a deep literal":        {query: "mutation {" + orderWith(strings.Repeat("{a: ", 65)+"1"+strings.Repeat("}", 65)) + "}", limit: "64"},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := ask(t, w.Client, test.query, test.variables)
			if test.limit == "" {
				require.NoError(t, err)
				require.True(t, json.Valid([]byte(data)))
				return
			}
			require.Equal(t, client.CodeLimitExceeded, client.CodeOf(err), err)
			require.ErrorContains(t, err, "limit of "+test.limit)
		})
	}
}
