package compat_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// requireFound looks for all work and every permit, whichever release stored them.
func requireFound(t *testing.T, w *World) {
	t.Helper()
	ctx := t.Context()
	for _, order := range Must(client.Collect(w.WorkOrders(ctx, client.WorkOrderFilter{})))(t) {
		require.Len(t, Must(client.Collect(w.WorkOrders(ctx, client.WorkOrderFilter{Search: order.ID + " " + order.Goal})))(t), 1, order.Goal)
	}
	for _, run := range Must(client.Collect(w.LatestRuns(ctx, client.RunFilter{Kind: []client.RunKind{client.RunKindWorker}})))(t) {
		require.Len(t, Must(client.Collect(w.Runs(ctx, client.RunFilter{Search: run.ID + " " + run.Task})))(t), 1, run.Task)
		if run.Status == client.RunStatusRunning || run.Status == client.RunStatusCompleted {
			require.NotNil(t, run.StartedAt, run.Task)
		}
	}
	permits := Must(client.Collect(w.Permits(ctx, client.PermitFilter{})))(t)
	require.NotEmpty(t, permits)
	for _, permit := range permits {
		require.Contains(t, Must(client.Collect(w.Permits(ctx, client.PermitFilter{Action: permit.Proposal.Action})))(t), permit)
	}
}
