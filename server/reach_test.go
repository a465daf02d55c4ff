package server_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/server/servertest"
)

// aboutNoFactory are the operations that need not come back empty, and those that only a run's credential can call.
var aboutNoFactory = strings.Fields("me agentTemplates feedCursor tokens tokenCreate " + rootFields[agents])

func TestNoOperationReadsOrChangesAFactoryBeyondTheTokensReach(t *testing.T) {
	t.Parallel()
	EachWorld(t, shop, func(t *testing.T, w *World) {
		orderID := w.Place("a docs/write", "b docs/write", "c docs/write")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		held := w.Claim("writer")
		token := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "inside", Role: client.TokenRoleViewer}))(t).Token
		items := Must(client.Collect(w.OrderItems(t.Context(), orderID)))(t)
		named := map[string]string{
			"factory": "shop", "definition": shop, "id": orderID, "workOrderId": orderID, "runId": held.ID, "queue": "writer",
			"cardId": held.Card.ID, "cardIds": held.Card.ID, "itemIds": items[0].ID, "decisionId": w.OpenDecision().ID, "tokenId": token.ID,
			"factory.name": "shop", "run.id": held.ID, "template": "planner", "workflow": "docs", "intake": "docs/write",
		}
		literals := map[string]string{}
		for name, value := range named {
			literals[name] = strconv.Quote(value)
		}
		outsider, events := secretOf(t, w, client.TokenRoleOwner, "other"), w.Server.Engine().Store.Read.Event.Query()
		before := events.CountX(t.Context())

		for name, operation := range everyOperation(t, literals) {
			if slices.Contains(aboutNoFactory, name) || strings.Contains(operation.body, "subscription") {
				continue
			}
			operation.token = outsider
			got := operation.to(t, w.Server)
			var reply struct{ Data map[string]json.RawMessage }
			require.NoError(t, json.Unmarshal([]byte(got.body), &reply))
			require.Contains(t, []string{"", "null", `{"totalCount":0}`}, string(reply.Data[name]), name)
			if name != "factorySimulate" { // Its factory is optional, so it is not named here.
				require.Contains(t, []string{"", "FORBIDDEN", "NOT_FOUND"}, got.code, "%s must be refused for its reach: %s", name, got.body)
			}
		}
		require.Equal(t, before, events.CountX(t.Context()))
	})
}
