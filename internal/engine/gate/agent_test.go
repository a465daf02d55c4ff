package gate_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// office has a policy for each way of judging, and a station and a supervisor that always try again.
const office = `
format: 1
name: office
scan: {every: 300d}
agents:
  lead: {prefer: [RETRY]}
  planner: {}
planner: {agent: planner, autonomy: suggest}
workflows:
  w:
    supervisor: {agent: lead, limitPerPiece: 9}
    intakes: [pay, spare, free]
    stations:
      pay: {queue: clerk, policy: open, retries: 1, backoff: 0s, startWithin: 100d, next: done, routes: [free]}
      spare: {queue: junior, policy: open, fallback: senior, startWithin: 100d, next: done}
      free: {queue: free, startWithin: 100d, next: done}
  both:
    intakes: [call]
    stations:
      call: {call: {intakes: [w/pay, w/free], within: 100d}, retries: 1, retryOn: [routing], backoff: 0s, next: done}
policies:
  open:
    actions: &actions
      read: {effect: read}
      note: {effect: write}
      erase: {effect: write}
      burn: {effect: write}
      pay: {effect: transaction, arguments: {type: object, properties: {amount: {type: number}}}}
      bill: {effect: transaction, once: arguments.invoice}
      wire: {effect: transaction, once: arguments.invoice, service: bank}
    rules: &rules
      - {deny: action == "burn", reason: Nothing is burnt.}
      - {deny: action == "pay" && arguments.amount > 1000}
      - {ask: action == "erase", reason: It cannot be undone.}
      - {allow: action == "read", guardian: false}
      - {allow: action != "read"}
  exact: {mode: exact, actions: *actions, rules: *rules}
  patient: {onDeny: reject, maxDenials: 2, actions: *actions, rules: *rules}
  watched: {enforce: false, actions: *actions, rules: *rules}
  brief: {budget: {steps: 1}, actions: *actions, rules: *rules}
`

// agent holds a run's credential. It writes an action as "NAME [ARGUMENTS]".
type agent struct {
	caller
	runID string
	// worker is the token that holds the run.
	worker caller
}

// start starts a run that stands alone, for an agent that has had no other.
func start(t *testing.T, w *World, policy string) agent {
	t.Helper()
	return named(t, w, client.TokenRoleWorker, rand.Text()).start(policy)
}

func (c caller) start(policy string) agent {
	c.t.Helper()
	held := c.post("/agent/runs", fmt.Sprintf(`{"factory":"office","policy":%q,"task":"Settle up"}`, policy))
	require.Equal(c.t, "OK", held.result(), held.Detail)
	return agent{c.holding(held.Credential), held.Run.ID, c}
}

// take claims a card's run, for an agent that has had no other.
func take(t *testing.T, w *World, queue string) agent {
	t.Helper()
	return named(t, w, client.TokenRoleWorker, rand.Text()).take(queue)
}

func (c caller) take(queue string) agent {
	c.t.Helper()
	held := Must(c.w.WithToken(c.token).ClaimRun(c.t.Context(), client.RunClaimInput{Factory: c.w.Factory, Queue: queue}))(c.t)
	require.NotNil(c.t, held.Run, "nothing is queued for %s", queue)
	return agent{c.holding(held.Credential), held.Run.ID, c}
}

func actionJSON(text string) string {
	name, arguments, _ := strings.Cut(text, " ")
	return fmt.Sprintf(`{"action":%q,"arguments":%s}`, name, cmp.Or(arguments, "{}"))
}

func (a agent) keyed(key string) agent { return agent{a.caller.keyed(key), a.runID, a.worker} }

func (a agent) propose(action string) reply {
	a.t.Helper()
	return a.attempt(`{"proposal":` + actionJSON(action) + `}`)
}

// begin proposes an action and claims its permit at once.
func (a agent) begin(action string) reply {
	a.t.Helper()
	return a.attempt(`{"claim":true,"proposal":` + actionJSON(action) + `}`)
}

// dispatch is begin for an action that must be permitted.
func (a agent) dispatch(action string) permit {
	a.t.Helper()
	begun := a.begin(action)
	is(a.t, "PERMITTED", begun)
	require.True(a.t, begun.Permit.Claimed)
	return begun.Permit
}

// do dispatches an action and sends its receipt.
func (a agent) do(action, status string) permit {
	a.t.Helper()
	received := a.receipt(a.dispatch(action), status)
	is(a.t, "OK", received)
	return received.Permit
}

func (a agent) claim(p permit, action string) reply {
	a.t.Helper()
	return a.post("/agent/permits/"+p.ID+"/claim", actionJSON(action))
}

func (a agent) receipt(p permit, status string) reply {
	a.t.Helper()
	return a.post("/agent/permits/"+p.ID+"/receipt", fmt.Sprintf(`{"status":%q}`, status))
}

func (a agent) complete() reply {
	a.t.Helper()
	return a.post("/agent/runs/"+a.runID+"/complete", "")
}

func (a agent) fail() {
	a.t.Helper()
	Must(a.w.WithToken(a.token).FailRun(a.t.Context(), client.RunFailInput{RunID: a.runID, Code: "RUNTIME_ERROR", Message: "It broke."}))(a.t)
	a.w.RunJobs()
}

// attached returns the agent with a new credential.
func (a agent) attached() agent {
	a.t.Helper()
	held := a.worker.post("/agent/runs/"+a.runID+"/attach", "")
	require.NotEmpty(a.t, held.Credential, held.Detail)
	return agent{a.holding(held.Credential), a.runID, a.worker}
}

// shown is the run as a person sees it.
func (a agent) shown() run {
	a.t.Helper()
	return owner(a.t, a.w).send(http.MethodGet, "/owner/runs/"+a.runID, "").Run
}

// person posts to one of the run's owner routes.
func (a agent) person(route, body string) reply {
	a.t.Helper()
	return owner(a.t, a.w).post("/owner/runs/"+a.runID+"/"+route, body)
}

// approved has the held proposal approved, and attaches.
func (a agent) approved() agent {
	a.t.Helper()
	is(a.t, "OK", a.approve())
	return a.attached()
}

func (a agent) approve() reply {
	a.t.Helper()
	held := a.shown()
	return a.person("approve", fmt.Sprintf(`{"actionDigest":%q,"stopId":%q}`, held.HeldProposal.ActionDigest, held.StopContext.ID))
}

func (a agent) reconcile(p permit, happened bool) reply {
	a.t.Helper()
	return a.person("reconcile", fmt.Sprintf(`{"permitId":%q,"happened":%t,"note":"I asked the bank."}`, p.ID, happened))
}

// stopped is "STATUS REASON CERTAINTY".
func (a agent) stopped() string {
	a.t.Helper()
	shown := a.shown()
	require.NotNil(a.t, shown.StopContext, "the run is %s", shown.Status)
	return fmt.Sprint(shown.Status, " ", shown.StopContext.ReasonCode, " ", shown.StopContext.DispatchCertainty)
}

// read selects fields of the run over GraphQL.
func (a agent) read(selection string) string {
	a.t.Helper()
	var data struct{ Run json.RawMessage }
	require.NoError(a.t, a.w.Do(a.t.Context(), `query($id: ID!) { run(id: $id) {`+selection+`} }`, map[string]string{"id": a.runID}, &data))
	return string(data.Run)
}

// events lists the types in the run's chain of evidence.
func (a agent) events() (types []string) {
	a.t.Helper()
	var selected struct {
		Events struct{ Nodes []struct{ Type string } }
	}
	require.NoError(a.t, json.Unmarshal([]byte(a.read(`events(first: 200) { nodes { type } }`)), &selected))
	for _, event := range selected.Events.Nodes {
		types = append(types, event.Type)
	}
	return types
}

// result is a refusal's code, a stop's reason, a verdict, or "OK".
func (r reply) result() string {
	if r.StopContext != nil {
		return r.StopContext.ReasonCode
	}
	return cmp.Or(r.Code, string(r.Verdict), "OK")
}

func is(t *testing.T, result string, got reply) {
	t.Helper()
	require.Equal(t, result, got.result(), "%s%s %+v", got.Detail, got.Reason, got.StopContext)
}

func (a agent) through(replica *client.Client) agent {
	a.replica = replica
	return a
}
