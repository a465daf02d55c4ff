//go:build unix

package worker_test

import (
	"io"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestALostLeaseEndsTheWholeProcessGroup(t *testing.T) {
	each(t, func(f *fixture) {
		awaitExit := f.exitPipe()
		f.order("single/make")
		f.work(`exec 3>"$DIR/alive"; (trap '' TERM; echo ready; sleep 600) & sleep 600`)
		f.log.Await(f, "ready")

		Must(f.api.RevokeRun(f.Context(), f.started()))(f)
		awaitExit()
		require.Equal(f, client.RunStatusRevoked, f.ended(f.started()).Status)
	})
}

func TestShuttingDownEndsProgramsAndFailsTheirRuns(t *testing.T) {
	each(t, func(f *fixture) {
		f.config.Concurrency = 2
		f.order("single/make")
		f.order("single/make")
		stop := f.work(`trap 'exit 0' TERM; echo ready; sleep 600 & wait`)
		f.log.Await(f, `(?s)ready.*ready`)
		stop()

		runs := Must(client.Collect(f.api.Runs(f.Context(), client.RunFilter{Kind: []client.RunKind{client.RunKindWorker}})))(f)
		require.Len(f, runs, 2)
		for _, run := range runs {
			require.Equal(f, "WORKER_LOST", run.FailureCode)
		}
	})
}

// pauseRun stops the first run with a question, as its program would, and returns its ID and credential.
func (f *fixture) pauseRun() (id, credential string) {
	f.log.Await(f, `credential is kept`)
	credential = f.read("first")
	attempt := Must(f.api.WithToken(credential).AskForClarification(f.Context(), "Which colour?"))(f)
	require.Equal(f, client.VerdictStopped, attempt.Verdict)
	return f.started(), credential
}

func (f *fixture) clarify(id string) {
	Must(f.api.ClarifyRun(f.Context(), client.RunMessageInput{RunID: id, Message: "Blue."}))(f)
}

const sayCredential = `cp "$ANDON_RUN_TOKEN_FILE" "$DIR/first"; echo "credential is kept"; `

func TestAProgramLivesThroughAPauseAndGetsANewCredential(t *testing.T) {
	each(t, func(f *fixture) {
		open := f.gate()
		f.order("single/make")
		f.work(sayCredential + `read x <"$DIR/gate"; cp "$ANDON_RUN_TOKEN_FILE" "$DIR/second"`)
		id, first := f.pauseRun()
		f.log.Await(f, "is paused")
		f.clarify(id)
		f.log.Await(f, "goes on")
		open()

		require.Equal(f, client.RunStatusCompleted, f.ended(id).Status)
		require.NotContains(f, []string{"", first}, f.read("second"))
	})
}

func TestAResultIsHeldUntilThePauseEnds(t *testing.T) {
	each(t, func(f *fixture) {
		open := f.gate()
		f.order("single/make")
		f.work(sayCredential + `read x <"$DIR/gate"; echo '{"artifacts": {"kettle": "red"}}' >"$ANDON_RESULT"; echo exiting`)
		id, _ := f.pauseRun()
		open()
		f.log.Await(f, "exiting")
		f.log.Await(f, "is paused")
		f.clarify(id)

		run := f.ended(id)
		require.Equal(f, client.RunStatusCompleted, run.Status)
		require.JSONEq(f, `{"kettle": "red"}`, string(run.Artifacts))
	})
}

func TestLostRepliesStartNothingTwice(t *testing.T) {
	each(t, func(f *fixture) {
		// The first claim and the first report both land, and their replies are lost.
		var seen sync.Map
		f.config.ServerURL = agenttest.Proxy(f, f.config.ServerURL, func(answer *http.Response) error {
			text, err := httputil.DumpResponse(answer, true)
			operation := regexp.MustCompile(`"runClaim"|"runComplete"`).Find(text)
			if _, again := seen.LoadOrStore(string(operation), true); operation != nil && !again {
				return io.ErrUnexpectedEOF
			}
			return err
		})
		f.order("single/make")
		f.work(`true`)
		run := f.ended(f.started())
		require.Equal(f, client.RunStatusCompleted, run.Status)
		require.Equal(f, 1, run.ClaimNumber)
		require.Equal(f, 1, strings.Count(f.log.String(), " started "))
		require.Contains(f, f.log.String(), "has moved on since its result was first sent")
	})
}
