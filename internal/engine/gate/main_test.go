package gate_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strconv"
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
  w:
    intakes: [code, review]
    stations:
      code: {queue: coder, policy: tools, next: done}
      review: {crew: [style, security], policy: tools, next: done}
policies:
  tools: {actions: {read: {effect: read}}, rules: [{allow: "true"}]}
  tight: {budget: {steps: 2}, actions: {"*": {effect: read}}, rules: [{allow: "true"}]}
`

const (
	task     = `{"factory":"shop","policy":"tools","task":"Tidy up"}`
	question = `{"clarification":{"message":"Which folder?"}}`
	proposal = `{"proposal":{"action":"read","arguments":{}}}`
)

type action struct {
	Action, ActionDigest string
	Arguments            json.RawMessage
}

type permit struct {
	ID, ActionDigest, Outcome string
	ExpiresAt                 time.Time
	Claimed, Unresolved       bool
	Proposal                  action
}

type run struct {
	ID                   string
	Status               client.RunStatus
	Artifacts            json.RawMessage
	LeaseExpiresAt       *time.Time
	StopContext          *client.StopContext
	HeldProposal         *action
	UnresolvedDispatches []permit
	OpenRecoveries       []client.Recovery
	Usage                client.Usage
}

// reply holds whatever a route answers.
type reply struct {
	ID          string `json:"attemptId"`
	Verdict     client.Verdict
	Reason      string
	StopContext *client.StopContext
	Permit      permit
	Permits     []permit

	Run        run
	Credential string
	Messages   []client.RunMessage
	// Code and Detail are a refusal's.
	Code, Detail string

	status int
}

// caller sends REST requests with one token and, if it is set, an idempotency key.
type caller struct {
	t          *testing.T
	w          *World
	token, key string
	url        string
}

func as(t *testing.T, w *World, role client.TokenRole) caller {
	t.Helper()
	return named(t, w, role, "caller")
}

func named(t *testing.T, w *World, role client.TokenRole, name string) caller {
	t.Helper()
	return owner(t, w).holding(Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: name, Role: role}))(t).Secret)
}

func owner(t *testing.T, w *World) caller {
	t.Helper()
	return caller{t: t, w: w, token: w.Server.OwnerToken, url: w.Server.URL}
}

func (c caller) keyed(key string) caller { return caller{c.t, c.w, c.token, key, c.url} }

func (c caller) holding(credential string) caller { return caller{c.t, c.w, credential, "", c.url} }

func (c caller) post(path, body string) reply {
	c.t.Helper()
	return c.send(http.MethodPost, path, body)
}

func (c caller) attempt(body string) reply {
	c.t.Helper()
	return c.post("/agent/attempts", body)
}

func (c caller) send(method, path, body string) (answer reply) {
	c.t.Helper()
	request := Must(http.NewRequestWithContext(c.t.Context(), method, c.url+"/api/v1"+path, strings.NewReader(body)))(c.t)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Idempotency-Key", c.key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	require.NoError(c.t, errors.Join(json.NewDecoder(response.Body).Decode(&answer), response.Body.Close()))
	answer.status = response.StatusCode
	if answer.status != http.StatusOK {
		require.Equal(c.t, "application/problem+json", response.Header.Get("Content-Type"))
	}
	return answer
}

// refusal is "STATUS CODE".
func (r reply) refusal() string { return strconv.Itoa(r.status) + " " + r.Code }
