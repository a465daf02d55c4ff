package settle_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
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
	return shownTo(t, w.Client)
}

func shownTo(t *testing.T, api *client.Client) []client.InboxEntry {
	t.Helper()
	return Must(client.Collect(api.Inbox(t.Context(), client.InboxFilter{})))(t)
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

func TestAGroupThatNeedsTwoPeopleWaitsForTheSecondAndCountsNobodyTwice(t *testing.T) {
	EachWorld(t, strings.Replace(shop, `ask: "true"`, `ask: "true", approvals: 2`, 1), func(t *testing.T, w *World) {
		w.Place("a w/pay", "b w/pay")
		runs := []*Held{w.Claim("payer"), w.Claim("payer")}
		for i, run := range runs {
			run.Begin(pay(i))
		}
		ada, bo := w.Person("ada", client.TokenRoleOperator).Client, w.Person("bo", client.TokenRoleOperator).Client
		shown := shownTo(t, ada)
		require.Equal(t, 2, shown[0].GroupSize)
		require.Equal(t, []settle.Outcome{settle.Waiting, settle.Waiting}, outcomes(settle.Each(t.Context(), ada, shown, approve)))
		require.Equal(t, []settle.Outcome{settle.Refused, settle.Refused}, outcomes(settle.Each(t.Context(), ada, shown, approve)))
		for api, why := range map[*client.Client]string{ada: "you have approved it already", w.Client: "this token belongs to no person"} {
			again := settle.Each(t.Context(), api, shownTo(t, api), approve)
			require.Equal(t, []settle.Outcome{settle.Skipped, settle.Skipped}, outcomes(again))
			require.Contains(t, again[0].Message, why)
		}

		require.Equal(t, []settle.Outcome{settle.Settled, settle.Settled}, outcomes(settle.Each(t.Context(), bo, shownTo(t, bo), approve)))
		for i, run := range runs {
			run.Attach()
			require.Equal(t, client.VerdictPermitted, run.Begin(pay(i)).Verdict)
		}
	})
}

func TestAGroupsApprovalPassesOnlyTheTotalThatItWasShownToPass(t *testing.T) {
	counted := strings.Replace(shop, "rules:", "totals: {paid: {sum: arguments.amount, max: 100, per: 1d}}, rules:", 1)
	EachWorld(t, counted, func(t *testing.T, w *World) {
		w.Place("a w/pay", "b w/pay", "c w/pay")
		runs := []*Held{w.Claim("payer"), w.Claim("payer"), w.Claim("payer")}
		for i, run := range runs {
			run.Begin(pay(60 + i))
		}
		approveAndGoOn := func(from int) (verdicts []client.Verdict) {
			shown := inbox(t, w)
			require.Equal(t, len(runs)-from, shown[0].GroupSize)
			settle.Each(t.Context(), w.Client, shown, approve)
			for i := from; i < len(runs); i++ {
				runs[i].Attach()
				verdicts = append(verdicts, runs[i].Begin(pay(60+i)).Verdict)
			}
			return verdicts
		}
		require.Equal(t, []client.Verdict{client.VerdictPermitted, client.VerdictStopped, client.VerdictStopped}, approveAndGoOn(0))
		require.Contains(t, inbox(t, w)[0].Summary, "It would exceed the total paid")
		require.Equal(t, []client.Verdict{client.VerdictPermitted, client.VerdictPermitted}, approveAndGoOn(1))
	})
}

func TestARepeatAndAStopWithNoIDAreNeverSent(t *testing.T) {
	t.Parallel()
	entry := func(stopID string, repeats *client.Permit) client.InboxEntry {
		return client.InboxEntry{Kind: client.InboxKindPausedRun, Run: &client.InboxRun{
			StopContext: &client.StopContext{ID: stopID}, HeldProposal: &client.Proposal{ActionDigest: "d"}, HeldRepeats: repeats,
			OpenRecoveries: []client.Recovery{client.RecoveryApprove},
		}}
	}
	require.NotEmpty(t, settle.Offers(entry("stop_1", nil)))
	results := settle.Each(t.Context(), nil, []client.InboxEntry{entry("stop_1", &client.Permit{Outcome: client.ReceiptStatusSucceeded}), entry("", nil)}, approve)
	require.Equal(t, []settle.Outcome{settle.Skipped, settle.Skipped}, outcomes(results))
}
