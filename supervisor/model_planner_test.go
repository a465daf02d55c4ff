package supervisor_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

// planning has a model for its planner only. Its factory supervisor replans when it can.
func planning(autonomy string) string {
	return shopWith("autonomy: suggest", "autonomy: "+autonomy, "  planner: {", "  planner: {model: stand-in/big, ")
}

func item(key, intake, covers, dependsOn string) string {
	return fmt.Sprintf(`{"key":%q,"title":"More","intake":%q,"guidance":"","covers":[%s],"dependsOn":[%s]}`, key, intake, covers, dependsOn)
}

func plans(items string) llmtest.Answer { return llmtest.Output(`{"items":[` + items + `]}`) }

func TestAReplanThatAddsNothingSaysWhyAndAsksAPerson(t *testing.T) {
	rows := []struct {
		answer llmtest.Answer
		status client.ReplanStatus
		reason string
	}{
		{plans(item("n", "docs/write", "", "")), "INVALID", "must cover at least one unmet item"},
		{plans(item("n", "docs/write", `"a"`, "")), "INVALID", `"a" is not an unmet item`},
		{plans(item("n", "docs/write", `"b"`, `"b"`)), "INVALID", `cannot depend on "b"`},
		{plans(item("n", "docs/write", `"b"`, `"c"`)), "INVALID", "wait for each other: n → c → b → n"},
		{plans(item("n", "docs/write", `"b"`, "") + "," + item("a", "docs/write", `"b"`, "")), "INVALID", "already the key"},
		{plans(item("n", "build/review", `"b"`, "")), "INVALID", "is not an intake"},
		{llmtest.Refusal("No."), "INVALID", "refused"},
		{plans(""), "PLANNED", "proposed nothing"},
		{llmtest.Status(http.StatusServiceUnavailable, "{}"), "REFUNDED", "stand-in/big"},
	}
	EachModelWorld(t, planning("act"), func(t *testing.T, w *World, m *llmtest.Server) {
		for i, row := range rows {
			m.Reply(row.answer)
			after := w.Order(partlyMet(w))

			require.Equal(t, row.status, after.Replans[0].Status, row.reason)
			require.Contains(t, after.Replans[0].Reason, row.reason)
			require.Equal(t, row.status == "REFUNDED", after.ReplansLeft == 3, row.reason)
			require.Equal(t, []string{"a FINISHED", "b UNMET", "c WAITING"}, w.Items(after.ID), row.reason)
			require.Equal(t, []string{"FACTORY chief RULES REPLAN", "PERSON PENDING"}, w.Ladder()[3*i+1:], row.reason)
		}
		brief := m.Calls()[0].Messages[0].Text
		require.Contains(t, brief, `item's artifact "a" "page": "intro"`)
		require.Contains(t, brief, `unmet item "b": {"intake":"docs/write","title":"b","reason":"Stuck at docs/write. RUNTIME_ERROR`)
	})
}

func TestAnItemSplitInTwoIsMetWhenBothAre(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		id := partlyMet(w)
		m.Reply(plans(item("first", "docs/write", `"b"`, "") + "," + item("second", "docs/write", `"b"`, `"first"`)))
		replan(t, w, id)
		ids := proposed(t, w, id)
		require.Equal(t, "INVALID_INPUT", Code(w.AcceptItems(t.Context(), id, ids[1])), "it depends on one that is only proposed")
		require.Equal(t, "INVALID_INPUT", Code(w.RejectItems(t.Context(), id, ids[0])))
		Must(w.AcceptItems(t.Context(), id, ids...))(t)

		w.Claim("writer").Complete("")
		require.Equal(t, []string{"a FINISHED", "b COVERED", "c WAITING", "first FINISHED", "second ACTIVE"}, w.Items(id))
		w.Claim("writer").Complete("")
		require.Equal(t, "c ACTIVE", w.Items(id)[2])
	})
}

func TestAPlanIsCheckedAgainstTheOrderAsItIsWhenItComes(t *testing.T) {
	EachModelWorld(t, planning("suggest"), func(t *testing.T, w *World, m *llmtest.Server) {
		id := partlyMet(w)
		Must(w.ReplanWorkOrder(t.Context(), id))(t)
		release := thinking(t, w, m, llmtest.Output(coversB))
		w.Decide("RETRY")
		release()

		require.Equal(t, []string{"a FINISHED", "b ACTIVE", "c WAITING"}, w.Items(id))
		require.Equal(t, client.ReplanStatusInvalid, w.Order(id).Replans[0].Status)
	})
}
