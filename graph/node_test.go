package graph_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// fill leaves at least one object of each kind in the factory, and returns their IDs by type.
func fill(t *testing.T, w *World) map[string]string {
	t.Helper()
	order := w.Place("a docs/write", "b docs/write", "c docs/publish")
	w.Claim("writer").Complete("")
	Must(w.DropCards(t.Context(), w.Claim("writer").Card.ID))(t)
	Must(w.ReplanWorkOrder(t.Context(), order))(t)
	w.Advance(2 * time.Minute)
	w.Scan()

	data := Must(ask(t, w.Client, `fragment n on Node { __typename id } {
		factories { nodes { ...n } } cards { nodes { ...n } } runs { nodes { ...n } } decisions { nodes { ...n } }
		scanAlerts { nodes { ...n } } inbox { nodes { ...n } } workOrders { nodes { ...n replans { ...n } items { nodes { ...n } } } } }`, ""))(t)
	ids := map[string]string{}
	for _, match := range regexp.MustCompile(`"__typename":"(\w+)","id":"(\w+)"`).FindAllStringSubmatch(data, -1) {
		ids[match[1]] = match[2]
	}
	require.Len(t, ids, 9, ids)
	return ids
}

func TestATokenSeesOnlyItsFactories(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ids := fill(t, w)
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		inside, outside := w.Token(client.TokenRoleViewer, "shop"), w.Token(client.TokenRoleOwner, "other")

		for kind, id := range ids {
			node := fmt.Sprintf(`{ node(id: %q) { __typename id } }`, id)
			requireData(t, inside, node, fmt.Sprintf(`{"node": {"__typename": %q, "id": %q}}`, kind, id))
			requireData(t, outside, node, `{"node": null}`)
		}
		requireData(t, outside, fmt.Sprintf(`{ factory(name: "shop") { id } workOrder(id: %q) { id } run(id: %q) { id } factories { totalCount nodes { name } } }`, ids["WorkOrder"], ids["Run"]),
			`{"factory": null, "workOrder": null, "run": null, "factories": {"totalCount": 1, "nodes": [{"name": "other"}]}}`)
		for _, list := range []string{"workOrders", "cards", "runs", "decisions", "scanAlerts", "inbox"} {
			requireData(t, outside, `{ list: `+list+` { totalCount nodes { id } } }`, `{"list": {"totalCount": 0, "nodes": []}}`)
			require.Equal(t, "FORBIDDEN", Code(ask(t, outside, `{ `+list+`(filter: {factory: "shop"}) { totalCount } }`, "")), list)
		}
		require.Equal(t, "FORBIDDEN", Code(outside.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: shop})))

		fillIn := strings.NewReplacer("ORDER", ids["WorkOrder"], "ITEM", ids["WorkOrderItem"], "CARD", ids["Card"], "RUN", ids["Run"], "DECISION", ids["Decision"])
		for code, mutations := range map[string][]string{
			"NOT_FOUND": {
				`workOrderPause(input: {workOrderId: "ORDER"})`, `workOrderResume(input: {workOrderId: "ORDER"})`, `workOrderCancel(input: {workOrderId: "ORDER"})`,
				`workOrderReplan(input: {workOrderId: "ORDER"})`, `workOrderBudgetSet(input: {workOrderId: "ORDER"})`,
				`itemAccept(input: {workOrderId: "ORDER", itemIds: ["ITEM"]})`, `itemReject(input: {workOrderId: "ORDER", itemIds: ["ITEM"]})`,
				`cardEdit(input: {cardId: "CARD", title: "t"})`, `cardSignal(input: {cardId: "CARD", signal: "s"})`, `cardEscalate(input: {cardId: "CARD", reason: "r"})`,
				`cardDrop(input: {cardIds: ["CARD"]})`, `cardDelete(input: {cardIds: ["CARD"]})`, `cardRestart(input: {cardIds: ["CARD"]})`,
				`decisionResolve(input: {decisionId: "DECISION", action: WAIT})`, `decisionRefresh(input: {decisionId: "DECISION"})`,
				`runAttach(input: {runId: "RUN"})`, `runRetry(input: {runId: "RUN"})`, `runClarify(input: {runId: "RUN", message: "m"})`, `runRevoke(input: {runId: "RUN"})`,
			},
			"FORBIDDEN": {
				fmt.Sprintf(`factoryApply(input: {definition: %q})`, shop), `factoryRollback(input: {factory: "shop", version: 1})`,
				`factoryPause(input: {factory: "shop"})`, `factoryResume(input: {factory: "shop"})`, `factoryScan(input: {factory: "shop"})`,
				`memorySet(input: {factory: "shop", name: "n", text: "t"})`, `runClaim(input: {factory: "shop", queue: "writer"})`,
				`agentSet(input: {factory: "shop", expectedVersion: 1, name: "lead", enabled: false})`,
				`workOrderCreate(input: {factory: "shop", goal: "g", items: [{key: "a", title: "a", intake: "docs/write"}]})`,
			},
		} {
			for _, mutation := range mutations {
				require.Equal(t, code, Code(ask(t, outside, `mutation { `+fillIn.Replace(mutation)+` { __typename } }`, "")), mutation)
			}
		}
	})
}

func TestADoorShowsNothingOfAFactoryBeyondReach(t *testing.T) {
	EachWorld(t, strings.Replace(shop, "queue: writer,", `queue: writer, routes: ["other:docs/write"],`, 1), func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		w.Place("a docs/write")
		w.Claim("writer").CompleteTo("other:docs/write", "")

		const query = `{ cards(filter: {factory: "shop"}) { nodes { continuedAs { factory { name } } } } }`
		requireData(t, w.Client, query, `{"cards": {"nodes": [{"continuedAs": {"factory": {"name": "other"}}}]}}`)
		requireData(t, w.Token(client.TokenRoleViewer, "shop"), query, `{"cards": {"nodes": [{"continuedAs": null}]}}`)
	})
}

func TestAgentsReachOnlyWhatTheirRunNeeds(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		earlier := w.Claim("writer").Fail("RUNTIME_ERROR")
		worker := w.Token(client.TokenRoleWorker)
		lease := Must(worker.ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
		agent := w.WithToken(lease.Credential)

		requireData(t, agent, fmt.Sprintf(`{ me { role runId } run(id: %q) { id } node(id: %[1]q) { id } card: node(id: %q) { id } own: node(id: %q) { id } }`, earlier.ID, earlier.Card.ID, lease.Run.ID),
			fmt.Sprintf(`{"me": {"role": null, "runId": %q}, "run": null, "node": null, "card": null, "own": {"id": %[1]q}}`, lease.Run.ID))

		const needed = `task guidance memory { text } lastFailure { code } factory { name } card { input artifacts rootCard { input } workOrder { goal } }`
		for _, fields := range []string{
			`factory { definition }`, `factory { agents { instructions } }`, `factory { memory { text } }`, `factory { versions { totalCount } }`,
			`card { workOrder { items { totalCount } } }`, `card { workOrder { replans { id } } }`, `card { continuedAs { id } }`,
			`card { runs { nodes { task } } }`, `card { rootCard { runs { totalCount } } }`, `... on Node { ... on Run { factory { paused } } }`,
			needed,
		} {
			want := "FORBIDDEN"
			if fields == needed {
				want = ""
			}
			require.Equal(t, want, Code(ask(t, agent, fmt.Sprintf(`{ run(id: %q) { %s } }`, lease.Run.ID, fields), "")), fields)
			require.Equal(t, want, Code(ask(t, worker, fmt.Sprintf(`mutation { runAttach(input: {runId: %q}) { run { %s } } }`, lease.Run.ID, fields), "")), fields)
		}
	})
}
