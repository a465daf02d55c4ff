package recovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const till = `
format: 1
name: till
workflows:
  w:
    intakes: [charge]
    stations:
      charge: {queue: clerk, policy: payments, next: done}
policies:
  payments:
    actions: {pay: {effect: transaction}}
    rules: [{allow: "true"}]
`

// paying returns a run that has claimed a payment, and the permit's ID.
func paying(t *testing.T, w *World) (*Held, string) {
	t.Helper()
	w.Place("a w/charge")
	run := w.Claim("clerk")
	return run, Must(run.As.Propose(t.Context(), client.Action{Name: "pay"}, client.ProposeOptions{Claim: true}))(t).Permit.ID
}

func TestReconcilingIsOpenWhileAnActionIsUnresolvedOrItsReceiptsDisagree(t *testing.T) {
	t.Parallel()
	EachWorld(t, till, func(t *testing.T, w *World) {
		run, permitID := paying(t, w)
		open := func() []client.Recovery { return Must(w.Run(t.Context(), run.ID))(t).OpenRecoveries }
		require.Equal(t, []client.Recovery{client.RecoveryReconcile}, open())

		Must(run.As.SendReceipt(t.Context(), permitID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(t)
		require.Empty(t, open())

		Must(run.As.SendReceipt(t.Context(), permitID, client.ReceiptInput{Status: client.ReceiptStatusFailed}))(t)
		require.Equal(t, []client.Recovery{client.RecoveryReconcile}, open())

		Must(w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: permitID, Happened: true, Note: "It is on the statement."}))(t)
		require.Empty(t, open())
	})
}

func TestAnEarlyDenialThatItHappenedIsToldHowManySecondsToWait(t *testing.T) {
	t.Parallel()
	EachWorld(t, till, func(t *testing.T, w *World) {
		run, permitID := paying(t, w)
		w.Advance(2700 * time.Millisecond)
		_, err := w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: permitID, Note: "It is not on the statement."})
		require.ErrorContains(t, err, "wait 58s,")
	})
}
