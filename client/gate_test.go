package client_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
)

const gatedShop = shop + `
policies:
  till:
    actions:
      pay: {effect: transaction}
      wire: {effect: transaction, service: bank}
    rules:
      - ask: arguments.amount > 100
      - allow: "true"
`

// till is a run that stands alone, and those who have to do with it.
type till struct {
	owner, worker, agent *client.Client
	runID                string
}

func openTill(t *testing.T) till {
	t.Helper()
	owner, _ := startShop(t, servertest.SQLite)
	_, err := owner.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: gatedShop})
	require.NoError(t, err)
	worker := holding(t, owner, "clerk", client.TokenRoleWorker)
	start := client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay up", IdempotencyKey: "today"}
	first, err := worker.StartRun(t.Context(), start)
	require.NoError(t, err)
	again, err := worker.StartRun(t.Context(), start)
	require.NoError(t, err)
	require.Equal(t, first.ID, again.ID)
	return till{owner: owner, worker: worker, agent: worker.WithToken(again.Credential), runID: first.ID}
}

func holding(t *testing.T, owner *client.Client, name string, role client.TokenRole) *client.Client {
	t.Helper()
	token, err := owner.CreateToken(t.Context(), client.TokenCreateInput{Name: name, Role: role})
	require.NoError(t, err)
	return owner.WithToken(token.Secret)
}

func TestAnActionIsApprovedClaimedAndReconciled(t *testing.T) {
	t.Parallel()
	ctx, till := t.Context(), openTill(t)
	pay := client.Action{Name: "pay", Arguments: json.RawMessage(`{"amount":700}`)}

	stopped, err := till.agent.Propose(ctx, pay, client.ProposeOptions{Rationale: "It is due.", Observation: &client.ObservationInput{Text: "An invoice"}})
	require.NoError(t, err)
	require.Equal(t, client.VerdictStopped, stopped.Verdict)
	run, err := till.agent.Run(ctx, till.runID)
	require.NoError(t, err)
	digest := run.HeldProposal.ActionDigest
	_, err = till.owner.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, ActionDigest: digest})
	require.NoError(t, err)
	lease, err := till.worker.AttachRun(ctx, client.RunAttachInput{RunID: run.ID})
	require.NoError(t, err)
	require.Equal(t, digest, lease.Run.Messages[0].ActionDigest)

	agent := till.worker.WithToken(lease.Credential)
	permitted, err := agent.Propose(ctx, pay, client.ProposeOptions{IdempotencyKey: "step-2"})
	require.NoError(t, err)
	resent, err := agent.Propose(ctx, pay, client.ProposeOptions{IdempotencyKey: "step-2"})
	require.NoError(t, err)
	require.Equal(t, permitted.AttemptID, resent.AttemptID)
	permitID := permitted.Permit.ID
	for range 2 {
		permit, err := agent.ClaimPermit(ctx, permitID, client.PermitClaimInput{Action: pay, IdempotencyKey: "claim"})
		require.NoError(t, err)
		require.True(t, permit.Claimed)
	}
	_, err = agent.ClaimPermit(ctx, permitID, client.PermitClaimInput{Action: pay})
	require.Equal(t, client.CodePermitInvalid, client.CodeOf(err))

	_, err = agent.SendReceipt(ctx, permitID, client.ReceiptInput{Status: client.ReceiptStatusUnknown})
	require.NoError(t, err)
	run, err = agent.Run(ctx, run.ID)
	require.NoError(t, err)
	require.Equal(t, permitID, run.UnresolvedDispatches[0].ID)
	_, err = till.owner.ReconcileRun(ctx, client.RunReconcileInput{RunID: run.ID, PermitID: permitID, Note: "It is not in the books."})
	require.NoError(t, err)

	attempts, err := client.Collect(till.owner.Attempts(ctx, run.ID))
	require.NoError(t, err)
	require.Len(t, attempts, 2)
	require.Equal(t, "It is due.", attempts[0].Message)
	require.Equal(t, "An invoice", attempts[0].Observation.Text)
	require.Equal(t, client.ReceiptStatusFailed, attempts[1].Permit.Outcome)
	require.Equal(t, "It is not in the books.", attempts[1].Permit.Receipts[1].Note)

	replay, err := till.owner.ReplayPolicy(ctx, client.PolicyReplayInput{Definition: strings.Replace(gatedShop, "ask:", "deny:", 1)})
	require.NoError(t, err)
	require.Len(t, replay.Changes, 2)
	require.Equal(t, client.RulingDeny, replay.Changes[0].Ruling)
}

func TestAServiceListsAndSendsWhatItOwes(t *testing.T) {
	t.Parallel()
	ctx, till := t.Context(), openTill(t)
	bank := holding(t, till.owner, "bank", client.TokenRoleService)
	_, err := till.agent.Propose(ctx, client.Action{Name: "wire", Arguments: json.RawMessage(`{"amount":7}`)}, client.ProposeOptions{Claim: true})
	require.NoError(t, err)

	owed, err := bank.OwedPermits(ctx)
	require.NoError(t, err)
	require.Len(t, owed, 1)
	require.JSONEq(t, `{"amount":7}`, string(owed[0].Proposal.Arguments))
	permit, err := bank.SendServiceReceipt(ctx, owed[0].ID, client.ServiceReceiptInput{ActionDigest: owed[0].ActionDigest, Status: client.ReceiptStatusSucceeded, Reference: "TX-1"})
	require.NoError(t, err)
	require.False(t, permit.Unresolved)
	owed, err = bank.OwedPermits(ctx)
	require.NoError(t, err)
	require.Empty(t, owed)
}
