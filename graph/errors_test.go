package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestBadRequestsAreInvalidInput(t *testing.T) {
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
			{token, `{"input": {"name": "a", "role": "VIEWER", "factories": [` + strings.Repeat(`"f", `, 1000) + `"f"]}}`},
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
