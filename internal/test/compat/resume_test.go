package compat_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// These go on with the work of every release's sample, so they must keep to what the oldest holds.

func (s *scene) requireRemembered(t *testing.T, w *World) {
	t.Helper()
	ctx := t.Context()
	require.Equal(t, 3, Must(w.Client.Factory(ctx, "shop"))(t).Version, "the definition was applied again, and is no change")
	require.Equal(t, s.Shipped, Must(w.CreateWorkOrder(ctx, firstOrder()))(t).ID)
	require.Equal(t, awkward, Must(w.WorkOrder(ctx, s.Shipped))(t).Goal)
	require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(s.Revoked).Me(ctx)))
	for update, err := range w.WatchCards(ctx, client.FeedOptions{After: s.Cursor}) {
		require.NoError(t, err)
		require.Equal(t, "Feature", update.Object.Title)
		break
	}
}

func (s *scene) finishRuns(t *testing.T, w *World) {
	t.Helper()
	ctx := t.Context()
	reader := w.WithToken(s.Credential)
	Must(reader.ClaimPermit(ctx, s.Permit, client.PermitClaimInput{Action: action("balance", "{}")}))(t)
	Must(reader.SendReceipt(ctx, s.Permit, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(t)

	Must(w.ClarifyRun(ctx, client.RunMessageInput{RunID: s.Asking, Message: "Yes."}))(t)
	approve(t, w, s.Approving)
	carryOut(t, attach(t, w, s.Worker, s.Approving), pay("A-1"))

	require.Equal(t, "UNRESOLVED_DISPATCH", Code(w.RetryRun(ctx, client.RunRetryInput{RunID: s.Unsure})))
	dispatch := Must(w.Run(ctx, s.Unsure))(t).UnresolvedDispatches[0]
	Must(w.ReconcileRun(ctx, client.RunReconcileInput{RunID: s.Unsure, PermitID: dispatch.ID, Happened: true, Note: "The bank has it."}))(t)
	Must(w.RetryRun(ctx, client.RunRetryInput{RunID: s.Unsure}))(t)

	for _, runID := range []string{s.Reading, s.Asking, s.Approving, s.Unsure} {
		run := Must(attach(t, w, s.Worker, runID).CompleteRun(ctx, client.RunCompleteInput{RunID: runID}))(t)
		require.Equal(t, client.RunStatusCompleted, run.Status)
	}

	_, credential := startRun(t, w, s.Worker, "Pay twice")
	again := Must(w.WithToken(credential).Propose(ctx, pay("A-2"), client.ProposeOptions{Claim: true}))(t)
	require.Equal(t, client.VerdictRejected, again.Verdict, "the once key is still held")
}

func (s *scene) finishOrders(t *testing.T, w *World) {
	t.Helper()
	ctx := t.Context()
	publish(t, w)

	items := Must(client.Collect(w.WorkOrderItems(ctx, s.Replanned)))(t)
	Must(w.AcceptItems(ctx, s.Replanned, items[len(items)-1].ID))(t)
	w.Claim("writer").Complete("")

	// The lost job is enqueued again, and its decision climbs to a person as the stuck card's did.
	w.Advance(time.Minute)
	open := w.OpenDecisions()
	require.Len(t, open, 2)
	for _, decision := range open {
		Must(w.ResolveDecision(ctx, client.DecisionResolveInput{DecisionID: decision.ID, Action: client.DecisionActionRetry}))(t)
		build(w)
		publish(t, w)
	}
	for _, id := range []string{s.Waiting, s.Replanned, s.Stuck, s.Undecided} {
		require.Equal(t, client.WorkOrderStatusCompleted, Must(w.WorkOrder(ctx, id))(t).Status)
	}
}
