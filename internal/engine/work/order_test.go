package work_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAFaultyOrderIsRefusedWholeWithEveryFault(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		_, err := w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
			Factory: "shop", Goal: " ", Budget: &client.BudgetInput{Runs: new(-1), Time: "soon"},
			Items: []client.WorkOrderItemInput{
				{Key: "sound", Title: "t", Intake: "w/code"},
				{Key: "sound", Title: "", Intake: "w/cod"},
				{Key: "two\nlines", Title: "t", Intake: "w/code", DependsOn: []string{"sound", "suond"}},
				{Key: "hen", Title: "t", Intake: "w/code", DependsOn: []string{"egg"}},
				{Key: "egg", Title: "t", Intake: "w/code", DependsOn: []string{"hen"}},
				{Key: "self", Title: "t", Intake: "w/code", DependsOn: []string{"self"}},
			},
		})
		var refusal *client.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, client.CodeInvalidInput, refusal.Code)
		faults := map[string]string{}
		for _, fault := range refusal.Faults {
			faults[fault.Path] = fault.Message
		}
		want := map[string]string{
			"goal": "empty", "budget.runs": "negative", "budget.time": "duration",
			"items[1].key": "already", "items[1].title": "empty", "items[1].intake": "w/code",
			"items[2].key": "one line", "items[2].dependsOn[1]": "sound",
			"items[3].dependsOn": "hen → egg → hen", "items[5].dependsOn": "self → self",
		}
		require.Len(t, faults, len(want))
		for path, words := range want {
			require.Contains(t, faults[path], words, path)
		}

		for code, input := range map[string]client.WorkOrderCreateInput{
			"INVALID_INPUT":  {Factory: "shop", Goal: "g", Items: []client.WorkOrderItemInput{}},
			"NOT_FOUND":      {Factory: "nowhere", Goal: "g", Items: make([]client.WorkOrderItemInput, 1)},
			"LIMIT_EXCEEDED": {Factory: "shop", Goal: "g", Items: make([]client.WorkOrderItemInput, 1001)},
		} {
			require.Equal(t, code, Code(w.CreateWorkOrder(t.Context(), input)))
		}
		require.Empty(t, Must(client.Collect(w.WorkOrders(t.Context(), client.WorkOrderFilter{})))(t))
	})
}

func TestAResentOrderIsPlacedOnce(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		input := client.WorkOrderCreateInput{
			Factory: "shop", Goal: "g", IdempotencyKey: "k", Items: []client.WorkOrderItemInput{{Key: "a", Title: "a", Intake: "w/code"}},
		}
		replicas := w.Replicas()
		placed := Race(8, func(i int) string {
			made, err := replicas[i%2].CreateWorkOrder(t.Context(), input)
			return made.ID + Code(made, err)
		})
		require.Equal(t, map[string]int{w.CardAt("w/code").WorkOrder.ID: 8}, placed)
		requireBoard(t, w, "a w/code QUEUED")

		input.Goal = "another"
		require.Equal(t, "CONFLICT", Code(w.CreateWorkOrder(t.Context(), input)))
		require.Empty(t, Code(w.Token(client.TokenRoleIntake).CreateWorkOrder(t.Context(), input)), "each token has its own keys")
	})
}

func TestAnItemStartsOnceAllItsDependenciesAreMet(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		id := w.Place("last w/code left right left", "left w/code first", "right w/code first", "first w/code")
		for _, items := range [][]string{
			{"last WAITING", "left WAITING", "right WAITING", "first ACTIVE"},
			{"last WAITING", "left ACTIVE", "right ACTIVE", "first FINISHED"},
			{"last WAITING", "left FINISHED", "right ACTIVE", "first FINISHED"},
			{"last ACTIVE", "left FINISHED", "right FINISHED", "first FINISHED"},
		} {
			require.Equal(t, items, w.Items(id))
			require.Equal(t, client.WorkOrderStatusOpen, w.Order(id).Status)
			w.Claim("coder").Complete("")
		}
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
		require.Equal(t, "CONFLICT", Code(w.PauseWorkOrder(t.Context(), id)))
		require.Equal(t, "CONFLICT", Code(w.CancelWorkOrder(t.Context(), id)))
	})
}

// finishAtOnce claims n runs, and completes them in a race on the replicas.
func finishAtOnce(t *testing.T, w *World, replicas [2]*client.Client, n int) {
	t.Helper()
	runs := claimEach(w, n)
	for i, run := range runs {
		run.As = replicas[i%2].WithToken(run.Credential)
	}
	require.Equal(t, map[string]int{"": n}, Race(n, func(i int) string { return Code(finish(t, runs[i])) }))
}

func TestItemsThatFinishAtOnceStartTheirDependentAndCompleteTheirOrderOnce(t *testing.T) {
	EachWorld(t, line(plain, writing), func(t *testing.T, w *World) {
		const n = 10
		replicas := w.Replicas()

		items, keys := many(n)

		id := w.Place(items...)
		finishAtOnce(t, w, replicas, n)
		require.Equal(t, []string{"order.created", "order.completed"}, facts(t, w, id))

		w.Place(append(items, "notes w/write "+strings.Join(keys, " "))...)
		finishAtOnce(t, w, replicas, n)
		require.NotNil(t, w.Poll("writer"))
		require.Nil(t, w.Poll("writer"))
		require.Empty(t, w.Waiting())
	})
}

func TestWhicheverItemFinishesLastCompletesItsOrder(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		replicas := w.Replicas()
		for round := range 24 {
			items, _ := many(2 + round%4)
			id := w.Place(items...)
			finishAtOnce(t, w, replicas, len(items))
			require.Equal(t, []string{"order.created", "order.completed"}, facts(t, w, id))
		}
	})
}

func TestACancelledOrderStaysCancelledAndKeepsLateUsage(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		id := w.Place("done w/code", "stuck w/code", "asking w/code", "running w/code", "queued w/code", "later w/code running")
		w.Claim("coder").Complete("")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		asking, running := w.Claim("coder"), w.Claim("coder")
		asking.Ask("Which branch?")
		Must(w.CancelWorkOrder(t.Context(), id))(t)

		late := client.RunCompleteInput{RunID: running.ID, Usage: &client.UsageInput{OutputTokens: new(int64(9))}}
		require.Equal(t, "RUN_NOT_ACTIVE", Code(running.As.CompleteRun(t.Context(), late)))
		cancelled := w.Order(id)
		require.Equal(t, client.WorkOrderStatusCancelled, cancelled.Status)
		require.EqualValues(t, 9, *cancelled.Usage.OutputTokens)
		require.Equal(t, []string{"done FINISHED", "stuck CANCELLED", "asking CANCELLED", "running CANCELLED", "queued CANCELLED", "later CANCELLED"}, w.Items(id))
		require.Equal(t, "REVOKED REVOKED", outcome(t, w, asking.ID))
		require.Nil(t, w.Poll("coder"))
		require.Empty(t, w.OpenDecisions())
		require.Empty(t, w.Waiting())
		require.Equal(t, "CONFLICT", Code(w.ResumeWorkOrder(t.Context(), id)))
	})
}

func TestACancellationThatRacesResultsLeavesNothingLive(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, next: write}", writing), func(t *testing.T, w *World) {
		items, _ := many(6)
		id, other := w.Place(items...), w.Replicas()[1]
		runs := claimEach(w, len(items))
		results := Race(len(runs)+1, func(i int) string {
			if i == len(runs) {
				return Code(other.CancelWorkOrder(t.Context(), id))
			}
			return Code(finish(t, runs[i]))
		})
		require.Equal(t, len(runs)+1, results[""]+results["RUN_NOT_ACTIVE"], results)
		require.Nil(t, w.Poll("writer"))
		for _, card := range w.Board() {
			require.Contains(t, card, "DROPPED")
		}
	})
}
