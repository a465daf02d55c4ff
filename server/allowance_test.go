package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/evidence/chain"
	. "github.com/andon/andon/internal/test/servertest"
)

func text(bytes int) json.RawMessage { return []byte(`{"text":"` + strings.Repeat("x", bytes) + `"}`) }

// placeLarge orders items whose inputs each have so many bytes.
func placeLarge(t *testing.T, w *World, count, bytes int) string {
	t.Helper()
	order := client.WorkOrderCreateInput{Factory: "shop", Goal: "Write"}
	for i := range count {
		order.Items = append(order.Items, client.WorkOrderItemInput{Key: "k" + strconv.Itoa(i), Title: "T", Intake: "docs/write", Input: text(bytes)})
	}
	return Must(w.CreateWorkOrder(t.Context(), order))(t).ID
}

func allowing(bytes int) func(*Deployment) {
	return func(d *Deployment) { d.Config.Settings.Limits.OperationBytes = bytes }
}

func (a answer) requireTooLarge(t *testing.T, about string) {
	t.Helper()
	require.Equal(t, "LIMIT_EXCEEDED", a.code, "%s: %.300s", about, a.body)
	require.Equal(t, 1, strings.Count(a.body, "LIMIT_EXCEEDED"), about)
	require.Contains(t, a.body, "limits.operationBytes", about)
}

func TestASmallQueryCannotAskForAHugeAnswer(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		placeLarge(t, w, 1, mebibyte)
		held := w.Claim("writer")
		require.Equal(t, text(mebibyte), held.Card.Input)
		graphQL(fmt.Sprintf(`{ run(id: %q) { card { %s } } }`, held.ID, aliases(100, "input")), "").as(held.Credential).
			to(t, w.Server).requireTooLarge(t, "a run's own credential")

		placeLarge(t, w, 200, 5000)
		controls := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: strings.Repeat("\x01", 10_000)}))(t)
		for name, query := range map[string]string{
			"links that fan out": `{ cards(first: 200) { nodes { workOrder { items(first: 200) { nodes { card { input } } } } } } }`,
			"a long alias":       `{ cards(first: 200) { nodes { ` + strings.Repeat("a", mebibyte/2) + `: __typename } } }`,
			"many small fields":  `{ cards(first: 200) { nodes { workOrder { ` + aliases(1500, "id") + ` } } } }`,
			"escaped text":       fmt.Sprintf(`{ run(id: %q) { %s } }`, controls.ID, aliases(1000, "task")),
			"introspection":      `{ __schema { types { fields { ` + aliases(1000, "description") + ` } } } }`,
			"errors":             `{ ` + strings.Repeat("a", mebibyte/2) + `: cards(first: 200) { nodes { runs(first: -1) { totalCount } } } }`,
		} {
			graphQL(query, "").as(w.Server.OwnerToken).to(t, w.Server).requireTooLarge(t, name)
		}
	})
}

func TestLargeColumnsCountOnlyWhenTheyAreSelected(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		const cards = 12
		for range cards {
			placeLarge(t, w, 1, mebibyte/2)
		}
		list := func(fields string) answer {
			return graphQL(`{ cards { nodes { title rootCard { id } workOrder { items { nodes { key } } } `+fields+` } } }`, "").as(w.Server.OwnerToken).to(t, w.Server)
		}
		require.Len(t, gjson.Get(list("").body, "data.cards.nodes").Array(), cards)
		list("parent { input }").requireTooLarge(t, "loaded, though never sent")

		all := Must(client.Collect(w.Cards(t.Context(), client.CardFilter{})))(t)
		require.Len(t, all, cards, "the client asks for smaller pages")
		require.Equal(t, text(mebibyte/2), all[cards-1].Input)
	}, allowing(4*mebibyte))
}

func TestAChainThatIsLongerThanTheLimitIsExportedWhole(t *testing.T) {
	const limit = mebibyte
	EachWorld(t, payments, func(t *testing.T, w *World) {
		ctx := t.Context()
		asRun, runID := payer(t, w)
		for i := range 250 {
			action := client.Action{Name: invoice.Name, Arguments: json.RawMessage(fmt.Sprintf(`{"invoice":"%d"}`, i))}
			permit := Must(asRun.Propose(ctx, action, client.ProposeOptions{Claim: true}))(t).Permit
			Must(asRun.SendReceipt(ctx, permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(t)
		}
		keys := Must(chain.ReadKeys(bytes.NewReader(Must(w.KeySet(ctx))(t))))(t)
		exported := Must(w.RunEvidence(ctx, runID, client.EvidenceOptions{Disclose: true}))(t)
		require.Nil(t, chain.Export(exported).Verify(keys).Flaw)
		require.Greater(t, len(strings.Join(exported.Events, "")), limit)
		require.Greater(t, len(exported.Disclosures), 250)

		period := Must(client.Collect(w.PeriodEvidence(ctx, w.Now(), time.Time{}, client.EvidenceOptions{})))(t)
		require.True(t, slices.ContainsFunc(period, func(each client.Evidence) bool { return slices.Equal(each.Events, exported.Events) }))
	}, allowing(limit))
}

func TestTextsThatAreLongerThanTheLimitAreDisclosedWhole(t *testing.T) {
	const limit, actions = mebibyte, 100
	EachWorld(t, payments, func(t *testing.T, w *World) {
		ctx := t.Context()
		asRun, runID := payer(t, w)
		for i := range actions {
			action := client.Action{Name: invoice.Name, Arguments: json.RawMessage(fmt.Sprintf(`{"invoice":"%d"}`, i))}
			permit := Must(asRun.Propose(ctx, action, client.ProposeOptions{Claim: true}))(t).Permit
			Must(asRun.SendReceipt(ctx, permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: text(limit/actions + 1000 + i)}))(t)
		}
		var file bytes.Buffer
		require.NoError(t, w.WriteRunEvidence(ctx, &file, runID, client.EvidenceOptions{Disclose: true}))
		report := Must(chain.Verify(&file, Must(chain.ReadKeys(bytes.NewReader(Must(w.KeySet(ctx))(t))))(t)))(t)[0]
		require.Len(t, report.Effects, actions)
		for i, effect := range report.Effects {
			require.JSONEq(t, fmt.Sprintf(`{"invoice":"%d"}`, i), string(effect.Arguments))
			require.Equal(t, string(text(limit/actions+1000+i)), effect.Receipts[0].Text)
		}
	}, allowing(limit))
}

func TestAChangeThatHasCommittedIsReportedAsMade(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first, second := placeLarge(t, w, 1, mebibyte), placeLarge(t, w, 1, 1)
		act := func(alias, verb, id, fields string) string {
			return fmt.Sprintf(`%s: workOrder%s(input: {workOrderId: %q}) { workOrder { items { nodes { card { %s } } } } }`, alias, verb, id, fields)
		}
		status := func(id string) client.WorkOrderStatus { return Must(w.WorkOrder(t.Context(), id))(t).Status }

		got := send(t, graphQL("mutation {"+act("a", "Pause", first, aliases(100, "input"))+act("b", "Pause", second, "id")+"}", ""), w.Server)
		got.requireTooLarge(t, "its answer")
		require.Equal(t, http.StatusOK, got.status)
		require.Contains(t, got.body, "a was carried out")
		require.JSONEq(t, `["a"]`, gjson.Get(got.body, "errors.0.extensions.applied").Raw)
		require.Equal(t, client.WorkOrderStatusPaused, status(first))
		require.Equal(t, client.WorkOrderStatusOpen, status(second))

		got = send(t, graphQL("mutation {"+act("a", "Resume", first, "id")+act("b", "Pause", "nothing", "id")+"}", ""), w.Server)
		require.Equal(t, "NOT_FOUND", got.code)
		require.JSONEq(t, `["a"]`, gjson.Get(got.body, "errors.0.extensions.applied").Raw)
		require.NotContains(t, send(t, graphQL("mutation {"+act("b", "Pause", "nothing", "id")+"}", ""), w.Server).body, "applied")
	})
}

func TestEachEventHasTheLimitOfAnOperation(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		listen := func(copies int) socket {
			s := dial(t, w.Server, w.Server.OwnerToken)
			s.subscribe("1", graphQL(`subscription { cardFeed { card { `+aliases(copies, "input")+` } } }`, ""))
			require.Empty(t, s.refusal().code)
			return s
		}
		// These two have an event that is within the limit, and too large to be kept for them both.
		greedy, pair, received := listen(100), []socket{listen(33), listen(33)}, make(chan answer, 2)
		for _, s := range pair {
			go func() { received <- s.next() }()
		}
		placeLarge(t, w, 1, mebibyte)
		greedy.next().requireTooLarge(t, "an event")
		for range pair {
			event := (<-received).body
			require.Equal(t, 33, strings.Count(event, `"text"`), "%.300s", event)
		}
	})
}

func TestRESTReadsHaveTheLimitOfAnOperation(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"}))(t)
		for range 5 {
			Must(w.WithToken(started.Credential).Propose(t.Context(), client.Action{Name: "look", Arguments: text(mebibyte / 4)}, client.ProposeOptions{}))(t)
		}
		export := call{route: "GET /api/v1/owner/runs/" + started.ID + "/evidence"}
		send(t, export, w.Server).require(t, http.StatusOK, "")
		export.route += "?disclose=true"
		send(t, export, w.Server).requireTooLarge(t, "an export")
	}, allowing(mebibyte))
}

func TestAReplayMayReadMoreThanItKeeps(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"}))(t)
		for range 120 {
			Must(w.WithToken(started.Credential).Propose(t.Context(), client.Action{Name: "look", Arguments: text(10_000)}, client.ProposeOptions{}))(t)
		}
		got := send(t, graphQL(`query ($d: String!) { policyReplay(input: {definition: $d}) { proposals complete } }`, fmt.Sprintf(`{"d": %q}`, shop)), w.Server)
		require.JSONEq(t, `{"data": {"policyReplay": {"proposals": 120, "complete": true}}}`, got.body)
	}, allowing(mebibyte))
}
