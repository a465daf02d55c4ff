package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/evidence/chain"
	. "github.com/andon/andon/internal/test/servertest"
)

// auditor runs commands in this process, against a world.
type auditor struct {
	t *testing.T
	*World
}

func (a auditor) andon(stdin string, args ...string) (string, error) {
	var stdout strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(io.Discard)
	err := root.ExecuteContext(a.t.Context())
	return stdout.String(), err
}

func (a auditor) evidence(args ...string) string {
	return Must(a.andon("", slices.Concat([]string{"evidence"}, args, []string{"--server", a.Server.URL, "--token", a.Server.OwnerToken})...))(a.t)
}

func (a auditor) saveKeys() string {
	path := filepath.Join(a.t.TempDir(), "keys.json")
	require.NoError(a.t, os.WriteFile(path, []byte(a.evidence("keys")), 0o600))
	return path
}

type postReply struct {
	Credential string
	Run        struct{ ID string }
	Permit     struct{ ID string }
}

func (a auditor) post(token, path, body string) (reply postReply) {
	a.t.Helper()
	request := Must(http.NewRequestWithContext(a.t.Context(), http.MethodPost, a.Server.URL+"/api/v1/"+path, strings.NewReader(body)))(a.t)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(a.t, err)
	text := Must(io.ReadAll(response.Body))(a.t)
	require.NoError(a.t, response.Body.Close())
	require.Equal(a.t, http.StatusOK, response.StatusCode, "%s", text)
	require.NoError(a.t, json.Unmarshal(text, &reply))
	return reply
}

// pay has a run note something unasked, and then make a payment that grace approves.
func (a auditor) pay() (runID string) {
	const (
		arguments = `{"amount":120.5,"invoice":"7\u0000","to":"Smith & <Søn>"}`
		proposal  = `{"claim": true, "observation": {"text": "invoice 7", "data": {"z": 1, "a": "\u0000"}},
			"proposal": {"action": "pay", "arguments": {"to": "Smith & <Søn>", "invoice": "7\u0000", "amount": 120.50}, "rationale": "It is due."}}`
	)
	owner, grace := a.Server.OwnerToken, Must(a.CreateToken(a.t.Context(), client.TokenCreateInput{Name: "grace", Role: client.TokenRoleOperator}))(a.t)
	held := a.post(owner, "agent/runs", `{"factory": "acme", "policy": "payments", "task": "Pay invoice 7"}`)
	runID = held.Run.ID
	for _, action := range []string{`"balance", "arguments": {}`, `"note", "arguments": {"text": "paying"}`} {
		permit := a.post(held.Credential, "agent/attempts", `{"claim": true, "proposal": {"action": `+action+`}}`).Permit
		a.post(held.Credential, "agent/permits/"+permit.ID+"/receipt", `{"status": "SUCCEEDED"}`)
	}
	a.post(held.Credential, "agent/attempts", proposal)
	a.Advance(123456789 * time.Nanosecond)
	a.post(grace.Secret, "owner/runs/"+runID+"/approve", `{"actionDigest": "`+chain.Digest(`{"action":"pay","arguments":`+arguments+"}")+`"}`)
	held = a.post(owner, "agent/runs/"+runID+"/attach", "")
	permit := a.post(held.Credential, "agent/attempts", proposal).Permit
	a.post(held.Credential, "agent/permits/"+permit.ID+"/receipt", `{"status": "SUCCEEDED", "result": { "transfer": "T-1" }}`)
	return runID
}

func eachAuditor(t *testing.T, test func(t *testing.T, a auditor)) {
	t.Helper()
	EachWorld(t, string(Must(os.ReadFile("../../examples/acme.yaml"))(t)), func(t *testing.T, w *World) { test(t, auditor{t, w}) })
}

func TestVerifyTellsWhoApprovedWhichPayment(t *testing.T) {
	eachAuditor(t, func(t *testing.T, a auditor) {
		runID, keys := a.pay(), a.saveKeys()
		disclosed, now := a.evidence(runID, "--disclose"), a.Now().UTC().Format(time.RFC3339)
		require.Regexp(t, `(?s)^ok   `+runID+`: [^\n]+
     note {"text":"paying"}
       approved by no person
.*
     pay {"amount":120.5,"invoice":"7\\u0000","to":"Smith & <Søn>"}
       approved by grace \(token_\w+\) at `+now+`
       claimed  by token_\w+ at `+now+` \(permit_\w+\)
       receipt  SUCCEEDED from executor .* {"transfer":"T-1"}
       result   SUCCEEDED
Verified 1 subject.
$`, Must(a.andon(disclosed, "verify", "-", "--keys", keys))(t))
		require.Contains(t, Must(a.andon(disclosed, "verify", "-", "--keys", keys, "--json"))(t), `"approval":{"by":"grace"`)
		require.Contains(t, disclosed, "It is due.")
		require.Contains(t, disclosed, `\"text\":\"invoice 7\"`)

		_, err := a.andon(strings.Replace(disclosed, "120.5", "12.05", 1), "verify", "-", "--keys", keys)
		require.ErrorContains(t, err, "(executor.outcome) does not match")

		bare := a.evidence("--run", runID)
		require.Regexp(t, `^{"events":\[[^\]]+\],"head":"[^"]+"}\n$`, bare)
		require.Contains(t, Must(a.andon(bare, "verify", "-", "--keys", keys))(t), "pay (arguments not disclosed)\n       approved by grace")
	})
}

func TestVerifyNamesTheEventThatWasTamperedWith(t *testing.T) {
	eachAuditor(t, func(t *testing.T, a auditor) {
		runID, keys := a.pay(), a.saveKeys()
		export := Must(a.RunEvidence(t.Context(), runID, client.EvidenceOptions{}))(t)
		e, changed := export.Events, []byte(export.Events[2])
		changed[len(changed)/2] ^= 1
		for want, events := range map[string][]string{
			"3 was changed":   slices.Concat(e[:2], []string{string(changed)}, e[3:]),
			"3 was removed":   slices.Concat(e[:2], e[3:]),
			"3 was added":     slices.Concat(e[:2], e[1:]),
			"3 was reordered": slices.Concat(e[:2], e[3:], e[2:3]),

			strconv.Itoa(len(e)-1) + " was removed": e[:len(e)-2],
		} {
			export.Events = events
			stdout, err := a.andon(string(Must(json.Marshal(export))(t)), "verify", "-", "--keys", keys)
			require.ErrorContains(t, err, runID+": event "+want)
			require.NotContains(t, stdout, "grace")
		}
	})
}

func TestAnExportThatFailsBetweenItsPagesDoesNotVerify(t *testing.T) {
	eachAuditor(t, func(t *testing.T, a auditor) {
		first, keys := a.evidence(a.pay()), a.saveKeys()
		failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("after") {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			_, _ = io.WriteString(w, `{"exports":[`+first+`],"next":"run_1"}`)
		}))
		defer failing.Close()

		partial, err := a.andon("", "evidence", "--since", "1d", "--server", failing.URL, "--token", "any")
		require.Error(t, err)
		require.True(t, strings.HasPrefix(partial, first))
		_, err = a.andon(partial, "verify", "-", "--keys", keys)
		require.ErrorContains(t, err, "export 2 cannot be read")
	})
}

func TestAChainOutlivesItsKey(t *testing.T) {
	eachAuditor(t, func(t *testing.T, a auditor) {
		order, oldKeys := a.Place("a docs/write"), a.saveKeys()
		Must(a.andon("", "evidence", "rotate-key", "--data", a.Deployment.Config.DataDir))(t)
		run := a.Claim("writer")
		Must(a.andon(a.evidence(order), "verify", "-", "--keys", oldKeys))(t)

		a.Server.Stop()
		a.Server, a.Client = a.Replica()
		Must(a.WithToken(run.Credential).CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID}))(t)
		export := a.evidence("--order", order)
		require.Contains(t, Must(a.andon(export, "verify", "-", "--keys", a.saveKeys()))(t), "Verified 3 subjects.")
		_, err := a.andon(export, "verify", "-", "--keys", oldKeys)
		require.ErrorContains(t, err, order+": event 2 cannot be checked: its key")
	})
}

func TestVerifyShowsADisputeUntilAPersonHasSettledIt(t *testing.T) {
	eachAuditor(t, func(t *testing.T, a auditor) {
		held, keys := a.post(a.Server.OwnerToken, "agent/runs", `{"factory": "acme", "policy": "payments", "task": "t"}`), a.saveKeys()
		permit := a.post(held.Credential, "agent/attempts", `{"claim": true, "proposal": {"action": "note", "arguments": {"text": "x"}}}`).Permit
		verify := func() string {
			return Must(a.andon(a.evidence(held.Run.ID, "--disclose"), "verify", "-", "--keys", keys))(t)
		}
		require.Contains(t, verify(), "result   UNKNOWN\n")

		a.post(held.Credential, "agent/permits/"+permit.ID+"/receipt", `{"status": "FAILED"}`)
		a.post(held.Credential, "agent/permits/"+permit.ID+"/receipt", `{"status": "SUCCEEDED"}`)
		require.Contains(t, verify(), "result   SUCCEEDED, disputed\n")

		a.post(a.Server.OwnerToken, "owner/runs/"+held.Run.ID+"/reconcile", `{"permitId": "`+permit.ID+`", "happened": false, "note": "I looked."}`)
		require.Regexp(t, `FAILED from person .* I looked.\n +result   FAILED\n`, verify())
	})
}
