package supervisor_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

// splitsB has the parts of b done at stations of their own, so that a test can finish either first.
var splitsB = plans(item("first", "docs/write", `"b"`, "") + "," + item("second", "build/implement", `"b"`, ""))

func itemID(t *testing.T, w *World, orderID, key string) string {
	t.Helper()
	for _, item := range Must(client.Collect(w.WorkOrderItems(t.Context(), orderID)))(t) {
		if item.Key == key {
			return item.ID
		}
	}
	require.FailNow(t, "no item has the key "+key)
	return ""
}

func acceptAll(t *testing.T, w *World, id string) {
	t.Helper()
	Must(w.AcceptItems(t.Context(), id, proposed(t, w, id)...))(t)
}

func requireGiven(t *testing.T, run *Held, title, input string) {
	t.Helper()
	require.Equal(t, title, run.Task)
	require.JSONEq(t, input, string(run.Card.Input))
}

// finishA orders a, and b with an input, and finishes a.
func finishA(t *testing.T, w *World, inputOfB string) (orderID string) {
	t.Helper()
	orderID = Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: w.Factory, Goal: "Write it all", Items: []client.WorkOrderItemInput{
		{Key: "a", Title: "a", Intake: "docs/write"},
		{Key: "b", Title: "b", Intake: "docs/write", Input: json.RawMessage(inputOfB)},
	}}))(t).ID
	w.Claim("writer").Complete("")
	return orderID
}

func TestEachReplanRunsTheCardAsItWasLastEdited(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := finishA(t, w, `"old"`)
		cardID := w.Claim("writer").Fail("RUNTIME_ERROR").Card.ID
		w.Edit(cardID, "Before planning", `1`)
		replan(t, w, id)
		acceptAll(t, w, id)
		cover := w.Claim("writer")
		requireGiven(t, cover, "Before planning", `1`)

		cover.Fail("RUNTIME_ERROR")
		replan(t, w, id)
		w.Edit(cover.Card.ID, "While proposed", `2`)
		acceptAll(t, w, id)
		cover = w.Claim("writer")
		requireGiven(t, cover, "While proposed", `2`)

		w.Edit(cover.Card.ID, "Then dropped", `null`)
		Must(w.DropCards(t.Context(), cover.Card.ID))(t)
		replan(t, w, id)
		acceptAll(t, w, id)
		requireGiven(t, w.Claim("writer"), "Then dropped", `null`)
	})
}

func TestAReplanTakesAnEditOfTheChildThatWasStuck(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := w.Place("a hotfix/triage", "b release/publish")
		w.Claim("senior").Complete("")
		w.Claim("coder").Complete("")
		w.Edit(w.Claim("writer").Fail("RUNTIME_ERROR").Card.ID, "", `"mended"`)
		replan(t, w, id)
		acceptAll(t, w, id)
		requireGiven(t, w.Claim("writer"), "b", `"mended"`)
	})
}

func TestAPlannerIsAskedAgainIfATitleChangesWhileItThinks(t *testing.T) {
	EachModelWorld(t, unsupervised("  planner: {", "  planner: {model: stand-in/big, "), func(t *testing.T, w *World, m *llmtest.Server) {
		id := finishA(t, w, `"old"`)
		cardID := w.Claim("writer").Fail("RUNTIME_ERROR").Card.ID
		Must(w.ReplanWorkOrder(t.Context(), id))(t)
		release := thinking(t, w, m, llmtest.Output(coversB))
		w.Edit(cardID, "Something else", `"new"`)
		m.Reply(splitsB)
		release()

		require.Contains(t, m.Calls()[1].Messages[0].Text, `"title":"Something else"`)
		require.Equal(t, []string{"a FINISHED", "b UNMET", "first PROPOSED", "second PROPOSED"}, w.Items(id))
		require.Equal(t, 2, w.Order(id).ReplansLeft)

		require.Equal(t, "CONFLICT", Code(w.EditCard(t.Context(), client.CardEditInput{CardID: cardID, Title: "A third thing"})),
			"the parts were written for the title that it has")
		w.Edit(cardID, "Something else", `"newer"`)
		acceptAll(t, w, id)
		requireGiven(t, w.Claim("writer"), "More", `"newer"`)
		requireGiven(t, w.Claim("coder"), "More", `"newer"`)
	})
}

func TestACoverOfSeveralItemsLosesNoneOfTheirInputs(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		for inputOfC, want := range map[string]string{`1`: `1`, `null`: `1`, `2`: `{"b":1,"c":2}`} {
			id := w.Place("a docs/write", "b docs/write", "c docs/write")
			w.Claim("writer").Complete("")
			for _, input := range []string{`1`, inputOfC} {
				w.Edit(w.Claim("writer").Fail("RUNTIME_ERROR").Card.ID, "", input)
			}
			m.Reply(plans(item("both", "docs/write", `"b","c"`, "")))
			replan(t, w, id)
			acceptAll(t, w, id)
			requireGiven(t, w.Claim("writer"), "More", want)
		}
	})
}

func TestASplitItemIsMetOnlyByAllOfItsPartsInAnyOrder(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		const met, unmet = "b COVERED, c ACTIVE", "b UNMET, c WAITING"
		for steps, want := range map[string]string{
			"accept first, finish writer, accept second, finish coder": met,
			"accept first, accept second, finish coder, finish writer": met,
			"accept first, finish writer, reject second":               unmet,
			"accept first, reject second, finish writer":               unmet,
			"reject second, accept first, finish writer":               unmet,
		} {
			id := partlyMet(w)
			stuck := w.OpenDecision().Card.ID
			m.Reply(splitsB)
			replan(t, w, id)
			for step := range strings.SplitSeq(steps, ", ") {
				require.Equal(t, "c WAITING", w.Items(id)[2], "%s: before %s", steps, step)
				switch verb, name, _ := strings.Cut(step, " "); verb {
				case "accept":
					Must(w.AcceptItems(t.Context(), id, itemID(t, w, id, name)))(t)
				case "reject":
					Must(w.RejectItems(t.Context(), id, itemID(t, w, id, name)))(t)
				case "finish":
					w.Claim(name).Complete("")
				}
			}
			require.Equal(t, want, strings.Join(w.Items(id)[1:3], ", "), steps)
			require.Equal(t, client.CardStatusDropped, Must(w.Card(t.Context(), stuck))(t).Status, steps)
			if want == unmet {
				require.Equal(t, []string{"WORK_ORDER"}, w.Waiting(), steps)
			} else {
				require.Empty(t, w.Waiting(), steps)
			}
			Must(w.CancelWorkOrder(t.Context(), id))(t)
		}
	})
}

func TestPartsThatFinishAtOnceMeetTheirItemOnce(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		for range 5 {
			id := partlyMet(w)
			m.Reply(splitsB)
			replan(t, w, id)
			acceptAll(t, w, id)
			finishAtOnce(t, w.Claim("writer"), w.Claim("coder"))
			w.Claim("senior").Complete("")
			require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
		}
	})
}

func finishAtOnce(t *testing.T, runs ...*Held) {
	t.Helper()
	require.Equal(t, map[string]int{"": len(runs)}, Race(len(runs), func(i int) string {
		return Code(runs[i].As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: runs[i].ID}))
	}))
}

func TestProposalsAreWithdrawnWhenTheirOriginalsFinishAtOnce(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		for range 5 {
			id := w.Place("a docs/write", "b docs/write", "c docs/write")
			w.Claim("writer").Complete("")
			b, c := w.Claim("writer").Fail("RUNTIME_ERROR"), w.Claim("writer").Fail("RUNTIME_ERROR")
			m.Reply(plans(item("one", "docs/write", `"b"`, "") + "," + item("both", "docs/write", `"b","c"`, `"one"`)))
			replan(t, w, id)
			Must(w.RestartCards(t.Context(), b.Card.ID, c.Card.ID))(t)
			finishAtOnce(t, w.Claim("writer"), w.Claim("writer"))

			require.Equal(t, []string{"one REJECTED", "both REJECTED"}, w.Items(id)[3:])
			require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
			require.Empty(t, w.Waiting())
		}
	})
}

func TestProgressCountsWhatWasOrdered(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		id := partlyMet(w)
		requireProgress := func(met, unmet int) {
			t.Helper()
			require.Equal(t, client.WorkOrderProgress{Ordered: 3, Met: met, Unmet: unmet}, w.Order(id).Progress)
		}
		for range 2 {
			requireProgress(1, 1)
			replan(t, w, id)
			requireProgress(1, 1)
			acceptAll(t, w, id)
			requireProgress(1, 0)
			w.Claim("writer").FailAlone("RUNTIME_ERROR")
		}
		requireProgress(1, 1)
		w.Decide("RETRY")
		w.Claim("writer").Complete("")
		requireProgress(2, 0)
		require.Equal(t, []string{"a docs/write DONE", "b docs/write DROPPED", "b docs/write DROPPED", "b docs/write DONE", "c hotfix/triage QUEUED"}, w.Board())
	})
}

var payment = client.Action{Name: "pay"}

// paying is a factory whose writers act through the gate, and whose planner is a model.
func paying() string {
	return unsupervised("write: {queue: writer,", "write: {queue: writer, policy: open,", "  planner: {", "  planner: {model: stand-in/big, ") +
		`policies: {open: {actions: {pay: {effect: transaction}}, rules: [{allow: "true"}]}}`
}

func TestWhatARejectedPartLeftCanBeReplannedWithoutRepeatingTheOtherPart(t *testing.T) {
	EachModelWorld(t, paying(), func(t *testing.T, w *World, m *llmtest.Server) {
		id := partlyMet(w)
		m.Reply(splitsB, llmtest.Output(coversB))
		replan(t, w, id)
		Must(w.RejectItems(t.Context(), id, itemID(t, w, id, "second")))(t)
		acceptAll(t, w, id)
		first := w.Claim("writer")
		first.Report(first.Begin(payment), client.ReceiptStatusSucceeded)
		first.Complete("")

		replan(t, w, id)
		require.Contains(t, m.Calls()[1].Messages[0].Text, `[\"first\"] finished and [\"second\"] did not`)
		acceptAll(t, w, id)
		require.Nil(t, w.Claim("writer").Begin(payment).Permit, "a person must approve a repeat")
	})
}

func TestAReplanIsRefundedIfADispatchBecomesUnresolvedBeforePlanning(t *testing.T) {
	EachModelWorld(t, paying(), func(t *testing.T, w *World, m *llmtest.Server) {
		id := partlyMet(w)
		w.HoldJobs = true
		Must(w.ReplanWorkOrder(t.Context(), id))(t)
		w.Decide("RETRY")
		again := w.Claim("writer")
		again.Begin(payment)
		again.Fail("RUNTIME_ERROR")
		w.RunJobs()

		after := w.Order(id)
		require.Equal(t, client.ReplanStatusRefunded, after.Replans[0].Status)
		require.Contains(t, after.Replans[0].Reason, "Reconcile")
		require.Equal(t, 3, after.ReplansLeft)
		require.Empty(t, m.Calls())
	})
}

func TestADisputeOutlivesTheCoveredCard(t *testing.T) {
	EachModelWorld(t, paying(), func(t *testing.T, w *World, m *llmtest.Server) {
		id := w.Place("a docs/write", "b docs/write", "c hotfix/triage")
		w.Claim("writer").Complete("")
		original := w.Claim("writer")
		paid := original.Begin(payment)
		original.Report(paid, client.ReceiptStatusFailed)
		original.Fail("RUNTIME_ERROR")
		m.Reply(llmtest.Output(coversB))
		replan(t, w, id)
		acceptAll(t, w, id)

		original.Report(paid, client.ReceiptStatusSucceeded)
		w.Claim("writer").Complete("")
		require.Equal(t, client.CardStatusDropped, Must(w.Card(t.Context(), original.Card.ID))(t).Status)
		require.Equal(t, []string{"DISPATCH"}, w.Waiting())
		Must(w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: original.ID, PermitID: paid.Permit.ID, Happened: true, Note: "I looked."}))(t)
		require.Empty(t, w.Waiting())
	})
}
