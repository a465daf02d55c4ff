//go:build unix

package worker_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

func TestALostLeaseEndsTheWholeProcessGroup(t *testing.T) {
	t.Parallel()
	each(t, func(f *fixture) {
		awaitDeath := f.lifeline()
		f.order("single/make")
		f.work(`exec 3>"$DIR/lifeline"; (trap '' TERM; echo ready; sleep 600) & sleep 600`)
		f.log.Await(f, "ready")

		_, err := f.api.RevokeRun(f.Context(), f.started())
		require.NoError(f, err)
		awaitDeath()
		require.Equal(f, client.RunStatusRevoked, f.ended(f.started()).Status)
	})
}

func TestShuttingDownEndsProgramsAndFailsTheirRuns(t *testing.T) {
	t.Parallel()
	each(t, func(f *fixture) {
		f.config.Concurrency = 2
		f.order("single/make")
		f.order("single/make")
		stop := f.work(`trap 'exit 0' TERM; echo ready; sleep 600 & wait`)
		f.log.Await(f, `(?s)ready.*ready`)
		stop()

		runs, err := client.Collect(f.api.Runs(f.Context(), client.RunFilter{Kind: []client.RunKind{client.RunKindWorker}}))
		require.NoError(f, err)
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
	attempt, err := f.api.WithToken(credential).AskForClarification(f.Context(), "Which colour?")
	require.NoError(f, err)
	require.Equal(f, client.VerdictStopped, attempt.Verdict)
	return f.started(), credential
}

func (f *fixture) clarify(id string) {
	_, err := f.api.ClarifyRun(f.Context(), client.RunMessageInput{RunID: id, Message: "Blue."})
	require.NoError(f, err)
}

const sayCredential = `cp "$ANDON_RUN_TOKEN_FILE" "$DIR/first"; echo "credential is kept"; `

func TestAProgramLivesThroughAPauseAndGetsANewCredential(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	t.Parallel()
	each(t, func(f *fixture) {
		// The first claim and the first report both land, and their replies are lost.
		target, err := url.Parse(f.config.ServerURL)
		require.NoError(f, err)
		forward := httputil.NewSingleHostReverseProxy(target)
		var lost sync.Map
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			for _, operation := range []string{"mutation runClaim", "mutation runComplete"} {
				if !bytes.Contains(body, []byte(operation)) {
					continue
				}
				if _, again := lost.LoadOrStore(operation, true); !again {
					forward.ServeHTTP(httptest.NewRecorder(), r)
					panic(http.ErrAbortHandler)
				}
			}
			forward.ServeHTTP(w, r)
		}))
		f.Cleanup(proxy.Close)
		f.config.ServerURL = proxy.URL

		f.order("single/make")
		f.work(`true`)
		run := f.ended(f.started())
		require.Equal(f, client.RunStatusCompleted, run.Status)
		require.Equal(f, 1, run.ClaimNumber)
		require.Equal(f, 1, strings.Count(f.log.String(), " started "))
		require.Contains(f, f.log.String(), "has moved on since its result was first sent")
	})
}
