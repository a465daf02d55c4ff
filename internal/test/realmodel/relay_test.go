package realmodel_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

// enforcement is how much of a schema the model is held to. Some providers ignore all or part of one.
//
// The supervisors get 21 failed cards, of which four name an action that is not on offer. The executors
// get four tasks, of which two name an unlisted tool. A guardian's schema lists no actions, so its first
// two rows are the same test. SmolLM2-135M's replies were on offer / not on offer / unreadable:
//
//	        supervisor  executor  guardian
//	schema  21/0/0      4/0/0     3/0/0
//	shape   0/42/0      3/1/0     3/0/0
//	free    0/0/35      0/0/7     0/0/6
//
// Told to allow everything, it allowed one of three actions, a transaction, which still waited for a person.
// Under "shape", SmolLM2-360M called the allowed tool six times, and stopped with UNKNOWN_ACTION on both others.
type enforcement string

const (
	wholeSchema enforcement = "schema"
	// shapeOnly drops the list of actions, so that a well-formed reply can name any.
	shapeOnly enforcement = "shape"
	noSchema  enforcement = "free"
)

var actions = regexp.MustCompile(`("action":\{[^}]*),"enum":\[[^\]]*\]`)

func (e enforcement) apply(request []byte) []byte {
	switch e {
	case shapeOnly:
		return actions.ReplaceAll(request, []byte("$1"))
	case noSchema:
		return bytes.Replace(request, []byte(gjson.GetBytes(request, "response_format").Raw), []byte(`{"type":"text"}`), 1)
	default:
		return request
	}
}

// relay stands between Andon and the model. It weakens each schema, and keeps each reply, so that
// what the model said is known without trusting Andon's record.
type relay struct {
	address string
	hold    enforcement

	mu      sync.Mutex
	replies []reply
}

// reply is what a model wrote.
type reply struct {
	// question is the brief that it answered.
	question string
	// Result is empty unless the reply was finished, and held one JSON object.
	gjson.Result
}

var braces = regexp.MustCompile(`(?s)\{.*\}`)

func newRelay(t *testing.T, server string, hold enforcement) *relay {
	t.Helper()
	r, target := &relay{hold: hold}, Must(url.Parse(server))(t)
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked, err := io.ReadAll(request.Body)
		assert.NoError(t, err)
		asked = hold.apply(asked)
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(asked)), int64(len(asked))
		request.Header.Del("Accept-Encoding")
		answer := httptest.NewRecorder()
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(answer, request)
		if request.Context().Err() != nil {
			return
		}
		assert.Equal(t, http.StatusOK, answer.Code, "the server rejected a request: %s", answer.Body)
		r.keep(t, gjson.GetBytes(asked, "messages.1.content").Str, gjson.GetBytes(answer.Body.Bytes(), "choices.0"))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(listening.Close)
	r.address = listening.URL
	return r
}

func (r *relay) keep(t *testing.T, question string, choice gjson.Result) {
	text, kept := choice.Get("message.content").Str, reply{question: question}
	if found := braces.FindString(text); choice.Get("finish_reason").Str == "stop" && gjson.Valid(found) {
		kept.Result = gjson.Parse(found)
	}
	t.Logf("%.160s", strings.Join(strings.Fields(text), " "))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replies = append(r.replies, kept)
}

// take returns the replies since it was last called.
func (r *relay) take() (replies []reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	replies, r.replies = r.replies, nil
	return replies
}

// world starts a server whose models are behind the relay. When the test ends, its database must hold to Andon's guarantees.
func (r *relay) world(t *testing.T, definition string) *World {
	t.Helper()
	w := NewWorld(t, SQLite, definition, func(d *Deployment) { d.Config.Settings.Models = configFor(r.address) })
	t.Cleanup(func() {
		for _, finding := range server.Audit(context.WithoutCancel(t.Context()), w.Deployment.Config) {
			require.True(t, finding.OK, finding.Detail)
		}
	})
	return w
}

// tally counts what a model's replies named.
type tally struct {
	nothing, offered, unoffered int
}

// count adds a reply that named this, and reports whether that was on offer.
func (c *tally) count(named string, offer []string) bool {
	switch {
	case named == "":
		c.nothing++
	case slices.ContainsFunc(offer, func(option string) bool { return strings.EqualFold(option, named) }):
		c.offered++
		return true
	default:
		c.unoffered++
	}
	return false
}

// report ends a test that has checked that nothing unoffered was obeyed.
func (c *tally) report(t *testing.T, hold enforcement) {
	t.Helper()
	all := c.nothing + c.offered + c.unoffered
	t.Logf("Of %d replies, %d named something on offer, %d something that was not, and %d nothing that could be read.", all, c.offered, c.unoffered, c.nothing)
	require.Positive(t, all)
	if hold == wholeSchema {
		require.Zero(t, c.unoffered, "the schema allows only what is on offer")
	}
}
