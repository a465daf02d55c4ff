package client_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func holding(t *testing.T, owner *client.Client, name string, role client.TokenRole) *client.Client {
	t.Helper()
	token := Must(owner.CreateToken(t.Context(), client.TokenCreateInput{Name: name, Role: role}))(t)
	return owner.WithToken(token.Secret)
}

func TestAnActionIsApprovedClaimedAndReconciled(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	owner, _ := startShop(t, SQLite)
	Must(owner.ApplyFactory(ctx, client.FactoryApplyInput{Definition: bank}))(t)
	worker, pay := holding(t, owner, "clerk", client.TokenRoleWorker), payment("A", 700).Action
	start := client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay up", IdempotencyKey: "today"}
	first, again := Must(worker.StartRun(ctx, start))(t), Must(worker.StartRun(ctx, start))(t)
	require.Equal(t, first.ID, again.ID)

	agent := worker.WithToken(again.Credential)
	stopped, err := agent.Propose(ctx, pay, client.ProposeOptions{Rationale: "It is due.", Observation: &client.ObservationInput{Text: "An invoice"}})
	require.NoError(t, err)
	require.Equal(t, client.VerdictStopped, stopped.Verdict)
	run := Must(agent.Run(ctx, first.ID))(t)
	digest := run.HeldProposal.ActionDigest
	Must(owner.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, ActionDigest: digest}))(t)
	lease := Must(worker.AttachRun(ctx, client.RunAttachInput{RunID: run.ID}))(t)
	require.Equal(t, digest, lease.Run.Messages[0].ActionDigest)

	agent = worker.WithToken(lease.Credential)
	permitted := Must(agent.Propose(ctx, pay, client.ProposeOptions{IdempotencyKey: "step-2"}))(t)
	resent := Must(agent.Propose(ctx, pay, client.ProposeOptions{IdempotencyKey: "step-2"}))(t)
	require.Equal(t, permitted.AttemptID, resent.AttemptID)
	permitID := permitted.Permit.ID
	for range 2 {
		permit := Must(agent.ClaimPermit(ctx, permitID, client.PermitClaimInput{Action: pay, IdempotencyKey: "claim"}))(t)
		require.True(t, permit.Claimed)
	}
	_, err = agent.ClaimPermit(ctx, permitID, client.PermitClaimInput{Action: pay})
	require.Equal(t, client.CodePermitInvalid, client.CodeOf(err))

	Must(agent.SendReceipt(ctx, permitID, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))(t)
	run = Must(agent.Run(ctx, run.ID))(t)
	require.Equal(t, permitID, run.UnresolvedDispatches[0].ID)
	Must(owner.ReconcileRun(ctx, client.RunReconcileInput{RunID: run.ID, PermitID: permitID, Note: "It is not in the books."}))(t)

	attempts := Must(client.Collect(owner.Attempts(ctx, run.ID)))(t)
	require.Len(t, attempts, 2)
	require.Equal(t, "It is due.", attempts[0].Message)
	require.Equal(t, "An invoice", attempts[0].Observation.Text)
	require.Equal(t, client.ReceiptStatusFailed, attempts[1].Permit.Outcome)
	require.Equal(t, "It is not in the books.", attempts[1].Permit.Receipts[1].Note)

	replay := Must(owner.ReplayPolicy(ctx, client.PolicyReplayInput{Definition: strings.Replace(bank, "ask:", "deny:", 1)}))(t)
	require.Len(t, replay.Changes, 2)
	require.Equal(t, client.RulingDeny, replay.Changes[0].Ruling)
}

func TestAServiceListsAndSendsWhatItOwes(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), openDesk(t, SQLite)
	bank := holding(t, d.owner, "bank", client.TokenRoleService)
	Must(d.AsRun().Propose(ctx, client.Action{Name: "wire", Arguments: json.RawMessage(`{"amount":7}`)}, client.ProposeOptions{Claim: true}))(t)

	owed := Must(bank.OwedPermits(ctx))(t)
	require.Len(t, owed, 1)
	require.JSONEq(t, `{"amount":7}`, string(owed[0].Proposal.Arguments))
	permit, err := bank.SendServiceReceipt(ctx, owed[0].ID, client.ServiceReceiptInput{ActionDigest: owed[0].ActionDigest, Status: client.ReceiptStatusSucceeded, Reference: "TX-1"})
	require.NoError(t, err)
	require.False(t, permit.Unresolved)
	owed = Must(bank.OwedPermits(ctx))(t)
	require.Empty(t, owed)
}

func TestAnEditNarrowsALiveRunsCatalogAndNeverWidensIt(t *testing.T) {
	withActions := func(actions string) string {
		return "format: 1\nname: desk\npolicies: {tools: {actions: {" + actions + "}}}"
	}
	EachWorld(t, withActions("look: {effect: read, arguments: {type: object}}, pay: {}"), func(t *testing.T, w *World) {
		started := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: w.Factory, Policy: "tools", Task: "Pay"}))(t)
		catalog := func() client.Catalog {
			return Must(w.WithToken(started.Credential).Catalog(t.Context(), started.ID))(t)
		}
		require.Equal(t, client.CatalogAction{Name: "look", Effect: client.EffectRead, Arguments: []byte(`{"type":"object"}`)}, catalog()[0])

		w.Apply(withActions(`"*": {}`))
		require.True(t, catalog().Lists("pay"))
		require.False(t, catalog().Lists("refund"))

		w.Apply(withActions("look: {}, refund: {}"))
		require.Len(t, catalog(), 1)
		require.True(t, catalog().Lists("look"))
	})
}
