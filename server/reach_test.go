package server_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/event"
	. "github.com/andon/andon/internal/test/servertest"
)

// stocked is a factory with a door to another.
const stocked = `
format: 1
name: %s
agents: {planner: {instructions: Cover what is unmet.}}
planner: {agent: planner}
workflows:
  docs:
    intakes: [write, publish]
    stations:
      write: {queue: writer, next: done, routes: ["%s:docs/write"]}
      publish: {queue: nobody, next: done, startWithin: 1m}
policies:
  open:
    actions: {wire: {effect: transaction, service: bank}, mail: {}}
    rules: [{allow: "true"}, {ask: action == "mail"}]
`

// stock applies a factory, and leaves in it an object of every kind and an event on every feed.
// It returns the IDs of some of them, by the names that arguments give them.
func stock(t *testing.T, w *World, factory, neighbour string) map[string]string {
	t.Helper()
	ctx := t.Context()
	w.Factory = w.Apply(fmt.Sprintf(stocked, factory, neighbour)).Name
	orderID := w.Place("a docs/write", "b docs/write", "c docs/write", "d docs/write", "e docs/publish")
	w.Claim("writer").Complete("")
	w.Claim("writer").Fail("RUNTIME_ERROR")
	Must(w.DropCards(ctx, w.Claim("writer").Card.ID))(t)
	Must(w.ReplanWorkOrder(ctx, orderID))(t)
	if factory != "shop" {
		w.Claim("writer").CompleteTo("shop:docs/write", "")
	}
	w.Advance(2 * time.Hour)
	w.Scan()

	w.Place("f docs/write")
	held := w.Claim("writer")
	started, err := w.StartRun(ctx, client.RunStartInput{Factory: factory, Policy: "open", Task: "Pay"})
	require.NoError(t, err)
	wired := Must(w.WithToken(started.Credential).Propose(ctx, client.Action{Name: "wire", Arguments: json.RawMessage(`{}`)}, client.ProposeOptions{Claim: true}))(t)
	mailer := Must(w.StartRun(ctx, client.RunStartInput{Factory: factory, Policy: "open", Task: "Write"}))(t)
	Must(w.WithToken(mailer.Credential).Propose(ctx, client.Action{Name: "mail"}, client.ProposeOptions{}))(t)
	granted := w.Grant(client.GrantCreateInput{RunID: mailer.ID, Scope: client.GrantScopeRun})
	token := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "inside", Role: client.TokenRoleViewer, Factories: []string{factory}}))(t).Token
	user := Must(w.AddUser(ctx, client.UserAddInput{Name: "insider of " + factory, Role: client.TokenRoleViewer, Factories: []string{factory}}))(t).User
	return map[string]string{
		"workOrderId": orderID, "itemIds": Must(client.Collect(w.WorkOrderItems(ctx, orderID)))(t)[0].ID, "runId": held.ID, "cardId": held.Card.ID,
		"cardIds": held.Card.ID, "decisionId": w.OpenDecisions()[0].ID, "permitId": wired.Permit.ID, "tokenId": token.ID,
		"attemptId": wired.AttemptID, "grantId": granted.Grant.ID, "userId": user.ID,
	}
}

func TestATokenReadsAndChangesNothingBeyondItsFactories(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: depot", 1))
		start := Must(w.FeedCursor(t.Context()))(t)
		ids := stock(t, w, "shop", "depot")
		stock(t, w, "depot", "shop")
		outsiders := everyRole(t, w, "depot")
		ownRun := Must(w.WithToken(outsiders[credentialRole]).Me(t.Context()))(t).RunID
		events := w.Server.Engine().Store.Read.Event.Query().Where(event.SubjectNEQ(ownRun))
		before := events.CountX(t.Context())

		t.Run("operations", func(t *testing.T) { tryOperations(t, w, ids, outsiders) })
		t.Run("routes", func(t *testing.T) { tryRoutes(t, w, ids, outsiders) })
		t.Run("links", func(t *testing.T) { followLinks(t, w, start, outsiders["OWNER"]) })
		require.Equal(t, before, events.CountX(t.Context()))
	})
}

// tryOperations names the shop, or something in it, in every operation that can name anything.
func tryOperations(t *testing.T, w *World, ids, outsiders map[string]string) {
	literals := map[string]string{}
	for name, id := range ids {
		literals[name] = strconv.Quote(id)
	}
	for name, value := range map[string]string{
		"factory": "shop", "factory.name": "shop", "factorySimulate.factory": "shop", "definition": shop, "id": ids["workOrderId"], "run.id": ids["runId"],
		"card.id": ids["cardId"], "decision.id": ids["decisionId"], "attempt.id": ids["attemptId"],
		"text": "a line\n", "landingRecord.commit": strings.Repeat("a", 40),
		"queue": "writer", "template": "planner", "workflow": "docs", "intake": "docs/write",
	} {
		literals[name] = strconv.Quote(value)
	}
	api, rules := loadSchema(t, literals), fieldRules(t)
	for _, root := range api.roots() {
		for _, field := range fieldsOf(root) {
			if field.Arguments.ForName("filter") != nil {
				literals[field.Name+".filter"] = `{factory: "shop"}`
			}
			if root == api.Subscription {
				literals[field.Name+".factory"] = `"shop"`
			}
			if slices.Contains([]string{"me", "agentTemplates", "providers", "feedCursor", "factories", "tokens", "tokenCreate", "users"}, field.Name) {
				continue
			}
			for role, secret := range outsiders {
				if !rules[root.Name+"."+field.Name].include(role) {
					continue
				}
				var got answer
				if ask := operation(root, api.pick(field, "__typename")).as(secret); root == api.Subscription {
					s := dial(t, w.Server, secret)
					s.subscribe("feed", ask)
					got = s.next()
				} else {
					got = ask.to(t, w.Server)
				}
				if got.body != `{"data":{"`+field.Name+`":null}}` {
					require.Contains(t, []string{"FORBIDDEN", "NOT_FOUND"}, got.code, "%s, %s: %s", role, field.Name, got.body)
				}
			}
		}
	}
}

// tryRoutes does the same over REST and MCP. A route that names nothing must tell nothing of the shop.
func tryRoutes(t *testing.T, w *World, ids, outsiders map[string]string) {
	for pattern, route := range everyRoute(t, w.Server) {
		var id string
		for collection, name := range map[string]string{"/runs/": "runId", "/orders/": "workOrderId", "/permits/": "permitId"} {
			if strings.Contains(pattern, collection+"{id}") {
				id = ids[name]
			}
		}
		for role, secret := range outsiders {
			if !route.holders.include(role) {
				continue
			}
			switch got := route.call(pattern, id, secret).to(t, w.Server); {
			case strings.Contains(pattern, "{") || strings.Contains(route.body, "shop"):
				require.NotEqual(t, strings.Contains(pattern, "{"), id == "", "say what %s names", pattern)
				require.Contains(t, []int{http.StatusForbidden, http.StatusNotFound}, got.status, "%s, %s: %s", role, pattern, got.body)
			case pattern == "GET /api/v1/owner/evidence":
				require.NotEmpty(t, gjson.Get(got.body, "exports").Array())
				for _, export := range gjson.Get(got.body, "exports").Array() {
					require.NotRegexp(t, strings.Join(slices.Collect(maps.Values(ids)), "|"), payloadOf(t, export.Get("head").Str))
				}
			default:
				require.NotContains(t, got.body, "shop", pattern)
				require.NotContains(t, got.body, ids["permitId"], pattern)
			}
		}
	}
	worker, agent := connectMCP(t, newestRevision, outsiders["WORKER"], w.Server), connectMCP(t, newestRevision, outsiders[credentialRole], w.Server)
	for _, reply := range []gjson.Result{
		worker.use("start", startOpen), worker.use("attach", `{"runId": %q}`, ids["runId"]),
		agent.use("claim", `{"permitId": %q, `+wire+`}`, ids["permitId"]), agent.use("receipt", `{"permitId": %q, "status": "FAILED"}`, ids["permitId"]),
	} {
		require.Contains(t, []string{"FORBIDDEN", "NOT_FOUND"}, reply.Get("code").Str, reply.Raw)
	}
}

func payloadOf(t *testing.T, jws string) string {
	t.Helper()
	return string(Must(base64.RawURLEncoding.DecodeString(strings.Split(jws, ".")[1]))(t))
}

// followLinks reads every field of everything that the lists and feeds lead to. Each node that is named
// must be one that the token can fetch, and belong to no other factory.
func followLinks(t *testing.T, w *World, start, secret string) {
	literals := map[string]string{}
	api := loadSchema(t, literals)
	var replies []answer
	for _, field := range fieldsOf(api.Query) {
		if strings.HasSuffix(field.Type.Name(), "Connection") {
			replies = append(replies, operation(api.Query, api.pick(field, api.everything(api.Types[field.Type.Name()]))).as(secret).to(t, w.Server))
		}
	}
	for _, field := range fieldsOf(api.Subscription) {
		if field.Name == "runLogFeed" {
			continue // It links to nothing.
		}
		// The shop's events come first, so they would be the ones read here.
		literals[field.Name+".after"] = strconv.Quote(start)
		s := dial(t, w.Server, secret)
		s.subscribe("feed", operation(api.Subscription, api.pick(field, api.everything(api.Types[field.Type.Name()]))))
		replies = append(replies, s.next())
	}

	link, kinds := regexp.MustCompile(`"__typename":"(\w+)","id":"(\w+)"`), map[string]bool{}
	for seen := map[string]bool{}; len(replies) > 0; replies = replies[1:] {
		require.Empty(t, replies[0].code, replies[0].body)
		for _, match := range link.FindAllStringSubmatch(replies[0].body, -1) {
			kind, id := match[1], match[2]
			if seen[id] {
				continue
			}
			seen[id], kinds[kind] = true, true
			got := operation(api.Query, `node(id: "`+id+`") { ... on `+kind+` { `+api.everything(api.Types[kind])+`} }`).as(secret).to(t, w.Server)
			require.Equal(t, id, gjson.Get(got.body, "data.node.id").Str, "a link leads beyond the token's reach: %s, from %s", got.body, replies[0].body)
			require.NotContains(t, got.body, `"name":"shop"`)
			replies = append(replies, got)
		}
	}
	for _, node := range api.PossibleTypes["Node"] {
		require.True(t, kinds[node.Name], "have stock make a %s", node.Name)
	}
}
