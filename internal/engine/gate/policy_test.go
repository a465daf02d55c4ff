package gate_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestHardPolicyDecidesFirstAndADenialIsKept(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		for action, why := range map[string]string{
			`burn`:                 "Nothing is burnt.",
			`pay {"amount":1001}`:  "denies this",
			`pay {}`:               "cannot be evaluated",
			`pay {"amount":"ten"}`: "amount",
			`bill {}`:              "once key",
		} {
			a := start(t, w, "open")
			denied := a.begin(action)
			require.Contains(t, denied.Reason, why)
			require.Empty(t, denied.Permit)
			require.Equal(t, "PAUSED POLICY_DENIED NOT_DISPATCHED", a.stopped())
			require.Equal(t, []string{"run.started", "attempt.started", "executor.outcome", "policy.verdict", "run.stopped"}, a.events())
			require.JSONEq(t, `{"attempts":{"nodes":[{"proposal":`+actionJSON(action)+`,"classification":{"ruling":"DENY"},"permit":null}]}}`,
				a.read(`attempts { nodes { proposal { action arguments } classification { ruling } permit { id } } }`))
		}

		a := start(t, w, "open")
		for _, inexact := range []string{`{"a":1,"a":2}`, `{"a":9007199254740993}`, `{"a":"\ud800"}`} {
			is(t, "INVALID_INPUT", a.begin("note "+inexact))
		}
		require.Equal(t, []string{"run.started"}, a.events())

		a = start(t, w, "patient")
		require.Equal(t, "Nothing is burnt.", a.begin("burn").Reason)
		a.do("note", "SUCCEEDED")
		is(t, "REJECTED", a.begin("burn"))
		is(t, "POLICY_DENIED", a.begin("burn"))

		a = start(t, w, "exact")
		a.do("note", "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", a.begin(`pay {"amount":1}`))
	})
}

func TestAPolicyThatIsNotEnforcedWaivesOnlyItsRules(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "watched")
		a.do("burn", "SUCCEEDED")
		a.do("erase", "SUCCEEDED")
		require.JSONEq(t, `{"attempts":{"nodes":[
			{"classification":{"ruling":"DENY","verdict":"PERMITTED","waived":"The rules say deny: Nothing is burnt."}},
			{"classification":{"ruling":"ASK","verdict":"PERMITTED","waived":"The rules say ask: It cannot be undone."}}]}}`,
			a.read(`attempts { nodes { classification { ruling verdict waived } } }`))

		a.do(`bill {"invoice":"1"}`, "SUCCEEDED")
		is(t, "REJECTED", a.begin(`bill {"invoice":"1"}`))
		a.dispatch("note")
		is(t, "UNRESOLVED_DISPATCH", a.begin("note"))
		is(t, "POLICY_DENIED", a.begin(`pay {"amount":"ten"}`))
		is(t, "UNKNOWN_ACTION", start(t, w, "watched").begin("fly"))
	})
}

func TestAnEditNarrowsALiveRunAndNeverWidensIt(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		want := map[string]string{"note": "POLICY_DENIED", "burn": "POLICY_DENIED", "erase": "APPROVAL_REQUIRED", "fly": "UNKNOWN_ACTION", "read": "PERMITTED"}
		live := map[string]agent{}
		for action := range want {
			live[action] = start(t, w, "open")
		}
		w.Apply(strings.NewReplacer(`action == "burn"`, `action == "note"`, `action == "erase"`, `"false"`, "      burn:", "      fly: {}\n      burn:").Replace(office))
		for action, a := range live {
			is(t, want[action], a.begin(action))
		}
		for _, action := range []string{"burn", "erase", "fly"} {
			is(t, "PERMITTED", start(t, w, "open").begin(action))
		}
	})
}

func TestAReplayListsTheRulingsThatADraftWouldChange(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "patient")
		for _, action := range []string{`pay {"amount":5}`, `pay {"amount":500}`, `pay {"amount":5000}`, "burn"} {
			a.propose(action)
		}
		start(t, w, "open").propose(`pay {"amount":600}`)

		draft := strings.NewReplacer("> 1000", "> 100", `deny: action == "burn"`, `ask: action == "burn"`).Replace(office)
		var data json.RawMessage
		require.NoError(t, w.Do(t.Context(), `query($draft: String!) { policyReplay(input: {definition: $draft, policy: "patient"}) {
			proposals complete changes { ruling attempt { proposal { action arguments } classification { ruling } } } } }`, map[string]string{"draft": draft}, &data))
		require.JSONEq(t, `{"policyReplay":{"proposals":4,"complete":true,"changes":[
			{"ruling":"ASK","attempt":{"proposal":{"action":"burn","arguments":{}},"classification":{"ruling":"DENY"}}},
			{"ruling":"DENY","attempt":{"proposal":{"action":"pay","arguments":{"amount":500}},"classification":{"ruling":"ALLOW"}}}]}}`, string(data))
		is(t, "PERMITTED", a.propose(`pay {"amount":500}`))
	})
}

func TestAnAllowedActionIsTwoRequestsAndStaysOutOfTheFeeds(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, office, statements.Keep)
		w.Place("a w/pay")
		for name, a := range map[string]agent{"alone": start(t, w, "open"), "on a card": take(t, w, "clerk")} {
			entries := Must(w.Server.Engine().Store.Read.FeedEntry.Query().Count(t.Context()))(t)
			statements.Take()
			a.do(`pay {"amount":1}`, "SUCCEEDED")
			seen := statements.Take()
			var written []string
			for _, write := range regexp.MustCompile(`(?:UPDATE|INSERT INTO) (\w+)`).FindAllStringSubmatch(strings.Join(seen, "\n"), -1) {
				written = append(written, write[1])
			}
			require.ElementsMatch(t, []string{"runs", "permits", "attempts", "events", "runs", "permits", "receipts", "events"}, written, name)
			// Each request locks, loads and writes, and a credential's first also locates its run.
			// The claim looks for one that its agent left unreported, and on PostgreSQL for signs of a restore.
			want := map[Backend]int{Postgres: 9, SQLite: 12}[backend]
			if name == "on a card" {
				want++ // It looks for a claim by an earlier run.
			}
			require.Len(t, seen, want, name)
			require.Equal(t, entries, Must(w.Server.Engine().Store.Read.FeedEntry.Query().Count(t.Context()))(t))
			require.Equal(t, []string{"run.started", "attempt.started", "executor.outcome", "policy.verdict", "permit.issued", "permit.claimed", "receipt.recorded"}, a.events())
		}
	})
}

func TestAnAttemptIsReadWithItsPartsKeptApart(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		begun := a.attempt(`{"claim":true,"observation":{"url":"https://shop.example","data":{"due":1}},
			"proposal":{"action":"note","arguments":{"b":1.0,"a":"é"},"rationale":"It is due."}}`)
		digest := sha256.Sum256([]byte(`{"action":"note","arguments":{"a":"é","b":1}}`))
		require.Equal(t, hex.EncodeToString(digest[:]), begun.Permit.ActionDigest)
		require.JSONEq(t, `{"unresolvedDispatches":[{"proposal":{"action":"note"},"unresolved":true}]}`, a.read(`unresolvedDispatches { proposal { action } unresolved }`))

		is(t, "OK", a.post("/agent/permits/"+begun.Permit.ID+"/receipt", `{"status":"SUCCEEDED","result":{"line":7}}`))
		require.JSONEq(t, `{"unresolvedDispatches":[],"events":{"totalCount":7,"nodes":[{"seq":7}]},"attempts":{"nodes":[{
			"observation":{"url":"https://shop.example","text":null,"data":{"due":1}},"outcome":"PROPOSAL","message":"It is due.","guardian":null,
			"classification":{"ruling":"ALLOW","effect":"WRITE","waived":null,"verdict":"PERMITTED","stopContext":null},
			"permit":{"claimed":true,"outcome":"SUCCEEDED","approvedBy":null,"service":null,"receipts":[{"source":"EXECUTOR","status":"SUCCEEDED","result":{"line":7},"note":null}]}}]}}`,
			a.read(`unresolvedDispatches { id } events(last: 1) { totalCount nodes { seq } } attempts { nodes {
				observation { url text data } outcome message guardian { agent } classification { ruling effect waived verdict stopContext { id } }
				permit { claimed outcome approvedBy service receipts { source status result note } } } }`))
	})
}

func TestAPausedFactoryPermitsNothing(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		issued := a.propose("note").Permit
		Must(w.PauseFactory(t.Context(), w.Factory))(t)
		is(t, "REJECTED", a.begin("note"))
		is(t, "PERMIT_INVALID", a.claim(issued, "note"))

		Must(w.ResumeFactory(t.Context(), w.Factory))(t)
		is(t, "PERMITTED", a.begin("note"))
	})
}

func TestALiveRunCannotSlipPastItsOnceKeyThroughAnEdit(t *testing.T) {
	const keyed = `{format: 1, name: office, policies: {p: {actions: {send: {once: arguments.invoice}}, rules: [{allow: "true"}]}}}`
	EachWorld(t, keyed, func(t *testing.T, w *World) {
		a := start(t, w, "p")
		a.do(`send {"invoice":"7","try":"1"}`, "SUCCEEDED")
		w.Apply(strings.Replace(keyed, "arguments.invoice", "arguments.try", 1))
		is(t, "POLICY_DENIED", a.begin(`send {"invoice":"7","try":"2"}`))
	})
}
