package recovery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// stops is the documented table: each code's category, what it leaves the run as, and what it calls for.
var stops = map[recovery.Code]string{
	"EXECUTOR_REFUSED":        "REFUSAL PAUSED CLARIFY",
	"GUARDIAN_REFUSED":        "REFUSAL PAUSED CLARIFY",
	"CLARIFICATION_REQUESTED": "CLARIFICATION PAUSED CLARIFY",
	"APPROVAL_REQUIRED":       "AUTHORIZATION PAUSED APPROVE",
	"APPROVAL_UNUSED":         "AUTHORIZATION PAUSED APPROVE",
	"AUTHORIZATION_REQUESTED": "AUTHORIZATION PAUSED CLARIFY",
	"POLICY_DENIED":           "POLICY PAUSED NEW_TASK",
	"GUARDIAN_TERMINATED":     "POLICY TERMINATED NEW_TASK",
	"CAPABILITY_MISSING":      "CAPABILITY PAUSED NEW_TASK",
	"PROVIDER_UNAVAILABLE":    "PROVIDER PAUSED RETRY",
	"PROVIDER_INCOMPLETE":     "PROVIDER PAUSED RETRY",
	"PROVIDER_MISCONFIGURED":  "PROVIDER PAUSED FIX_CONFIGURATION",
	"INVALID_OUTPUT":          "INVALID_OUTPUT PAUSED RETRY",
	"UNKNOWN_ACTION":          "INVALID_OUTPUT PAUSED RETRY",
	"DISPATCH_UNCONFIRMED":    "EXECUTION PAUSED RECONCILE",
	"LOOPING":                 "EXECUTION PAUSED RETRY",
	"RUN_FAILED":              "EXECUTION FAILED NEW_TASK",
	"ABANDONED":               "EXECUTION FAILED NEW_TASK",
	"SUPERSEDED":              "EXECUTION BLOCKED NEW_TASK",
	"REVOKED":                 "EXECUTION REVOKED NEW_TASK",
	"BUDGET_EXHAUSTED":        "LIMIT PAUSED NEW_TASK",
}

// lifts is the recoveries that resume a run, by what its stop calls for.
var lifts = map[string][]domain.Recovery{
	"CLARIFY": {"CLARIFY"}, "APPROVE": {"APPROVE", "DECLINE"},
	"RETRY": {"RETRY"}, "FIX_CONFIGURATION": {"RETRY"}, "RECONCILE": {"RETRY"},
}

var operator = access.Caller{Role: domain.RoleOperator}

// stopped stops a run in a transaction that is never written.
func stopped(run ent.Run, code recovery.Code) *ent.Run {
	run.Status = domain.RunRunning
	recovery.Stop(&store.Tx{}, &run, recovery.Reason{Code: code, Message: "PROVIDER_UNAVAILABLE: please retry."})
	return &run
}

// openTo needs no store, since these runs have claimed no permit.
func openTo(t *testing.T, caller access.Caller, run *ent.Run) []domain.Recovery {
	t.Helper()
	open, err := recovery.Open(access.With(t.Context(), caller), nil, run)
	require.NoError(t, err)
	return open
}

func TestTheCodeAloneDecidesWhatAStopMeansAndWhatLiftsIt(t *testing.T) {
	t.Parallel()
	require.Len(t, stops, len(recovery.Codes()))
	for code, meaning := range stops {
		run := stopped(ent.Run{Kind: domain.WorkerRun}, code)
		stop := recovery.ContextOf(run)
		require.Equal(t, meaning, fmt.Sprint(stop.Category, " ", run.Status, " ", stop.RecoveryAction), code)
		require.Equal(t, 1, stop.Version)

		open := lifts[string(stop.RecoveryAction)]
		require.ElementsMatch(t, open, openTo(t, operator, run), code)
		require.Empty(t, openTo(t, access.Caller{Role: domain.RoleViewer}, run))
		for _, way := range []domain.Recovery{"RETRY", "CLARIFY", "APPROVE", "DECLINE"} {
			err := recovery.Check(run, way, stop.ID)
			require.Equal(t, slices.Contains(open, way), err == nil, "%s of %s", way, code)
			require.True(t, err == nil || fault.Is(err, fault.RecoveryNotAllowed))
			require.True(t, fault.Is(recovery.Check(run, way, "stop_earlier"), fault.RecoveryNotAllowed))
		}
	}
}

func TestOnACardAStopThatARetryWouldLiftFailsTheRunInstead(t *testing.T) {
	t.Parallel()
	failures := map[recovery.Code]string{
		"PROVIDER_UNAVAILABLE": "PROVIDER_FAILED", "PROVIDER_INCOMPLETE": "PROVIDER_FAILED",
		"INVALID_OUTPUT": "INVALID_OUTPUT", "UNKNOWN_ACTION": "INVALID_OUTPUT", "LOOPING": "LOOPING",
	}
	for code, meaning := range stops {
		run := stopped(ent.Run{Kind: domain.WorkerRun, CardID: "card"}, code)
		if failure, fails := failures[code]; fails {
			require.Equal(t, "FAILED "+failure, string(run.Status)+" "+run.FailureCode)
		} else {
			require.EqualValues(t, strings.Fields(meaning)[1], run.Status, code)
		}
		require.Equal(t, strings.HasSuffix(meaning, "PAUSED NEW_TASK"), recovery.NeedsDecision(run), code)
	}
}

func TestASupervisorsRunFailsAtAnyStopAndIsNeverRecovered(t *testing.T) {
	t.Parallel()
	for code, meaning := range stops {
		run := stopped(ent.Run{Kind: domain.SupervisorRun}, code)
		require.Equal(t, domain.RunFailed, run.Status, code)
		require.EqualValues(t, strings.Fields(meaning)[0], recovery.ContextOf(run).Category)
		require.Empty(t, openTo(t, operator, run))
	}
}

func TestAStopThatThisBuildDoesNotKnowCanOnlyBeInspected(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]*domain.Stop{
		"no context":    nil,
		"later version": {Version: 2, ReasonCode: "EXECUTOR_REFUSED"},
		"later code":    {Version: 1, ReasonCode: "SOLAR_FLARE"},
	} {
		run := &ent.Run{Status: domain.RunPaused, Stop: stop}
		shown := recovery.ContextOf(run)
		require.Equal(t, "UNKNOWN INSPECT", fmt.Sprint(shown.Category, " ", shown.RecoveryAction), name)
		require.Empty(t, openTo(t, operator, run))
		for _, way := range []domain.Recovery{"RETRY", "CLARIFY"} {
			require.True(t, fault.Is(recovery.Check(run, way, ""), fault.RecoveryNotAllowed), name)
		}
	}
	require.Nil(t, recovery.ContextOf(&ent.Run{Status: domain.RunRunning}))
}

func TestAWorkerWithoutAPolicyProvesNothingAboutWhatItDid(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		run  ent.Run
		want domain.Certainty
	}{
		{ent.Run{Kind: domain.WorkerRun, ClaimNumber: 1}, domain.Unconfirmed},
		{ent.Run{Kind: domain.WorkerRun, ClaimNumber: 1, Policy: "tools"}, domain.NotDispatched},
		{ent.Run{Kind: domain.WorkerRun}, domain.NotDispatched},
	} {
		require.Equal(t, c.want, stopped(c.run, recovery.RunFailed).Stop.DispatchCertainty)
	}
}
