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

// paying returns a run that has claimed the permit for a payment.
func paying(w *World) (*Held, client.Answer) {
	w.Place("a w/charge")
	run := w.Claim("clerk")
	return run, run.Begin(client.Action{Name: "pay"})
}

func TestReconcilingIsOpenWhileAnActionIsUnresolvedOrItsReceiptsDisagree(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		run, payment := paying(w)
		open := func() []client.Recovery { return Must(w.Run(t.Context(), run.ID))(t).OpenRecoveries }
		require.Equal(t, []client.Recovery{client.RecoveryReconcile}, open())

		run.Report(payment, client.ReceiptStatusSucceeded)
		require.Empty(t, open())

		run.Report(payment, client.ReceiptStatusFailed)
		require.Equal(t, []client.Recovery{client.RecoveryReconcile}, open())

		Must(w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: payment.Permit.ID, Happened: true, Note: "It is on the statement."}))(t)
		require.Empty(t, open())
	})
}

func TestAnEarlyDenialThatItHappenedIsToldHowManySecondsToWait(t *testing.T) {
	EachWorld(t, till, func(t *testing.T, w *World) {
		run, payment := paying(w)
		w.Advance(2700 * time.Millisecond)
		_, err := w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: payment.Permit.ID, Note: "It is not on the statement."})
		require.ErrorContains(t, err, "wait 58s,")
	})
}
