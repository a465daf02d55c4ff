package gate_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func (a agent) correct(p permit, statementID string, happened bool) reply {
	a.t.Helper()
	return a.person("reconcile", fmt.Sprintf(`{"permitId":%q,"happened":%t,"note":"I looked again.","corrects":%q}`, p.ID, happened, statementID))
}

// statementID names a person's latest statement about the run's one reconciled action.
func (a agent) statementID() string {
	a.t.Helper()
	var run struct {
		ReconciledDispatches []struct{ Statement struct{ ID string } }
	}
	require.NoError(a.t, json.Unmarshal([]byte(a.read("reconciledDispatches { statement { id } }")), &run))
	require.Len(a.t, run.ReconciledDispatches, 1)
	return run.ReconciledDispatches[0].Statement.ID
}

func TestAnEntryShowsTheActionAndTheStatementOnceItIsReconciled(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		is(t, "OK", a.reconcile(a.do(`pay {"amount":5}`, "UNKNOWN"), true))

		entry := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)[0]
		require.Equal(t, `"Settle up" is paused. owner says that its action happened. Retry the run, or revoke it.`, entry.Summary)
		require.JSONEq(t, `{"amount":5}`, string(entry.Dispatches[0].Proposal.Arguments))
		require.Equal(t, "I asked the bank.", entry.Dispatches[0].Receipts[1].Note)
	})
}

func TestAWrongStatementIsCorrectedByALaterOneThatNamesIt(t *testing.T) {
	const bill = `bill {"invoice":"7"}`
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		p := a.do(bill, "UNKNOWN")
		is(t, "OK", a.reconcile(p, false))
		wrong := a.statementID()

		is(t, "RECOVERY_NOT_ALLOWED", a.reconcile(p, true))
		require.Equal(t, map[string]int{"OK": 1, "CONFLICT": 3}, Race(4, func(int) string { return a.correct(p, wrong, true).result() }))
		is(t, "REJECTED", start(t, w, "open").begin(bill))

		is(t, "OK", a.correct(p, a.statementID(), false))
		start(t, w, "open").do(bill, "SUCCEEDED")
		require.Equal(t, []string{"dispatch.reconciled", "dispatch.reconciled", "dispatch.reconciled"}, a.events()[len(a.events())-3:])
	})
}

func TestACorrectionReachesAHeldRepeatAndNamesOneThatIsDone(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		is(t, "APPROVAL_REQUIRED", a.begin("erase"))
		a = a.approved()
		p := a.do("erase", "UNKNOWN")
		is(t, "OK", a.reconcile(p, false))
		erasing, held := start(t, w, "open"), start(t, w, "open")
		is(t, "APPROVAL_REQUIRED", held.begin("erase"))
		is(t, "APPROVAL_REQUIRED", erasing.begin("erase"))
		again := erasing.approved().do("erase", "SUCCEEDED")
		require.JSONEq(t, `{"heldRepeats":null}`, held.read("heldRepeats { id }"))

		is(t, "OK", a.correct(p, a.statementID(), true))
		require.JSONEq(t, fmt.Sprintf(`{"heldRepeats":{"id":%q}}`, p.ID), held.read("heldRepeats { id }"))
		require.Contains(t, a.read("messages { text }"), "It may have happened twice, since "+erasing.runID+" went on to do it again under "+again.ID)
	})
}

func TestACorrectionCannotDenyAnActionThatCouldStillStart(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		p := a.dispatch("note")
		is(t, "OK", a.reconcile(p, true))
		is(t, "RECOVERY_NOT_ALLOWED", a.correct(p, a.statementID(), false))
		w.Advance(time.Minute)
		is(t, "OK", a.correct(p, a.statementID(), false))
	})
}

func TestAnUnknownOutcomeIsInTheInboxAsSoonAsItsRunEnds(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		revoked := start(t, w, "open")
		p := revoked.do("note", "UNKNOWN")
		is(t, "OK", revoked.person("revoke", ""))
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		is(t, "OK", revoked.reconcile(p, false))

		orderID := w.Place("a w/pay")
		cancelled := take(t, w, "clerk")
		p = cancelled.dispatch("note")
		Must(w.CancelWorkOrder(t.Context(), orderID))(t)
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		is(t, "OK", cancelled.receipt(p, "SUCCEEDED"))
		require.Empty(t, w.Waiting())
	})
}
