//go:build unix

package chaos

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// Each replica completes half of an order's cards in one batch. The first stops at each of its steps
// in turn, and the second then goes as far as it can, so that neither sees the other's cards end.
func TestTwoReplicasBatchesEndAnOrderOnceHoweverTheyOverlap(t *testing.T) {
	t.Parallel()
	var steppers []*stepper
	w := NewWorld(t, Postgres, officeDefinition, WithEngine(func(config *engine.Config) {
		steppers = append(steppers, newStepper(&config.Store))
	}))
	other, _ := w.Replica()
	first, second := steppers[0], steppers[1]
	completeTogether := func(on *Server, runs []*Held) <-chan struct{} {
		var requests []func()
		for _, run := range runs {
			as := Must(client.New(on.URL, run.Credential))(t)
			requests = append(requests, func() {
				_, err := as.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID})
				assert.NoError(t, err)
			})
		}
		done := make(chan struct{})
		go func() {
			defer close(done)
			on.Engine().Store.Together(requests...)
		}()
		return done
	}

	var overlaps int
	for steps, stopped := int32(1), true; stopped; steps++ {
		orderID := w.Place("a post/send", "b post/send", "c post/send", "d post/send", "e post/send", "f post/send")
		var halves [2][]*Held
		for i := range 6 {
			halves[i%2] = append(halves[i%2], w.Poll("courier"))
		}
		Must(w.FeedCursor(t.Context()))(t) // Or the feed's own commit would count as a step.
		first.batched.Store(false)
		second.batched.Store(false)

		first.stopAfter.Store(steps)
		firstDone := completeTogether(w.Server, halves[0])
		goOn := make(chan struct{})
		select {
		case goOn = <-first.stopped:
		case <-firstDone:
			if stopped = false; first.stopAfter.Swap(0) <= 0 {
				goOn = <-first.stopped // The feed has just taken that step.
			}
		}
		secondDone := completeTogether(other, halves[1])
		await(t, "the second batch to end, or to wait for the first", func() bool { return isClosed(secondDone) || waitsForALock(t, w) })
		close(goOn)
		<-firstDone
		<-secondDone

		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(orderID).Status, "with the first batch stopped at step %d", steps)
		if stopped && first.batched.Load() && second.batched.Load() {
			overlaps++
		}
	}
	t.Log(overlaps, "times both were committed as batches")
	require.Positive(t, overlaps)
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
}

// stepper can stop a replica before one of its requests' statements, or before a commit.
type stepper struct {
	stopAfter atomic.Int32
	// stopped gives what to close, for the replica to go on.
	stopped chan chan struct{}
	// batched is set once several changes have been committed at once.
	batched atomic.Bool
}

func newStepper(config *store.Config) *stepper {
	s := &stepper{stopped: make(chan chan struct{})}
	config.OnStatement = func(ctx context.Context, _ string) {
		if ctx.Value(http.ServerContextKey) != nil {
			s.step()
		}
	}
	config.Inject = func(at store.Point) error {
		if at == store.BeforeCommit {
			s.step()
		}
		return nil
	}
	config.OnBatch = func(changes int, err error) {
		if changes > 1 && err == nil {
			s.batched.Store(true)
		}
	}
	return s
}

func (s *stepper) step() {
	if s.stopAfter.Add(-1) == 0 {
		goOn := make(chan struct{})
		s.stopped <- goOn
		<-goOn
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func waitsForALock(t *testing.T, w *World) bool {
	t.Helper()
	rows := Must(w.Server.Engine().Store.Read.QueryContext(t.Context(), "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))(t)
	defer func() { require.NoError(t, rows.Close()) }()
	return rows.Next()
}
