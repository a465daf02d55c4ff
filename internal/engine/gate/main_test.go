package gate_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strconv"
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
	replica    *client.Client
}

func as(t *testing.T, w *World, role client.TokenRole) caller {
	t.Helper()
	return named(t, w, role, "caller")
}

func named(t *testing.T, w *World, role client.TokenRole, name string) caller {
	t.Helper()
	return owner(t, w).holding(MakeToken(t, w.Client, name, role).Secret)
}

func owner(t *testing.T, w *World) caller {
	t.Helper()
	return caller{t: t, w: w, token: w.Server.OwnerToken, replica: w.Client}
}

func (c caller) keyed(key string) caller { return caller{c.t, c.w, c.token, key, c.replica} }

func (c caller) holding(credential string) caller { return caller{c.t, c.w, credential, "", c.replica} }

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
	header := http.Header{"Authorization": {"Bearer " + c.token}, "Idempotency-Key": {c.key}}
	response := Send(c.t, method, c.replica.URL()+"/api/v1"+path, body, header)
	require.NoError(c.t, json.Unmarshal(response.Body, &answer))
	answer.status = response.Status
	if answer.status != http.StatusOK {
		require.Equal(c.t, "application/problem+json", response.Header.Get("Content-Type"))
	}
	return answer
}

// refusal is "STATUS CODE".
func (r reply) refusal() string { return strconv.Itoa(r.status) + " " + r.Code }
