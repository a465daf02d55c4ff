package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestARunThatStandsAloneIsClarifiedAndCompleted(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker, person := as(t, w, client.TokenRoleWorker), as(t, w, client.TokenRoleOperator)
		held := worker.post("/agent/runs", task)
		agentPath, ownerPath := "/agent/runs/"+held.Run.ID, "/owner/runs/"+held.Run.ID
		require.Nil(t, held.Run.LeaseExpiresAt)
		w.Advance(abandonAfter - time.Second)

		for i, answer := range []string{"The first.", "The second."} {
			agent := worker.holding(held.Credential)
			asked := agent.attempt(question)
			shown := person.send(http.MethodGet, ownerPath, "").Run
			require.Equal(t, asked.StopContext, shown.StopContext)
			require.Equal(t, []client.Recovery{"CLARIFY"}, shown.OpenRecoveries)
			require.Empty(t, worker.post(agentPath+"/attach", "").Credential)
			require.Equal(t, "409 RUN_NOT_ACTIVE", agent.attempt(proposal).refusal())
			require.Equal(t, "409 RECOVERY_NOT_ALLOWED", person.post(ownerPath+"/retry", "{}").refusal())

			resumed := person.post(ownerPath+"/clarify", fmt.Sprintf(`{"message":%q,"stopId":%q}`, answer, asked.StopContext.ID)).Run
			require.Equal(t, client.RunStatusRunning, resumed.Status)
			require.Equal(t, i+1, resumed.Usage.Steps, "recovery takes no step")
			require.Equal(t, "401 UNAUTHENTICATED", agent.attempt(proposal).refusal())
			held = worker.post(agentPath+"/attach", "{}")
			require.Equal(t, []client.RunMessage{{Kind: "CLARIFY", Text: answer, Author: "caller", CreatedAt: w.Now()}}, held.Messages)
		}

		done := worker.holding(held.Credential).post(agentPath+"/complete", `{"artifacts":{"moved":3}}`).Run
		require.Equal(t, client.RunStatusCompleted, done.Status)
		require.JSONEq(t, `{"moved":3}`, string(done.Artifacts))
		require.Equal(t, "409 RUN_NOT_ACTIVE", person.post(ownerPath+"/revoke", "{}").refusal())
	})
}

func TestEachOutcomeHasItsStop(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker, person := as(t, w, client.TokenRoleWorker), as(t, w, client.TokenRoleOperator)
		for body, want := range map[string]string{
			`{"refusal":{"message":"Please retry."}}`:           "EXECUTOR_REFUSED REFUSAL CLARIFY",
			`{"clarification":{"message":"I refuse."}}`:         "CLARIFICATION_REQUESTED CLARIFICATION CLARIFY",
			`{"authorizationRequest":{"message":"May I pay?"}}`: "AUTHORIZATION_REQUESTED AUTHORIZATION CLARIFY",
			`{"proposal":{"action":"pay","arguments":{}}}`:      "UNKNOWN_ACTION INVALID_OUTPUT RETRY",
		} {
			held := worker.post("/agent/runs", task)
			attempt := worker.holding(held.Credential).attempt(body)
			stop := attempt.StopContext
			require.Equal(t, client.VerdictStopped, attempt.Verdict)
			require.Equal(t, want, fmt.Sprint(stop.ReasonCode, " ", stop.Category, " ", stop.RecoveryAction))
			require.Equal(t, attempt.ID, stop.AttemptID)
			require.Equal(t, client.DispatchCertaintyNotDispatched, stop.DispatchCertainty)
			require.Equal(t, []string{"PAUSED_RUN"}, w.Waiting())

			retried := person.post("/owner/runs/"+held.Run.ID+"/retry", "")
			require.Equal(t, stop.RecoveryAction == client.RecoveryActionRetry, retried.Run.Status == client.RunStatusRunning)
			require.Equal(t, client.RunStatusRevoked, person.post("/owner/runs/"+held.Run.ID+"/revoke", "").Run.Status)
		}
	})
}

func TestAProposalSpendsAStep(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker := as(t, w, client.TokenRoleWorker)
		held := worker.post("/agent/runs", strings.Replace(task, "tools", "tight", 1))
		agent := worker.holding(held.Credential)
		for range 2 {
			require.EqualValues(t, "PERMITTED", agent.attempt(proposal).Verdict)
		}
		require.Equal(t, "BUDGET_EXHAUSTED", agent.attempt(proposal).StopContext.ReasonCode)
		run := Must(w.Run(t.Context(), held.Run.ID))(t)
		require.Equal(t, 2, run.Usage.Steps)
		require.Empty(t, run.OpenRecoveries)

		w.Place("a w/code")
		card := w.Claim("coder")
		worker.holding(card.Credential).attempt(`{"proposal":{"action":"pay"}}`)
		w.RunJobs()
		require.Equal(t, "INVALID_OUTPUT", w.OpenDecision().FailureCode)
	})
}

func TestAnAttemptIsBoundToTheCurrentObservation(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker := as(t, w, client.TokenRoleWorker)
		held := worker.post("/agent/runs", task)
		retry := func() { Must(w.RetryRun(t.Context(), client.RunRetryInput{RunID: held.Run.ID}))(t) }
		boundTo := func(body string) string {
			credential := worker.post("/agent/runs/"+held.Run.ID+"/attach", "").Credential
			return worker.holding(credential).attempt(body).StopContext.ObservationID
		}
		var seen []string
		for _, observation := range []string{`{"text":"one"}`, `{"text":"one"}`, `null`, `{"text":"two"}`} {
			seen = append(seen, boundTo(`{"proposal":{"action":"pay"},"observation":`+observation+`}`))
			retry()
		}
		require.Equal(t, []string{seen[0], seen[0], seen[0]}, seen[:3])
		require.NotEqual(t, seen[0], seen[3])

		require.Equal(t, seen[3], boundTo(question))
		Must(w.ClarifyRun(t.Context(), client.RunMessageInput{RunID: held.Run.ID, Message: "This one."}))(t)
		require.NotContains(t, seen, boundTo(question), "a clarification is a fresh observation")
	})
}

func TestABadRequestIsRefusedAndChangesNothing(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker := as(t, w, client.TokenRoleWorker)
		held := worker.post("/agent/runs", task)
		agent := worker.holding(held.Credential)
		for _, body := range []string{
			`{}`, `[]`, `{"refusal":`, `{"refusal":{"message":" "}}`, `{"proposal":{}}`,
			`{"refusal":{"message":"No."},"proposal":{"action":"read"}}`, `{"refusal":{"message":"No.","action":"read"}}`,
		} {
			require.Equal(t, "400 INVALID_INPUT", agent.attempt(body).refusal(), body)
		}
		require.Zero(t, Must(w.Run(t.Context(), held.Run.ID))(t).Usage.Steps)

		require.Contains(t, worker.post("/agent/runs", strings.Replace(task, "tools", "tols", 1)).Detail, "tools")
		require.Equal(t, "400 INVALID_INPUT", worker.post("/agent/runs", `{"factory":"shop","policy":"tools"}`).refusal())
		require.Equal(t, "404 NOT_FOUND", worker.post("/agent/runs", strings.Replace(task, "shop", "lab", 1)).refusal())
		require.Equal(t, "403 FORBIDDEN", worker.attempt(question).refusal())
		require.Equal(t, "403 FORBIDDEN", agent.post("/agent/runs", task).refusal())
		for _, other := range []caller{worker, agent, as(t, w, client.TokenRoleViewer)} {
			require.Equal(t, "403 FORBIDDEN", other.post("/owner/runs/"+held.Run.ID+"/revoke", "").refusal())
		}
		Must(w.PauseFactory(t.Context(), "shop"))(t)
		require.Equal(t, "409 CONFLICT", worker.post("/agent/runs", task).refusal())
		require.Len(t, Must(client.Collect(w.Runs(t.Context(), client.RunFilter{})))(t), 1)
	})
}

func TestAResentRequestGetsItsFirstAnswer(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker := as(t, w, client.TokenRoleWorker).keyed("k")
		first := worker.post("/agent/runs", task)
		require.Equal(t, map[string]int{first.Run.ID: 6}, Race(6, func(int) string { return worker.post("/agent/runs", task).Run.ID }))
		require.Equal(t, "401 UNAUTHENTICATED", worker.holding(first.Credential).attempt(question).refusal())
		require.Equal(t, "409 CONFLICT", worker.post("/agent/runs", strings.Replace(task, "Tidy", "Mess", 1)).refusal())

		agent := worker.holding(worker.post("/agent/runs", task).Credential).keyed("k")
		require.Len(t, Race(6, func(int) string { return agent.attempt(question).StopContext.ID }), 1)
		require.Equal(t, "409 CONFLICT", agent.attempt(proposal).refusal())
		require.Equal(t, 1, Must(w.Run(t.Context(), first.Run.ID))(t).Usage.Steps)
	})
}

func TestMembersOfACrewDoNotShareIdempotencyKeys(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/review")
		var attempts []string
		for _, queue := range []string{"style", "security"} {
			member := as(t, w, client.TokenRoleWorker)
			held := Must(w.WithToken(member.token).ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: queue}))(t)
			agent := member.holding(held.Credential)
			attempts = append(attempts, agent.keyed("step-1").attempt(proposal).ID)
			agent.post("/agent/runs/"+held.Run.ID+"/complete", "")
		}
		require.NotEqual(t, attempts[0], attempts[1])
	})
}

func TestAKeyNeverStartsASecondRunForOneAgent(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := named(t, w, client.TokenRoleWorker, "clerk").keyed("ticket-7")
		begun := first.post("/agent/runs", task).Run.ID
		require.Equal(t, begun, first.post("/agent/runs", task).Run.ID)

		reworded := first.post("/agent/runs", `{"factory":"shop","policy":"tools","task":"Tidy it up"}`)
		rotated := named(t, w, client.TokenRoleWorker, "clerk").keyed("ticket-7").post("/agent/runs", task)
		for _, refused := range []reply{reworded, rotated} {
			require.Equal(t, "409 CONFLICT", refused.refusal())
			require.Contains(t, refused.Detail, begun)
		}
		require.NotEqual(t, begun, named(t, w, client.TokenRoleWorker, "auditor").keyed("ticket-7").post("/agent/runs", task).Run.ID)
	})
}
