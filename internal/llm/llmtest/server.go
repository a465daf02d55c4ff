// Package llmtest is a stand-in for a model provider. It listens on loopback and speaks
// the real wire formats, streamed or not as each request asks.
package llmtest

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/andon/andon/internal/llm"
)

// APIs lists the wire formats.
var APIs = []llm.API{llm.OpenAIResponses, llm.OpenAIChat, llm.Anthropic}

// Server is one provider. It is safe for concurrent use.
type Server struct {
	t   testing.TB
	api llm.API
	url string

	mu     sync.Mutex
	queue  []Answer
	always func(Call) Answer
	calls  []Call
}

// Start runs a provider until the test ends. A call that has no answer fails the test.
// A request for the list of models takes no answer, and is not a call.
func Start(t testing.TB, api llm.API) *Server {
	t.Helper()
	s := &Server{t: t, api: api}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+formatOf(api).path, s.serve)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, object{"object": "list", "data": []object{{"id": "test"}}})
	})
	// Ending this context frees the calls that are held or silent, which Close waits for.
	ctx, cancel := context.WithCancel(context.Background())
	server := httptest.NewUnstartedServer(mux)
	server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	server.Start()
	t.Cleanup(func() {
		cancel()
		server.Close()
	})
	s.url = server.URL
	return s
}

// Provider returns the configuration that reaches the server, with no key and no streaming.
func (s *Server) Provider() llm.Provider {
	return llm.Provider{API: s.api, BaseURL: s.url + formatOf(s.api).basePath}
}

// Reply queues answers, one for each call.
func (s *Server) Reply(answers ...Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, answers...)
}

// Always answers the calls that find the queue empty. It may be called concurrently.
func (s *Server) Always(answer func(Call) Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.always = answer
}

// Calls returns the calls so far, in the order of their arrival.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// record returns what answers the call, which is nil if nothing does.
func (s *Server) record(call Call) func(Call) Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	if len(s.queue) == 0 {
		return s.always
	}
	next := s.queue[0]
	s.queue = s.queue[1:]
	return func(Call) Answer { return next }
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The caller has gone.
	}
	call := readCall(s.api, r.Header, body)
	choose := s.record(call)
	if choose == nil {
		s.t.Errorf("llmtest: no answer is left for this call: %.2000s", body)
		http.Error(w, "no answer is left", http.StatusInternalServerError)
		return
	}
	answer := choose(call)
	if answer.barrier != nil {
		answer.barrier.arrived <- struct{}{}
		select {
		case <-answer.barrier.open:
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
	maps.Copy(w.Header(), answer.header.Clone())
	switch {
	case answer.ending == silent:
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case answer.ending == verbatim:
		w.WriteHeader(answer.status)
		_, _ = io.WriteString(w, answer.text) // The caller may hang up on it.
	case call.Stream:
		writeEvents(w, formatOf(s.api).events(call, answer))
	default:
		writeJSON(w, formatOf(s.api).whole(call, answer))
	}
}
