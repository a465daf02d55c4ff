package erase_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// marker stands in every text that must go.
const marker = "zebrafinch"

const shop = `
format: 1
name: shop
workflows:
  docs:
    intakes: [write, pay]
    stations:
      write: {queue: writer, next: done, routes: ["depot:docs/write"], lease: 100d, startWithin: 100d}
      pay: {queue: payer, policy: money, next: done}
policies:
  money:
    abandonAfter: 100d
    actions:
      pay: {effect: transaction, once: arguments.invoice}
      wire: {effect: write, service: service}
      look: {effect: read}
      mail: {effect: write}
    rules: [{ask: action == "mail"}, {allow: "true"}]
`

var depot = strings.NewReplacer("shop", "depot", "depot:", "shop:").Replace(shop)

func object(pairs ...string) json.RawMessage {
	members := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		members[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(members) // Strings always encode.
	return encoded
}

func action(name string, pairs ...string) client.Action {
	return client.Action{Name: name, Arguments: object(pairs...)}
}

// agent is a run that has no order.
type agent struct {
	*client.Client
	t  *testing.T
	id string
}

func start(t *testing.T, w *World, policy, task string) *agent {
	t.Helper()
	started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: w.Factory, Policy: policy, Task: task, Workspace: "/" + task}))(t)
	return &agent{w.WithToken(started.Credential), t, started.ID}
}

func (a *agent) begin(action client.Action) client.Answer {
	a.t.Helper()
	return Must(a.Propose(a.t.Context(), action, client.ProposeOptions{Claim: true}))(a.t)
}

func (a *agent) do(action client.Action) client.PermitRef {
	a.t.Helper()
	return Must(a.SendReceipt(a.t.Context(), a.begin(action).Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(a.t)
}

func (a *agent) finish() string {
	a.t.Helper()
	Must(a.CompleteRun(a.t.Context(), client.RunCompleteInput{RunID: a.id}))(a.t)
	return a.id
}

// place orders items of one intake, each with the text as its title and in its input.
func place(t *testing.T, w *World, text, intake string, keys ...string) string {
	t.Helper()
	input := client.WorkOrderCreateInput{Factory: w.Factory, Goal: text}
	for _, key := range keys {
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: key, Title: text, Intake: intake, Input: object("of", text)})
	}
	return Must(w.CreateWorkOrder(t.Context(), input))(t).ID
}

// finished returns an order of one item that has been completed.
func finished(t *testing.T, w *World, text string) string {
	t.Helper()
	id := place(t, w, text, "docs/write", "a")
	w.Claim("writer").Complete(string(object("summary", text)))
	return id
}

// requireSound runs the checker, and verifies all evidence. It returns what `andon verify` would print.
func requireSound(t *testing.T, w *World) string {
	t.Helper()
	Must(w.FeedCursor(t.Context()))(t)
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
	var exports bytes.Buffer
	for export, err := range w.PeriodEvidence(t.Context(), time.Unix(0, 0), time.Time{}, client.EvidenceOptions{Disclose: true}) {
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(&exports).Encode(export))
	}
	require.NotContains(t, exports.String(), marker)
	var text strings.Builder
	for _, report := range Must(chain.Verify(&exports, Must(chain.ReadKeys(bytes.NewReader(Must(w.KeySet(t.Context()))(t))))(t)))(t) {
		require.Nil(t, report.Flaw)
		text.WriteString(report.Text())
	}
	return text.String()
}
