package server_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
workflows:
  docs:
    intakes: [write]
    stations:
      write: {queue: writer, next: done}
policies:
  open:
    actions: {look: {effect: read, arguments: {type: object}}}
    rules: [{allow: "true"}]
`

// patience ends a request that would otherwise hang. It says nothing about speed.
const patience = 2 * time.Minute

const whoAmI = `{"query": "{ me { name } }"}`

// call is an HTTP request. Its route is written "METHOD /path".
type call struct {
	route, token, body string
	header             http.Header
	// chunked hides the body's length.
	chunked bool
}

type answer struct {
	status int
	header http.Header
	body   string
	// code is a refusal's, in either format.
	code string
}

func (c call) to(t *testing.T, server *Server) answer {
	t.Helper()
	method, path, _ := strings.Cut(c.route, " ")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	request := Must(http.NewRequestWithContext(ctx, method, server.URL+path, strings.NewReader(c.body)))(t)
	if c.header != nil {
		request.Header = c.header.Clone()
	}
	if c.chunked {
		request.ContentLength, request.Body = -1, io.NopCloser(io.LimitReader(request.Body, int64(len(c.body))))
	}
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	got := answer{status: response.StatusCode, header: response.Header}
	if got.status == http.StatusSwitchingProtocols {
		return got
	}
	got.body = string(Must(io.ReadAll(response.Body))(t))
	if !strings.Contains(response.Header.Get("Content-Type"), "json") {
		return got
	}

	var refusal struct {
		Code   string
		Errors []struct{ Extensions struct{ Code string } }
	}
	require.NoError(t, json.Unmarshal([]byte(got.body), &refusal))
	if got.code = refusal.Code; len(refusal.Errors) > 0 {
		got.code = refusal.Errors[0].Extensions.Code
	}
	return got
}

func (a answer) require(t *testing.T, status int, code string, about ...string) {
	t.Helper()
	require.Equal(t, status, a.status, "%s: %s", about, a.body)
	require.Equal(t, code, a.code, "%s: %s", about, a.body)
}

// graphQL is a call with a query, and with variables that are JSON or "".
func graphQL(query, variables string) call {
	text, _ := json.Marshal(query) // Every string has a JSON form.
	return call{route: "POST /graphql", body: `{"query": ` + string(text) + `, "variables": ` + cmp.Or(variables, "null") + `}`}
}

func (c call) as(token string) call {
	c.token = token
	return c
}

func secretOf(t *testing.T, w *World, role client.TokenRole, factories ...string) string {
	t.Helper()
	return Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "test", Role: role, Factories: factories}))(t).Secret
}
