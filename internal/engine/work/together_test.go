package work_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/work"
	. "github.com/andon/andon/internal/test/servertest"
)

func callerOf(t *testing.T, w *World, secret string) context.Context {
	t.Helper()
	return access.With(t.Context(), Must(w.Server.Engine().Tokens.Authenticate(t.Context(), secret))(t))
}

// takeTogether makes overlapping claims, each after calling before with its number, and returns the tasks that they got.
func takeTogether(t *testing.T, w *World, claims int, key string, before func(i int)) []string {
	t.Helper()
	e, worker := w.Server.Engine(), callerOf(t, w, MakeToken(t, w.Client, "together", client.TokenRoleWorker).Secret)
	tasks, requests := make([]string, claims), make([]func(), claims)
	for i := range requests {
		requests[i] = func() {
			before(i)
			tasks[i] = Must(e.Work.Take(worker, work.TakeRequest{Factory: w.Factory, Queue: "coder", IdempotencyKey: key}))(t).Run.Task
		}
	}
	e.Store.Together(requests...)
	return tasks
}

func TestCopiesOfAClaimInOneBatchTakeOneRun(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		w.Place("a w/code", "b w/code", "c w/code")
		require.Equal(t, []string{"a", "a", "a"}, takeTogether(t, w, 3, "same", func(int) {}))
		requireBoard(t, w, "a w/code RUNNING", "b w/code QUEUED", "c w/code QUEUED")
	})
}

func TestABusyQueueIsReadAheadOnlyBriefly(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, retries: 1, backoff: 1s, next: done}"), func(t *testing.T, w *World) {
		w.Place("retried w/code")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Place("a w/code", "b w/code", "c w/code")
		require.Equal(t, []string{"a", "b", "retried", "c"}, takeTogether(t, w, 4, "", func(i int) {
			if i == 2 {
				w.Advance(2 * time.Second)
			}
		}))
	})
}

func TestCardsThatCompleteTheirOrdersStayInTheirBatch(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var batches []int
		w := NewWorld(t, backend, line(plain), WithEngine(func(config *engine.Config) {
			config.Store.OnBatch = func(changes int, _ error) { batches = append(batches, changes) }
		}))
		met, alone, unmet := w.Place("a w/code", "b w/code", "c w/code"), w.Place("d w/code"), w.Place("e w/code", "dropped w/code")
		var requests []func()
		for _, held := range claimEach(w, 5) {
			holder := callerOf(t, w, held.Credential)
			requests = append(requests, func() { Must(w.Server.Engine().Work.Complete(holder, work.Result{RunID: held.ID}))(t) })
		}
		drop(t, w, w.Claim("coder").Card.ID)
		w.Server.Engine().Store.Together(requests...)

		require.Equal(t, []int{5}, batches)
		for _, id := range []string{met, alone} {
			require.Equal(t, []string{"order.created", "order.completed"}, facts(t, w, id))
		}
		require.Equal(t, client.WorkOrderStatusOpen, w.Order(unmet).Status)
		require.Len(t, w.Waiting(), 1, "the order that is not met is in the inbox")
	})
}

func TestAWorkerLearnsAllItNeedsFromItsClaimAndItsReport(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, line("code: {queue: coder, produces: [patch], next: done}"), statements.Keep)
		await := func() (client.Assignment, *client.Client) {
			assigned := Must(w.AwaitAssignment(t.Context(), client.AwaitOptions{Factory: w.Factory, Queue: "coder"}))(t)
			return assigned, w.WithToken(assigned.Credential)
		}
		w.Place("first w/code", "second w/code first", "third w/code first")
		statements.Take()

		first, asRun := await()
		require.False(t, first.HasDependencies)
		require.False(t, slices.ContainsFunc(statements.Take(), func(query string) bool {
			return strings.Contains(strings.NewReplacer(`"`, "", "`", "").Replace(query), "FROM items")
		}), "an item that builds on nothing needs no look at others")
		result := client.RunCompleteInput{RunID: first.Run.ID, Artifacts: []byte(`{"patch":"+"}`)}
		require.Equal(t, client.Reported{Status: client.RunStatusCompleted}, Must(asRun.ReportResult(t.Context(), result))(t))

		second, asRun := await()
		require.True(t, second.HasDependencies)
		require.Equal(t, client.Reported{Status: client.RunStatusFailed, FailureCode: "MISSING_ARTIFACT", StopMessage: "The run did not produce patch."},
			Must(asRun.ReportResult(t.Context(), client.RunCompleteInput{RunID: second.Run.ID}))(t))

		third, asRun := await()
		require.Equal(t, client.Reported{Status: client.RunStatusFailed, FailureCode: "RUNTIME_ERROR", StopMessage: "It broke."},
			Must(asRun.ReportFailure(t.Context(), client.RunFailInput{RunID: third.Run.ID, Code: "RUNTIME_ERROR", Message: "It broke."}))(t))
	})
}
