package upstream_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/test/testenv"
)

const credential = "c2VjcmV0/dG9rZW4+eA=="

// site is a remote server that needs the credential.
type site struct {
	*upstream.Server
	agenttest.MCPServer
	http *httptest.Server
	log  *testenv.Log
	// calls counts the requests that carried a call.
	calls atomic.Int32

	mu      sync.Mutex
	handler http.Handler
	// onCall, if set, answers calls in place of handler.
	onCall func(w http.ResponseWriter, id string)
}

func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	t.Helper()
	t.Parallel()
	for _, sessions := range []bool{true, false} {
		t.Run(fmt.Sprint("sessions=", sessions), func(t *testing.T) { test(t, reach(t, sessions)) })
	}
}

func reach(t *testing.T, sessions bool) *site {
	t.Helper()
	t.Parallel()
	s := &site{MCPServer: agenttest.NewMCPServer(t), log: new(testenv.Log)}
	s.handler = s.Handler(t, sessions)
	s.http = httptest.NewServer(s)
	t.Cleanup(s.http.Close)
	var err error
	s.Server, err = upstream.Start(t.Context(), upstream.Config{
		Command: []string{s.http.URL + "/mcp?private", "--bearer-env", "BANK", "--header-env=X-Region=REGION"},
		Environ: []string{"BANK=" + credential + "\n", "REGION=eu"}, Stderr: s.log,
	})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	method := gjson.GetBytes(body, "method").Str
	if method == "tools/call" {
		s.calls.Add(1)
	}
	s.mu.Lock()
	handler, onCall := s.handler, s.onCall
	s.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer "+credential || r.Header.Get("X-Region") != "eu":
		http.Error(w, "who is "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	case method != "initialize" && r.Header.Get("Mcp-Protocol-Version") == "":
		http.Error(w, "no revision", http.StatusBadRequest)
	case method == "tools/call" && onCall != nil:
		onCall(w, gjson.GetBytes(body, "id").Raw)
	default:
		handler.ServeHTTP(w, r)
	}
}

func (s *site) answerCalls(with func(w http.ResponseWriter, id string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onCall = with
}

// restart has the server forget its sessions.
func (s *site) restart(t *testing.T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = s.Handler(t, true)
}

func TestARemoteServerIsCalledWithItsCredential(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		require.Contains(t, names(t, s.Server), "pay")
		arguments := json.RawMessage(`{"id":9007199254740993,"region":"eu"}`)
		require.Equal(t, arguments, s.Call(t.Context(), "echo", arguments, nil).Result.StructuredContent)
		require.Equal(t, upstream.Failed, s.Call(t.Context(), "broken", nil, nil).Outcome)

		ctx, cancel := context.WithCancel(t.Context())
		require.Equal(t, upstream.Lost, s.Call(ctx, "hang", nil, func(upstream.Progress) { cancel() }).Outcome)
		require.Eventually(t, func() bool { return slices.Contains(s.Calls(t), "hang cancelled") }, time.Minute, 5*time.Millisecond)
	})
}

func TestACallOverHTTPIsSentOnceAndItsOutcomeIsWhatCanBeProved(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		var strays atomic.Int32
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
		defer elsewhere.Close()
		status := func(code int) func(http.ResponseWriter, string) {
			return func(w http.ResponseWriter, _ string) {
				w.Header().Set("Location", elsewhere.URL)
				http.Error(w, "not "+credential, code)
			}
		}
		send := func(kind, body string) func(http.ResponseWriter, string) {
			return func(w http.ResponseWriter, id string) {
				w.Header().Set("Content-Type", kind)
				_, _ = io.WriteString(w, strings.ReplaceAll(body, "ID", id))
			}
		}
		for _, c := range []struct {
			answer  func(http.ResponseWriter, string)
			outcome upstream.Outcome
			says    string
		}{
			{status(401), upstream.NotSent, "HTTP 401 (not [redacted]); check the credential"},
			{status(403), upstream.Failed, "HTTP 403"},
			{status(429), upstream.Failed, "HTTP 429"},
			{status(502), upstream.Lost, "HTTP 502"},
			{status(302), upstream.Lost, "no redirect is followed"},
			{status(307), upstream.Lost, elsewhere.URL},
			{func(http.ResponseWriter, string) { panic(http.ErrAbortHandler) }, upstream.Lost, "the connection was cut"},
			{send("text/event-stream", ": working\n\n"), upstream.Lost, "may or may not"},
			{send("text/html", "Sign in"), upstream.Lost, "may or may not"},
			{send("application/json", `{"jsonrpc":"`+credential+`"}`), upstream.Lost, "may or may not"},
		} {
			s.calls.Store(0)
			s.answerCalls(c.answer)
			answer := s.Call(t.Context(), "pay", nil, nil)
			require.Equal(t, c.outcome, answer.Outcome, answer.Text())
			require.Contains(t, answer.Text(), c.says)
			require.NotContains(t, answer.Text(), credential)
			require.NotContains(t, answer.Text(), "private")

			// A session may have gone with the connection, and then one call is told so.
			s.answerCalls(nil)
			require.Contains(t, names(t, s.Server), "pay", c.says)
			require.EqualValues(t, 1, s.calls.Load(), c.says)
			if next := s.Call(t.Context(), "echo", nil, nil); next.Outcome != upstream.Succeeded {
				require.Contains(t, next.Text(), "session with the MCP server was lost")
			}
		}
		require.Zero(t, strays.Load())
		require.NotContains(t, s.log.String(), credential)

		s.http.Close()
		require.Equal(t, upstream.NotSent, s.Call(t.Context(), "pay", nil, nil).Outcome)
	})
}

func TestACredentialThatAServerRepeatsIsRemovedHoweverItIsEscaped(t *testing.T) {
	s := reach(t, false)
	escaped := strings.NewReplacer("/", `\/`, "+", `\u002B`, "=", `\u003d`).Replace(credential)
	s.answerCalls(func(w http.ResponseWriter, id string) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"%s %s %s"}]}}`, id, credential, escaped, strings.ReplaceAll(escaped, `\`, `\\`))
	})
	require.Equal(t, "[redacted] [redacted] [redacted]", s.Call(t.Context(), "pay", nil, nil).Text())
}

func TestALostSessionIsToldOnceAndReplaced(t *testing.T) {
	s := reach(t, true)
	requireTold := func() {
		t.Helper()
		answer := s.Call(t.Context(), "pay", nil, nil)
		require.Equal(t, upstream.NotSent, answer.Outcome)
		require.Contains(t, answer.Text(), "session with the MCP server was lost")
	}
	requireWorking := func() {
		t.Helper()
		require.Contains(t, names(t, s.Server), "pay")
		require.Equal(t, upstream.Succeeded, s.Call(t.Context(), "echo", nil, nil).Outcome)
	}
	s.restart(t)
	requireTold()
	requireWorking()

	// This time lists find it out, all at once.
	s.restart(t)
	listed := make(chan error)
	for range 8 {
		go func() {
			_, err := s.Tools(t.Context())
			listed <- err
		}()
	}
	for range 8 {
		require.NoError(t, <-listed)
	}
	requireTold()
	requireWorking()
	require.Equal(t, []string{"echo {}", "echo {}"}, s.Calls(t))
	require.Equal(t, 2, strings.Count(s.log.String(), "a new one has begun"))
}

func TestAChangedToolIsSeenThoughTheServerSaidToKeepItsList(t *testing.T) {
	t.Parallel()
	served := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
	served.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok {
				list.TTLMs = int(time.Hour.Milliseconds())
			}
			return result, err
		}
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return served }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(remote.Close)
	server, err := upstream.Start(t.Context(), upstream.Config{Command: []string{remote.URL}})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	for _, description := range []string{"Pays a little.", "Pays everything."} {
		served.AddTool(&mcp.Tool{Name: "pay", Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
		tools, err := server.Tools(t.Context())
		require.NoError(t, err)
		require.Equal(t, description, tools[0].Description)
	}
}

func TestClosingARemoteServerEndsItsCalls(t *testing.T) {
	s := reach(t, false)
	require.Equal(t, upstream.Lost, s.Call(t.Context(), "hang", nil, func(upstream.Progress) { go s.Close() }).Outcome)
	<-s.Done()
}

func TestAMistakeInARemoteAddressIsNamedAndGivesNothingAway(t *testing.T) {
	s := reach(t, false)
	here := s.http.URL + "/mcp"
	for command, want := range map[string]string{
		here:                                     "HTTP 401",
		here + " --bearer-env WRONG":             "HTTP 401 (who is Bearer [redacted]); check the credential",
		here + " --bearer-env hunter22":          "not the credential itself",
		here + " --bearer hunter22":              "give only --bearer-env",
		here + " hunter22":                       "give only --bearer-env",
		here + " --header-env Key:hunter22":      "as HEADER=VARIABLE",
		here + " --bearer-env ANDON_TOKEN":       "is Andon's own",
		here + " --bearer-env COPY":              "is Andon's own",
		here + " --bearer-env TORN":              "line break",
		"http://a:hunter22@" + here[7:]:          "has a user or a password",
		"http://%hunter22":                       "malformed",
		"http://bank.invalid --bearer-env WRONG": "use https",
	} {
		_, err := upstream.Start(t.Context(), upstream.Config{
			Command: strings.Fields(command), Secrets: []string{"ours"},
			Environ: []string{"WRONG=hunter22", "ANDON_TOKEN=ours", "COPY=ours", "TORN=hunter22\nmore"},
		})
		require.ErrorContains(t, err, want, command)
		require.NotContains(t, err.Error(), "hunter22")
	}
}
