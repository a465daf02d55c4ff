package work_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/runs"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestClaimsGoOldestFirstAndOnlyFromTheirQueue(t *testing.T) {
	EachWorld(t, line(plain, "write: {queue: writer, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code", "text w/write", "b w/code")
		w.Place("c w/code")
		for _, title := range []string{"a", "b", "c"} {
			require.Equal(t, title, w.Claim("coder").Card.Title)
		}
		require.Nil(t, w.Poll("coder"))
		requireBoard(t, w, "a w/code RUNNING", "text w/write QUEUED", "b w/code RUNNING", "c w/code RUNNING")

		for code, input := range map[string]client.RunClaimInput{
			"NOT_FOUND":     {Factory: "nowhere", Queue: "coder"},
			"INVALID_INPUT": {Factory: "shop", Queue: "coder", WaitSeconds: -1},
		} {
			require.Equal(t, code, Code(w.ClaimRun(t.Context(), input)))
		}
	})
}

func TestAClaimBringsAllThatTheWorkerNeeds(t *testing.T) {
	definition := line("plan: {queue: planner, next: code}", "code: {queue: coder, memory: [rules, unset], next: done}")
	EachWorld(t, definition, func(t *testing.T, w *World) {
		w.Remember("rules", "No globals.")
		Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Items: []client.WorkOrderItemInput{
			{Key: "a", Title: "Add a flag", Intake: "w/plan", Input: json.RawMessage(`{"issue":7}`)},
		}}))(t)
		w.Claim("planner").Complete(`{"plan":"small"}`)
		w.Claim("coder").Fail("RUNTIME_ERROR")
		Must(w.ResolveDecision(t.Context(), client.DecisionResolveInput{
			DecisionID: w.OpenDecision().ID, Action: client.DecisionActionRetry, Guidance: "Go slowly.",
		}))(t)

		run := w.Claim("coder")
		require.Equal(t, "Add a flag", run.Task)
		require.Equal(t, "Ship it", run.Card.WorkOrder.Goal)
		require.JSONEq(t, `{"issue":7}`, string(run.Card.Input))
		require.JSONEq(t, `{"plan":"small"}`, string(run.Card.Artifacts))
		require.Equal(t, []client.Memory{{Name: "rules", Version: 1, Text: "No globals."}, {Name: "unset"}}, run.Memory)
		require.Equal(t, "RUNTIME_ERROR", run.LastFailure.Code)
		require.Equal(t, "Go slowly.", run.Guidance)
	})
}

func TestALongPollGetsWorkThatAnotherReplicaQueues(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		other, claimed := w.Replicas()[1], make(chan client.Lease)
		go func() {
			held, _ := other.ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "coder", WaitSeconds: 60})
			claimed <- held
		}()
		w.Place("a w/code")
		require.NotEmpty(t, (<-claimed).Credential)
	})
}

func TestRacingClaimsGetEachRunOnce(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		items, _ := many(8)
		w.Place(items...)
		won := claimAtOnce(t, w, 20, client.RunClaimInput{Queue: "coder"})
		require.Len(t, won, 8)
		for id, times := range won {
			require.Equal(t, 1, times, id)
		}
	})
}

func TestAResentClaimGetsTheSameRun(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		w.Place("a w/code", "b w/code", "c w/code")
		input := client.RunClaimInput{Factory: "shop", Queue: "coder", IdempotencyKey: "k"}
		first, again := Must(w.ClaimRun(t.Context(), input))(t), Must(w.ClaimRun(t.Context(), input))(t)
		require.Equal(t, first.Run.ID, again.Run.ID)
		pulse := client.RunHeartbeatInput{RunID: first.Run.ID}
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(first.Credential).Heartbeat(t.Context(), pulse)))
		Must(w.WithToken(again.Credential).Heartbeat(t.Context(), pulse))(t)

		input.Queue = "writer"
		require.Equal(t, "CONFLICT", Code(w.ClaimRun(t.Context(), input)))
		require.Len(t, claimAtOnce(t, w, 6, client.RunClaimInput{Queue: "coder", IdempotencyKey: "raced"}), 1)
		require.NotNil(t, w.Poll("coder"), "two keys took two of the three runs")
	})
}

func TestALeaseLastsAsLongAsItsHeartbeats(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, lease: 30s, retries: 1, backoff: 0s, next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		first := w.Claim("coder")
		for range 3 {
			w.Advance(29 * time.Second)
			require.Equal(t, w.Now().Add(30*time.Second), *Must(beat(t, first, nil))(t).LeaseExpiresAt)
		}
		w.Advance(30 * time.Second)
		require.Equal(t, "FAILED WORKER_LOST", outcome(t, w, first.ID))

		second := w.Claim("coder")
		require.Equal(t, "RUN_NOT_ACTIVE", Code(beat(t, first, nil)))
		require.Equal(t, "RUN_NOT_ACTIVE", Code(finish(t, first)))
		require.Equal(t, []string{"run.started", "run.stopped", "result.discarded"}, facts(t, w, first.ID))
		require.Equal(t, "FORBIDDEN", Code(first.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: second.ID})))
		require.Equal(t, []string{"run.started"}, facts(t, w, second.ID))
		second.Complete("")
		requireBoard(t, w, "a w/code DONE")
	})
}

func TestALeaseOutlivesARestartAndGetsOneFreshTermAfterAnOutage(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, lease: 3s, next: done}"), func(t *testing.T, w *World) {
		pulse := func() { require.NoError(t, runs.MarkServing(t.Context(), w.Server.Engine().Store)) }
		pulse()
		w.Place("a w/code", "b w/code")
		back, gone := w.Claim("coder"), w.Claim("coder")

		w.Server.Stop()
		w.Server, w.Client = w.Replica()
		w.Advance(10 * time.Minute) // The first sweep may come before the first beat.
		pulse()
		require.Nil(t, w.Poll("coder"), "no step starts twice")

		back.As = w.WithToken(back.Credential)
		for range 3 {
			require.Equal(t, "RUNNING", outcome(t, w, gone.ID))
			Must(beat(t, back, nil))(t)
			w.Advance(time.Second)
			pulse()
		}
		require.Equal(t, "FAILED WORKER_LOST", outcome(t, w, gone.ID))
		require.Equal(t, client.RunStatusCompleted, back.Complete("").Status)
	})
}
