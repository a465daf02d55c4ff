//go:build unix

package worker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
	. "github.com/andon/andon/internal/test/servertest"
)

// ask pauses the worker's nth run with a question, as its program would, once that has said its credential.
func (f *fixture) ask(nth string) string {
	id := f.log.Await(f, `(?s)(?:(run_\w+) \| credential is kept.*?){`+nth+`}`)
	Must(f.api.WithToken(f.read(id)).AskForClarification(f.Context(), "Which colour?"))(f)
	return id
}

const keepCredential = `cp "$ANDON_RUN_TOKEN_FILE" "$DIR/$ANDON_RUN_ID"; echo "credential is kept"; `

func (f *fixture) statuses() (statuses []client.RunStatus) {
	for _, run := range Must(client.Collect(f.api.Runs(f.Context(), client.RunFilter{Kind: []client.RunKind{client.RunKindWorker}})))(f) {
		statuses = append(statuses, run.Status)
	}
	return statuses
}

func TestARunThatWaitsForAPersonGivesUpItsSlotWithinABound(t *testing.T) {
	each(t, func(f *fixture) {
		f.config.MaxWaiting = 1
		for range 3 {
			f.order("single/make")
		}
		f.work(keepCredential + `sleep 600`)
		first, second := f.ask("1"), f.ask("2")
		f.log.Await(f, second+" is paused")
		require.Equal(f, []client.RunStatus{"PAUSED", "PAUSED", "QUEUED"}, f.statuses())

		// The first goes on at once and takes the slot back, so the third waits until it has ended.
		f.clarify(first)
		f.log.Await(f, first+" goes on")
		require.Equal(f, []client.RunStatus{"RUNNING", "PAUSED", "QUEUED"}, f.statuses())
		Must(f.api.RevokeRun(f.Context(), first))(f)
		f.ask("3")
	})
}

func TestAPausedRunWhoseProgramHasEndedTakesNoSlot(t *testing.T) {
	each(t, func(f *fixture) {
		open := f.gate()
		f.order("single/make")
		f.order("single/make")
		f.work(keepCredential + `read x <"$DIR/gate"`)
		first := f.ask("1")
		open()
		f.ask("2")
		f.clarify(first)
		require.Equal(f, client.RunStatusCompleted, f.ended(first).Status)
	})
}

func TestADrainingWorkerFinishesWhatRunsAndWaitsForNoPerson(t *testing.T) {
	each(t, func(f *fixture) {
		drain, open := make(chan struct{}), f.gate()
		config := f.config
		config.Pace = worker.Pace{Concurrency: 1, MaxWaiting: 1, Drain: drain}
		config.Command = []string{"sh", "-c", keepCredential + `read x <"$DIR/gate"`}
		for range 3 {
			f.order("single/make")
		}
		ended := make(chan error, 1)
		go func() { ended <- worker.Run(f.Context(), config) }()
		paused := f.ask("1")
		f.log.Await(f, `(?s)is kept.*is kept`)

		close(drain)
		f.log.Await(f, paused+" is left paused")
		open()
		require.NoError(f, <-ended)
		require.Equal(f, []client.RunStatus{"PAUSED", "COMPLETED", "QUEUED"}, f.statuses())
	})
}
