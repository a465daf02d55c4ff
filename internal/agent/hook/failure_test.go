package hook_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/hook"
)

// facing returns an agent under a worker whose server answers so.
func facing(t *testing.T, answer http.HandlerFunc) (*agent, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(answer)
	t.Cleanup(server.Close)
	a := newAgent(t, server.URL, "")
	a.place = hook.Place{ServerURL: server.URL, RunID: "run_1", CredentialFile: filepath.Join(t.TempDir(), "token")}
	require.NoError(t, os.WriteFile(a.place.CredentialFile, []byte("credential"), 0o600))
	return a, server
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func permit(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"verdict": "PERMITTED", "permit": {"id": "permit_1", "claimed": true, "expiresAt": "2999-01-01T00:00:00Z"}, "startWithinMs": 60000}`)
}

func TestAServerThatIsDownOrSilentMeansADenial(t *testing.T) {
	t.Parallel()
	a, server := facing(t, hang)
	a.config.Patience = 100 * time.Millisecond
	require.Contains(t, denial(t, a.send(before("ls"))), "does not answer")
	server.Close()
	require.Regexp(t, "cannot reach|does not answer", denial(t, a.send(before("ls"))))
}

func TestASlowServerMeansADenialBeforeTheHostsTimeOut(t *testing.T) {
	t.Parallel()
	a, _ := facing(t, hang)
	a.config.Timeout = 100 * time.Millisecond
	require.Contains(t, denial(t, a.send(before("ls"))), "in time")
}

func TestAServerThatAnswersNonsenseMeansADenial(t *testing.T) {
	t.Parallel()
	for body, status := range map[string]int{
		"":                         http.StatusOK,
		"<html>":                   http.StatusOK,
		"null":                     http.StatusOK,
		`{"verdict": "PERMITTED"}`: http.StatusOK,
		`{"verdict": "STOPPED"}`:   http.StatusOK,
		`{"verdict": "PERMITTED", "permit": {"id": "permit_1"}}`: http.StatusOK,
		`{"verdict": "MAYBE", "permit": {"claimed": true}}`:      http.StatusOK,
		"moved": http.StatusFound,
		"oops":  http.StatusInternalServerError,
	} {
		a, _ := facing(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
		a.config.Patience = 100 * time.Millisecond
		require.NotEmpty(t, denial(t, a.send(before("ls"))), body)
	}
}

func TestALostAnswerIsAskedForAgainUnderTheSameKey(t *testing.T) {
	t.Parallel()
	keys := make(chan string, 2)
	a, _ := facing(t, func(w http.ResponseWriter, r *http.Request) {
		if keys <- r.Header.Get("Idempotency-Key"); len(keys) == 1 {
			panic(http.ErrAbortHandler)
		}
		permit(w, r)
	})
	require.Contains(t, a.send(before("ls")), `"allow"`)
	first := <-keys
	require.NotEmpty(t, first)
	require.Equal(t, first, <-keys)
}

func TestAPermitWhoseAnswerWasLostIsTakenBack(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		ctx, expire := context.WithCancel(t.Context())
		a.place.ServerURL = agenttest.Proxy(t, a.Server.URL, func(answer *http.Response) error {
			if !strings.HasSuffix(answer.Request.URL.Path, "/attempts") {
				return nil
			}
			expire()
			return io.ErrUnexpectedEOF
		})
		denial(t, a.start(ctx, before("ls"))())
		require.Equal(t, []string{"PERMITTED FAILED"}, a.record(a.runs()[0].ID))
	})
}

func TestAnExpiredPermitMeansADenialAndIsTakenBack(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		a.place.ServerURL = agenttest.Proxy(t, a.Server.URL, agenttest.ExpirePermit)
		require.Contains(t, denial(t, a.send(before("ls"))), "the permit expired")
		require.Equal(t, []string{"PERMITTED FAILED"}, slices.Compact(a.record(a.runs()[0].ID)))
	})
}

func TestAMalformedEventMeansADenial(t *testing.T) {
	t.Parallel()
	a, _ := facing(t, permit)
	sound := before("ls")
	for _, event := range []string{
		"", "null", "[]", "{}", "ls", sound[:40], sound + sound,
		strings.Replace(sound, "PreToolUse", "BeforeTool", 1),
		strings.Replace(sound, `"Bash"`, `""`, 1),
		strings.Replace(sound, `"Bash"`, `7`, 1),
		strings.Replace(sound, `{"command": "ls"}`, `"ls"`, 1),
		strings.Replace(sound, `"command": "ls"`, `"command": "ls", "command": "git push"`, 1),
		bash("PreToolUse", "ls", `"hook_event_name": "PostToolUse"`),
	} {
		require.Contains(t, denial(t, a.send(event)), "malformed", event)
	}
	a.place = hook.Place{ServerURL: a.place.ServerURL, StateDir: t.TempDir()}
	require.Contains(t, denial(t, a.send(strings.Replace(sound, `"s1"`, `""`, 1))), "no session_id")
}

func TestAnEventThatNeverEndsMeansADenial(t *testing.T) {
	t.Parallel()
	a, _ := facing(t, permit)
	a.config.Timeout = 50 * time.Millisecond
	in, host := io.Pipe()
	t.Cleanup(func() { _ = host.Close() })
	var out strings.Builder
	require.NoError(t, hook.Handle(t.Context(), a.config, in, &out))
	require.Contains(t, denial(t, out.String()), "did not arrive")
}

func TestAHookThatCannotFindItsRunDenies(t *testing.T) {
	t.Parallel()
	a, _ := facing(t, permit)
	require.NoError(t, os.Remove(a.place.CredentialFile))
	denial(t, a.send(before("ls")))
	a.config.Locate = func() (hook.Place, error) { return hook.Place{}, errors.New("no token") }
	require.Contains(t, denial(t, a.send(before("ls"))), "no token")
}
