package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/recovery"
)

// stopTable is the documented one: each code's category, its run's status, what it calls for, and the recoveries that it accepts.
var stopTable = map[string]string{
	"EXECUTOR_REFUSED":        "REFUSAL PAUSED CLARIFY Clarify",
	"GUARDIAN_REFUSED":        "REFUSAL PAUSED CLARIFY Clarify",
	"CLARIFICATION_REQUESTED": "CLARIFICATION PAUSED CLARIFY Clarify",
	"APPROVAL_REQUIRED":       "AUTHORIZATION PAUSED APPROVE Approve Decline",
	"APPROVAL_UNUSED":         "AUTHORIZATION PAUSED APPROVE Approve Decline",
	"ABANDONED":               "EXECUTION FAILED NEW_TASK",
	"AUTHORIZATION_REQUESTED": "AUTHORIZATION PAUSED CLARIFY Clarify",
	"POLICY_DENIED":           "POLICY PAUSED NEW_TASK",
	"GUARDIAN_TERMINATED":     "POLICY TERMINATED NEW_TASK",
	"CAPABILITY_MISSING":      "CAPABILITY PAUSED NEW_TASK",
	"PROVIDER_UNAVAILABLE":    "PROVIDER PAUSED RETRY Retry",
	"PROVIDER_INCOMPLETE":     "PROVIDER PAUSED RETRY Retry",
	"PROVIDER_MISCONFIGURED":  "PROVIDER PAUSED FIX_CONFIGURATION Retry",
	"INVALID_OUTPUT":          "INVALID_OUTPUT PAUSED RETRY Retry",
	"UNKNOWN_ACTION":          "INVALID_OUTPUT PAUSED RETRY Retry",
	"DISPATCH_UNCONFIRMED":    "EXECUTION PAUSED RECONCILE Reconcile",
	"RUN_FAILED":              "EXECUTION FAILED NEW_TASK",
	"SUPERSEDED":              "EXECUTION BLOCKED NEW_TASK",
	"REVOKED":                 "EXECUTION REVOKED NEW_TASK",
	"BUDGET_EXHAUSTED":        "LIMIT PAUSED NEW_TASK",
	"SOLAR_FLARE":             "UNKNOWN PAUSED INSPECT",
}

// stopWith returns a run that has stopped for the reason, and a permit that it claimed before.
func stopWith(t *testing.T, w *World, m *llmtest.Server, code string) (a agent, claimed permit) {
	t.Helper()
	switch code {
	case "BUDGET_EXHAUSTED":
		a = start(t, w, "brief")
	case "SUPERSEDED":
		w.Place("a w/pay")
		a = take(t, w, "clerk")
	default:
		a = start(t, w, "guarded")
	}
	claimed = a.do("read", "SUCCEEDED")
	guarded := func(action string, answers ...llmtest.Answer) func() {
		return func() { m.Reply(answers...); a.begin(action) }
	}
	map[string]func(){
		"EXECUTOR_REFUSED":        func() { a.attempt(`{"refusal":{"message":"Please retry."}}`) },
		"GUARDIAN_REFUSED":        guarded("note", llmtest.Refusal("No.")),
		"CLARIFICATION_REQUESTED": func() { a.attempt(question) },
		"APPROVAL_REQUIRED":       guarded("note", judges("ASK")),
		"AUTHORIZATION_REQUESTED": func() { a.attempt(`{"authorizationRequest":{"message":"May I?"}}`) },
		"POLICY_DENIED":           guarded("burn"),
		"GUARDIAN_TERMINATED":     guarded("note", judges("TERMINATE")),
		"CAPABILITY_MISSING":      guarded("note", llmtest.Status(http.StatusBadRequest, `{"error":{"code":"context_length_exceeded","message":"Too long."}}`)),
		"PROVIDER_UNAVAILABLE":    guarded("note", llmtest.Status(http.StatusServiceUnavailable, "{}")),
		"PROVIDER_INCOMPLETE":     guarded("note", llmtest.Truncated(`{"judgment":"ALLOW","reason":""}`)),
		"PROVIDER_MISCONFIGURED":  guarded("note", llmtest.Status(http.StatusUnauthorized, "{}")),
		"INVALID_OUTPUT":          guarded("note", judges("PERHAPS"), judges("PERHAPS")),
		"UNKNOWN_ACTION":          guarded("fly"),
		"DISPATCH_UNCONFIRMED":    func() { m.Reply(judges("ALLOW")); claimed = a.do("note", "UNKNOWN") },
		"RUN_FAILED":              a.fail,
		"ABANDONED":               func() { w.Advance(abandonAfter) },
		"APPROVAL_UNUSED": func() {
			guarded("note", judges("ASK"))()
			a.approve()
			w.Advance(approvalLifetime)
		},
		"SUPERSEDED":       func() { w.Edit(w.CardAt("w/pay").ID, "b", "") },
		"REVOKED":          func() { a.person("revoke", "") },
		"BUDGET_EXHAUSTED": guarded("read"),
		"SOLAR_FLARE":      func() { stopAsALaterBuild(a, code) },
	}[code]()
	return a, claimed
}

func stopAsALaterBuild(a agent, code string) {
	a.t.Helper()
	require.NoError(a.t, a.w.Server.Engine().Store.Update(access.AsSystem(a.t.Context()), func(ctx context.Context, tx *store.Tx) error {
		row, err := runs.Lock(ctx, tx, a.runID)
		if err == nil {
			recovery.Stop(tx, row, recovery.Reason{Code: recovery.ProviderUnavailable, Source: domain.SourceRuntime})
			row.Stop.ReasonCode = code
		}
		return err
	}))
}

// apis are the two ways to recover a run. Each returns a refusal's code, or "".
var apis = map[string]func(a agent, way string, input map[string]any) string{
	"REST": func(a agent, way string, input map[string]any) string {
		return a.person(strings.ToLower(way), string(Must(json.Marshal(input))(a.t))).Code
	},
	"GraphQL": func(a agent, way string, input map[string]any) string {
		input["runId"] = a.runID
		inputType := strings.NewReplacer("Clarify", "Message", "Decline", "Message").Replace(way)
		mutation := fmt.Sprintf(`mutation($input: Run%sInput!) { run%s(input: $input) { run { id } } }`, inputType, way)
		return Code("", a.w.Do(a.t.Context(), mutation, map[string]any{"input": input}, new(json.RawMessage)))
	},
}

func inputFor(way string, stopped run, claimed permit) map[string]any {
	if stopped.HeldProposal != nil {
		claimed.ActionDigest = stopped.HeldProposal.ActionDigest
	}
	return map[string]map[string]any{
		"Retry": {}, "Clarify": {"message": "This way."}, "Decline": {"message": "Not that."},
		"Approve":   {"actionDigest": claimed.ActionDigest, "stopId": stopped.StopContext.ID},
		"Reconcile": {"permitId": claimed.ID, "happened": true, "note": "I saw it."},
	}[way]
}

func TestEveryReasonCodeMeetsEveryRecoveryAsTheStopTableSays(t *testing.T) {
	eachGuardedWorld(t, func(t *testing.T, w *World, m *llmtest.Server) {
		for code, row := range stopTable {
			meaning, accepted := strings.Fields(row)[:3], strings.Fields(row)[3:]
			refusal := "RECOVERY_NOT_ALLOWED"
			if code == "DISPATCH_UNCONFIRMED" {
				refusal = "UNRESOLVED_DISPATCH"
			}
			for api, recoverBy := range apis {
				a, claimed := stopWith(t, w, m, code)
				stopped, open := a.shown(), strings.Fields(strings.ToUpper(strings.Join(accepted, " ")))
				stop := stopped.StopContext
				require.Equal(t, code+" "+strings.Join(meaning, " "), fmt.Sprint(stop.ReasonCode, " ", stop.Category, " ", stopped.Status, " ", stop.RecoveryAction))
				require.Equal(t, fmt.Sprint(open), fmt.Sprint(stopped.OpenRecoveries), code)
				overGraphQL := Must(w.Run(t.Context(), a.runID))(t)
				require.Equal(t, stop, overGraphQL.StopContext)
				require.Equal(t, stopped.OpenRecoveries, overGraphQL.OpenRecoveries)

				for _, way := range []string{"Retry", "Clarify", "Approve", "Decline", "Reconcile"} {
					if !slices.Contains(accepted, way) {
						require.Equal(t, refusal, recoverBy(a, way, inputFor(way, stopped, claimed)), "%s of %s over %s", way, code, api)
					}
				}
				require.Equal(t, stopped, a.shown(), "a refusal changes nothing")

				for i, way := range accepted {
					if i > 0 {
						a, claimed = stopWith(t, w, m, code)
						stopped = a.shown()
					}
					require.Empty(t, recoverBy(a, way, inputFor(way, stopped, claimed)), "%s of %s over %s", way, code, api)
					if way == "Reconcile" {
						require.Empty(t, recoverBy(a, "Retry", inputFor("Retry", stopped, claimed)))
					}
					resumed := a.shown()
					require.Equal(t, client.RunStatusRunning, resumed.Status)
					require.Equal(t, stopped.Usage, resumed.Usage)
					is(t, "UNAUTHENTICATED", a.begin("read"))
				}
			}
		}
	})
}
