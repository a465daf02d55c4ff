package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAPageOfDecisionsCostsAFixedNumberOfStatements(t *testing.T) {
	const links = `card { title } rootCard { title } workOrder { goal } parent { tier }`
	Each(t, func(t *testing.T, backend Backend) {
		var log RequestStatements
		w := NewWorld(t, backend, shop, log.Keep)
		for range 50 {
			w.Place("a docs/write")
			w.Claim("writer").FailAlone("RUNTIME_ERROR")
			w.Claim("writer").FailAlone("RUNTIME_ERROR")
		}
		require.Len(t, w.OpenDecisions(), 50)

		for _, test := range []struct {
			tier       client.Tier
			fields     string
			statements int // One of them checks the token.
		}{
			{client.TierPerson, links, 5},
			{client.TierWorkflow, links + ` options { action } run { status } factory { name }`, 6},
			{client.TierPerson, links + ` options { action } run { status } factory { name }`, 13},
		} {
			for _, size := range []int{5, 50} {
				log.Take()
				data := Must(ask(t, w.Client, fmt.Sprintf(`{ decisions(first: %d, filter: {tier: [%s]}) { nodes { %s } } }`, size, test.tier, test.fields), ""))(t)
				require.Equal(t, size, strings.Count(data, `"goal"`))
				require.Len(t, log.Take(), test.statements, "%d decisions at %s with %s", size, test.tier, test.fields)
			}
		}
	})
}
