package settle_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `{format: 1, name: shop, policies: {p: {actions: {pay: {effect: transaction}}, rules: [{ask: "true"}]}},
  workflows: {w: {intakes: [code, pay], stations: {code: {queue: coder, next: done}, pay: {queue: payer, policy: p, next: done}}}}}`

var approve = settle.Request{Choice: settle.Choice{Action: settle.Approve}}

func pay(amount int) client.Action {
	return client.Action{Name: "pay", Arguments: json.RawMessage(fmt.Sprintf(`{"amount":%d}`, amount))}
}

func inbox(t *testing.T, w *World) []client.InboxEntry {
	t.Helper()
	return Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)
}

func outcomes(results []settle.Result) (all []settle.Outcome) {
	for _, result := range results {
		all = append(all, result.Outcome)
	}
	return all
}

func TestARunThatHasStoppedAgainSinceItWasShownIsNotSettled(t *testing.T) {
	requests := map[string]settle.Request{"approve": approve, "decline": {Choice: settle.Choice{Action: settle.Decline}, Message: "No."}}
	EachCase(t, shop, requests, func(t *testing.T, w *World, request settle.Request) {
		w.Place("a w/pay", "b w/pay", "c w/pay")
		runs := []*Held{w.Claim("payer"), w.Claim("payer"), w.Claim("payer")}
		for _, run := range runs {
			run.Begin(pay(10))
		}
		shown := inbox(t, w)
		for i, amount := range []int{9000, 10} {
			Must(w.DeclineRun(t.Context(), client.RunMessageInput{RunID: runs[i].ID, Message: "Not yet."}))(t)
			runs[i].Attach()
			runs[i].Begin(pay(amount))
		}

		results := settle.Each(t.Context(), w.Client, shown, request)
		require.Equal(t, []settle.Outcome{settle.Refused, settle.Refused, settle.Settled}, outcomes(results))
		require.Equal(t, client.CodeRecoveryNotAllowed, results[0].Code)
		require.Len(t, inbox(t, w), 2)
	})
}

func TestEachDecisionGetsTheChoiceAndItsGuidance(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code", "b w/code", "c w/code")
		for range 3 {
			Must(w.RevokeRun(t.Context(), w.Claim("coder").ID))(t)
		}
		w.RunJobs()
		shown := inbox(t, w)
		Must(w.ResolveDecision(t.Context(), client.DecisionResolveInput{DecisionID: shown[0].Decision.ID, Action: client.DecisionActionDrop}))(t)

		results := settle.Each(t.Context(), w.Client, shown, settle.Request{Choice: settle.Choice{Action: settle.Retry}, Guidance: "Use staging."})
		require.Equal(t, []settle.Outcome{settle.Refused, settle.Settled, settle.Settled}, outcomes(results))
		require.Equal(t, []string{"Use staging.", "Use staging."}, []string{w.Claim("coder").Guidance, w.Claim("coder").Guidance})
	})
}

func TestOnlyWhatIsOpenAndNoRepeatIsApprovedAndTheRunSaysIfItStillWaits(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"data":{"runApprove":{"run":{"status":"PAUSED","stopContext":{"id":"stop_1"}}}}}`)
	}))
	t.Cleanup(server.Close)
	entry := func(change func(*client.InboxRun)) client.InboxEntry {
		run := client.InboxRun{
			StopContext: &client.StopContext{ID: "stop_1"}, HeldProposal: &client.Proposal{ActionDigest: "d"},
			OpenRecoveries: []client.Recovery{client.RecoveryApprove, client.RecoveryDecline},
		}
		change(&run)
		return client.InboxEntry{Kind: client.InboxKindPausedRun, Run: &run}
	}

	results := settle.Each(t.Context(), Must(client.New(server.URL, "token"))(t), []client.InboxEntry{
		entry(func(*client.InboxRun) {}),
		entry(func(run *client.InboxRun) { run.OpenRecoveries = run.OpenRecoveries[1:] }),
		entry(func(run *client.InboxRun) { run.HeldRepeats = &client.Permit{Outcome: client.ReceiptStatusSucceeded} }),
		entry(func(run *client.InboxRun) { run.StopContext.ID = "" }),
	}, approve)
	require.Equal(t, []settle.Outcome{settle.Waiting, settle.Skipped, settle.Skipped, settle.Skipped}, outcomes(results))
}
