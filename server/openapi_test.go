package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// described calls a server, and holds each request and reply to the server's own description.
type described struct {
	t        *testing.T
	server   *Server
	compiler *jsonschema.Compiler
	uncalled map[string]bool
	// key is sent as the idempotency key.
	key string
}

func describe(t *testing.T, server *Server) *described {
	t.Helper()
	served := call{route: "GET /api/v1/openapi.json"}.to(t, server)
	document := Must(jsonschema.UnmarshalJSON(strings.NewReader(served.body)))(t)
	forbidUndescribedFields(document)
	d := &described{t: t, server: server, compiler: jsonschema.NewCompiler(), uncalled: map[string]bool{}}
	d.compiler.AssertFormat()
	require.NoError(t, d.compiler.AddResource("urn:openapi", document))
	for path, methods := range document.(map[string]any)["paths"].(map[string]any) {
		for method := range methods.(map[string]any) {
			d.uncalled[strings.ToUpper(method)+" "+path] = true
		}
	}
	return d
}

func forbidUndescribedFields(node any) {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range node {
			forbidUndescribedFields(child)
		}
		if node["properties"] != nil {
			node["additionalProperties"] = false
		}
	case []any:
		for _, child := range node {
			forbidUndescribedFields(child)
		}
	}
}

func (d *described) check(pointer, text string) {
	d.t.Helper()
	value := Must(jsonschema.UnmarshalJSON(strings.NewReader(text)))(d.t)
	require.NoError(d.t, Must(d.compiler.Compile("urn:openapi#"+pointer))(d.t).Validate(value), text)
}

type restReply struct {
	Run        client.Run
	Credential string
	Permit     struct{ ID, ActionDigest string }
	Permits    []struct{ ID string }
}

// call calls an operation, written "METHOD /path[?query]", which must succeed.
func (d *described) call(token, route, id, body string) (reply restReply) {
	d.t.Helper()
	operation, _, _ := strings.Cut(route, "?")
	method, path, _ := strings.Cut(operation, " ")
	pointer := "/paths/" + strings.ReplaceAll(path, "/", "~1") + "/" + strings.ToLower(method)
	if body != "" {
		d.check(pointer+"/requestBody/content/application~1json/schema", body)
	}
	route = strings.NewReplacer(" /", " /api/v1/", "{id}", id).Replace(route)
	got := call{route: route, token: token, body: body, header: http.Header{"Idempotency-Key": {d.key}}}.to(d.t, d.server)
	require.Equal(d.t, http.StatusOK, got.status, got.body)
	d.check(pointer+"/responses/200/content/"+strings.ReplaceAll(got.header.Get("Content-Type"), "/", "~1")+"/schema", got.body)
	require.NoError(d.t, json.Unmarshal([]byte(got.body), &reply))
	delete(d.uncalled, operation)
	return reply
}

func TestTheOpenAPIFileHasExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	var routed []string
	for _, match := range regexp.MustCompile(`"([A-Z]+) /api/v1(/[^"]*)"`).FindAllStringSubmatch(string(Must(os.ReadFile("routes.go"))(t)), -1) {
		routed = append(routed, match[1]+" "+match[2])
	}
	require.ElementsMatch(t, routed, slices.Collect(maps.Keys(describe(t, Start(t, SQLite)).uncalled)))
}

func TestEveryRouteTakesAndGivesWhatTheOpenAPIFileSays(t *testing.T) {
	EachWorld(t, string(Must(os.ReadFile("../examples/acme.yaml"))(t)), func(t *testing.T, w *World) {
		d, owner := describe(t, w.Server), w.Server.OwnerToken
		bank := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "bank", Role: "SERVICE"}))(t).Secret
		const (
			start  = `{"factory":"acme","policy":"payments","task":"Pay","workspace":"/srv"}`
			action = `"action":"wire","arguments":{"invoice":"7","to":"Ada","amount":10}`
			wire   = `{"observation":{"url":"https://bank.example","text":"Due","data":{},"image":""},"claim":false,"proposal":{` + action + `,"rationale":"It is due."}}`
		)
		d.call("", "GET /openapi.json", "", "")
		started := d.call(owner, "POST /agent/runs", "", start)
		id, credential := started.Run.ID, started.Credential
		recoverBy := func(recovery, fields string) {
			stop := d.call(owner, "GET /owner/runs/{id}", id, "").Run.StopContext
			d.call(credential, "POST /agent/runs/{id}/wait", id, `{}`)
			d.call(owner, "POST /owner/runs/{id}/"+recovery, id, fmt.Sprintf(`{%s"stopId":%q}`, fields, stop.ID))
			d.call(owner, "POST /agent/runs/{id}/wait", id, `{"waitSeconds":0,"credential":"","claimNumber":1,"messagesRead":0,"resumable":false}`)
			credential = d.call(owner, "POST /agent/runs/{id}/attach", id, `{"waitSeconds":0,"claimNumber":1}`).Credential
		}
		attempt := func(body string) restReply { return d.call(credential, "POST /agent/attempts", "", body) }

		for _, words := range []string{"clarification", "authorizationRequest", "refusal"} {
			attempt(`{"` + words + `":{"message":"Well?"}}`)
			recoverBy("clarify", `"message":"Go on.",`)
		}
		d.call(credential, "POST /agent/steps", "", `{"observation":{"text":"Due"},"claim":true,"blocked":"",
			"tools":[{"name":"wire","description":"Pays.","arguments":{},"targets":false}]}`)
		recoverBy("retry", "")
		attempt(wire)
		recoverBy("decline", `"message":"Not yet.",`)
		attempt(wire)
		recoverBy("approve", fmt.Sprintf(`"actionDigest":%q,`, d.call(owner, "GET /owner/runs/{id}", id, "").Run.HeldProposal.ActionDigest))
		d.key = "wire"
		permit := attempt(wire).Permit
		d.call(credential, "POST /agent/permits/{id}/claim", permit.ID, "{"+action+"}")
		d.call(credential, "POST /agent/permits/{id}/receipt", permit.ID, `{"status":"UNKNOWN","result":{"error":"timed out"}}`)
		d.call(credential, "POST /agent/attempts/receipt", "", `{"status":"UNKNOWN"}`)
		d.key = ""
		d.call(owner, "POST /owner/runs/{id}/reconcile", id, fmt.Sprintf(`{"permitId":%q,"happened":true,"note":"It is on the statement.","corrects":""}`, permit.ID))
		owed := d.call(bank, "GET /service/permits", "", "").Permits
		d.call(bank, "POST /service/permits/{id}/receipt", owed[0].ID, fmt.Sprintf(`{"actionDigest":%q,"status":"SUCCEEDED","reference":"W-1"}`, permit.ActionDigest))
		recoverBy("retry", "")
		d.call(credential, "POST /agent/runs/{id}/complete", id,
			`{"artifacts":{"paid":true},"route":"","log":{"text":"Paid."},"usage":{"inputTokens":9,"cachedInputTokens":1,"outputTokens":2,"cost":"0.1"}}`)
		d.call(owner, "POST /owner/runs/{id}/revoke", d.call(owner, "POST /agent/runs", "", start).Run.ID, "{}")
		failing := d.call(owner, "POST /agent/runs", "", start)
		d.call(failing.Credential, "POST /agent/runs/{id}/log", failing.Run.ID, `{"text":"Paying.\n","after":0,"last":false}`)
		d.call(failing.Credential, "POST /agent/runs/{id}/fail", failing.Run.ID, `{"code":"RUNTIME_ERROR","message":"It broke.","usage":{"cost":0.1},"log":{"text":"No."}}`)
		d.call(owner, "GET /owner/runs/{id}/evidence?disclose=true", id, "")
		d.call(owner, "GET /owner/orders/{id}/evidence", w.Place("a docs/write"), "")
		d.call(owner, "GET /owner/evidence?since=2030-01-01T00:00:00Z&until=2031-01-01T00:00:00Z", "", "")
		d.call(owner, "POST /agent/policy-checks", "", `{"factory":"acme","policy":"payments"}`)
		d.call(owner, "POST /agent/policy-drafts", "", `{"factory":"new","policy":"tools","tools":[{"name":"pay","description":"Pays.","inputSchema":{}}]}`)
		require.Empty(t, d.uncalled)

		credential = d.call(owner, "POST /agent/runs", "", start).Credential
		for field, refused := range map[string]call{
			"detail": {route: "GET /api/v1/owner/runs/" + id},
			"faults": {route: "POST /api/v1/agent/attempts", token: credential, body: `{"proposal": {"action": ""}}`},
		} {
			refusal := refused.to(t, w.Server)
			require.Contains(t, refusal.body, `"`+field+`"`)
			d.check("/components/responses/Problem/content/application~1problem+json/schema", refusal.body)
		}
	})
}
