package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestWhatIsAbsentIsNull(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		requireData(t, w.Client, `{
			me { runId factories }
			inbox { nodes { id } pageInfo { startCursor endCursor } }
			workOrders { nodes { autonomy budget { runs } endedAt replans { id } usage { inputTokens cost }
				items { nodes { unmetReason guidance dependsOn covers { id } card { input parent { id } continuedAs { id } } } } } }
			runs { nodes { guidance failureCode policy workspace leaseExpiresAt stopContext { id } lastFailure { code } memory { name } } }
		}`, `{
			"me": {"runId": null, "factories": null},
			"inbox": {"nodes": [], "pageInfo": {"startCursor": null, "endCursor": null}},
			"workOrders": {"nodes": [{"autonomy": null, "budget": null, "endedAt": null, "replans": [], "usage": {"inputTokens": null, "cost": null},
				"items": {"nodes": [{"unmetReason": null, "guidance": null, "dependsOn": [], "covers": [], "card": {"input": null, "parent": null, "continuedAs": null}}]}}]},
			"runs": {"nodes": [{"guidance": null, "failureCode": null, "policy": null, "workspace": null, "leaseExpiresAt": null, "stopContext": null, "lastFailure": null, "memory": []}]}
		}`)

		w.HoldJobs = true
		w.Claim("writer").Fail("RUNTIME_ERROR")
		requireData(t, w.Client, `{ decisions { nodes { decidedBy action destination escalation reason outcome parent { id } options { destination } } } }`,
			`{"decisions": {"nodes": [{"decidedBy": null, "action": null, "destination": null, "escalation": null, "reason": null, "outcome": null,
				"parent": null, "options": [{"destination": null}, {"destination": null}]}]}}`)
		requireData(t, w.Client, `mutation { runClaim(input: {factory: "shop", queue: "writer"}) { run { id } credential } }`,
			`{"runClaim": {"run": null, "credential": null}}`)
	})
}

func TestJSONComesBackAsItWasSent(t *testing.T) {
	const exact = `{"empty":[],"huge":123456789012345678901234567890,"nul":"a\u0000b","odd":9007199254740993,"price":0.1000000000000000055511}`
	EachWorld(t, shop, func(t *testing.T, w *World) {
		data := Must(ask(t, w.Client, `mutation ($json: JSON) { `+orderWith("$json")+` }`, `{"json": `+exact+`}`))(t)
		require.Contains(t, data, exact)

		w.Claim("writer").Complete(`{"report": ` + exact + `}`)
		require.Contains(t, Must(ask(t, w.Client, `{ cards { nodes { artifacts } } }`, ""))(t), exact)

		data = Must(ask(t, w.Client, `mutation { `+orderWith(`{empty: [], odd: 9007199254740993}`)+` }`, ""))(t)
		require.Contains(t, data, `{"empty":[],"odd":9007199254740993}`)
	})
}

func TestNULInArgumentsIsHarmless(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		requireData(t, w.Client, `{ node(id: "\u0000") { id } run(id: "\u0000") { id } factory(name: "shop\u0000") { id }
			cards(filter: {factory: "\u0000", workOrderId: "\u0000"}) { totalCount } }`,
			`{"node": null, "run": null, "factory": null, "cards": {"totalCount": 0}}`)
		for _, mutation := range []string{
			`workOrderPause(input: {workOrderId: "\u0000"})`, `cardDrop(input: {cardIds: ["\u0000"]})`, `runRevoke(input: {runId: "\u0000"})`,
			`tokenRevoke(input: {tokenId: "\u0000"})`, `factoryScan(input: {factory: "\u0000"})`, `decisionRefresh(input: {decisionId: "\u0000"})`,
		} {
			require.Equal(t, "NOT_FOUND", Code(ask(t, w.Client, `mutation { `+mutation+` { __typename } }`, "")), mutation)
		}
		Must(ask(t, w.Client, createOrder, `{"input": {"factory": "shop", "goal": "a\u0000b", "idempotencyKey": "\u0000",
			"items": [{"key": "a", "title": "c\u0000d", "intake": "docs/write"}]}}`))(t)
		requireData(t, w.Client, `{ cards { nodes { title workOrder { goal } } } }`,
			`{"cards": {"nodes": [{"title": "c\ufffdd", "workOrder": {"goal": "a\ufffdb"}}]}}`)
	})
}

func TestEachMutationInADocumentSeesTheOnesBeforeIt(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		call := fmt.Sprintf(`(input: {workOrderId: %q}) { workOrder { status items { nodes { card { status } } } } }`, w.Place("a docs/write"))
		const answer = `{"workOrder": {"status": %q, "items": {"nodes": [{"card": {"status": %q}}]}}}`
		requireData(t, w.Client, `mutation { a: workOrderPause`+call+` b: workOrderResume`+call+` }`,
			fmt.Sprintf(`{"a": `+answer+`, "b": `+answer+`}`, "PAUSED", "PAUSED", "OPEN", "QUEUED"))
	})
}

func TestNoMutationRunsAfterOneThatWasRefused(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		call := fmt.Sprintf(`(input: {workOrderId: %q}) { __typename }`, w.Place("a docs/write"))
		require.Equal(t, "CONFLICT", Code(ask(t, w.Client, `mutation { a: workOrderPause`+call+` b: workOrderPause`+call+` c: workOrderCancel`+call+` }`, "")))
		require.Equal(t, []string{"a docs/write PAUSED"}, w.Board())
	})
}
