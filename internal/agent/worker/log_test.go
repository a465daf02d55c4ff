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
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	. "github.com/andon/andon/internal/test/servertest"
)

// intercept has the worker's requests pass a function, which may answer in the server's place or after it.
func (f *fixture) intercept(handle func(w http.ResponseWriter, body string, pass func(http.ResponseWriter))) {
	forward := httputil.NewSingleHostReverseProxy(Must(url.Parse(f.config.ServerURL))(f))
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The server refuses a part of one.
		r.Body = io.NopCloser(bytes.NewReader(body))
		handle(w, string(body), func(w http.ResponseWriter) { forward.ServeHTTP(w, r) })
	}))
	f.Cleanup(between.Close)
	f.config.ServerURL = between.URL
}

// awaitOutput returns once the server has a text in a run's log.
func (f *fixture) awaitOutput(id, text string) {
	for part, err := range f.api.FollowLog(f.Context(), id, client.LogOptions{}) {
		if strings.Contains(Must(part, err)(f).Text, text) {
			return
		}
	}
	require.FailNow(f, "the log ended without "+text)
}

func (f *fixture) output(id string) client.RunLog { return Must(f.api.RunLog(f.Context(), id, 0))(f) }

func TestAShortRunsOutputCostsNoRequestAndIsPlainText(t *testing.T) {
	each(t, func(f *fixture) {
		var appends atomic.Int32
		f.intercept(func(w http.ResponseWriter, body string, pass func(http.ResponseWriter)) {
			if strings.Contains(body, "runLogAppend") {
				appends.Add(1)
			}
			pass(w)
		})
		f.order("single/make")
		stop := f.work(`printf 'a\377\000b\n'; printf '\033[1m 5%%\r100%%\033[0m\n' >&2; printf 'no line break'`)
		run := f.ended(f.started())
		stop()
		require.Equal(f, client.RunStatusCompleted, run.Status)
		require.Equal(f, client.RunLog{Text: "a\uFFFD\uFFFDb\n100%\nno line break\n", Next: 3, Ended: true}, f.output(run.ID))
		require.Zero(f, appends.Load())
	})
}

func TestASecretThatIsPrintedInPartsIsMasked(t *testing.T) {
	each(t, func(f *fixture) {
		f.config.Environ = append(f.config.Environ, "SHOP_PASSWORD=plum4Quince7Medlar")
		open := f.gate()
		f.order("single/make")
		f.work(`printf 'begun\nusing plum4Qui'; read x <$DIR/gate; printf 'nce7Medlar\nand plum4\033[1mQuince7Medlar\n'`)
		id := f.started()
		f.awaitOutput(id, "begun")
		open()
		f.ended(id)
		require.Regexp(f, `^begun\nusing \[secret:\S+\]\nand \[secret:\S+\]\n$`, f.output(id).Text)
		require.NotContains(f, f.log.String(), "plum4")
	})
}

func TestAFloodLeavesItsHeadItsTailAndItsError(t *testing.T) {
	each(t, func(f *fixture) {
		f.order("single/make")
		f.work(`pad=$(printf '%0500d' 0 | sed 's/0/ ./g'); echo first; yes "$pad" | head -n 4000; echo 'fatal: no such ref'; yes "$pad" | head -n 99; exit 1`)
		run := f.ended(f.started())
		log := f.output(run.ID)
		require.EqualValues(f, 4101, log.Next)
		require.Positive(f, log.OmittedLines)
		require.InDelta(f, domain.LogHeadBytes+domain.LogTailBytes, len(log.Text), 40<<10)
		require.True(f, strings.HasPrefix(log.Text, "first\n"))
		require.Equal(f, "fatal: no such ref (the program ended with exit status 1)", domain.Summary(run.StopContext.Message))
	})
}

func TestOutputIsKeptOnceThroughLostRepliesAndAnOutage(t *testing.T) {
	each(t, func(f *fixture) {
		var carriers atomic.Int32
		f.intercept(func(w http.ResponseWriter, body string, pass func(http.ResponseWriter)) {
			if !strings.Contains(body, `"log":`) {
				pass(w)
				return
			}
			switch carriers.Add(1) {
			case 1:
				pass(httptest.NewRecorder())
				fallthrough
			case 2, 3:
				w.WriteHeader(http.StatusServiceUnavailable)
			default:
				pass(w)
			}
		})
		open := f.gate()
		f.order("single/make")
		f.work(`echo before; read x <$DIR/gate; echo after`)
		id := f.started()
		f.awaitOutput(id, "before")
		open()
		require.Equal(f, client.RunStatusCompleted, f.ended(id).Status)
		require.Equal(f, "before\nafter\n", f.output(id).Text)
	})
}

func TestAServerThatTakesOnlySmallRequestsGetsTheLogInSmallBatches(t *testing.T) {
	each(t, func(f *fixture) {
		f.intercept(func(w http.ResponseWriter, body string, pass func(http.ResponseWriter)) {
			if len(body) < 16<<10 {
				pass(w)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"errors": [{"message": "too large", "extensions": {"code": "LIMIT_EXCEEDED"}}]}`)
		})
		f.order("single/make")
		stop := f.work(`seq 9000`)
		id := f.started()
		require.Equal(f, client.RunStatusCompleted, f.ended(id).Status)
		stop()
		require.Equal(f, 9000, strings.Count(f.output(id).Text, "\n"))
	})
}

func TestASilentProgramIsEndedAndItsLastWordsAreKept(t *testing.T) {
	EachWorld(t, strings.Replace(shop, "make: {", "make: {silence: 10m, lease: 1h, ", 1), func(t *testing.T, w *World) {
		f := newFixture(t, w.Client)
		f.gate()
		awaitExit := f.exitPipe()
		f.order("single/make")
		f.work(`exec 3>$DIR/alive; printf 'installing\nContinue? [y/N] '; read x <$DIR/gate`)
		id := f.started()
		f.awaitOutput(id, "installing")
		w.Advance(10 * time.Minute)
		awaitExit()
		require.Equal(f, "The run showed no output and no action for 10m. It last printed: installing", f.ended(id).StopContext.Message)
		f.awaitOutput(id, "Continue? [y/N] ")
		require.True(f, f.output(id).Ended)
	})
}

func TestAProgramThatFinishesNoLineIsNotSilent(t *testing.T) {
	each(t, func(f *fixture) {
		heard := make(chan struct{})
		hear := sync.OnceFunc(func() { close(heard) })
		f.intercept(func(w http.ResponseWriter, body string, pass func(http.ResponseWriter)) {
			if pass(w); strings.Contains(body, `"log":{"text":""`) {
				hear()
			}
		})
		open := f.gate()
		f.order("single/make")
		f.work(`printf ...; read x <$DIR/gate`)
		<-heard
		open()
		require.Equal(f, "...\n", f.output(f.ended(f.started()).ID).Text)
	})
}
