package recovery_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/recovery"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents: {lead: {}}
workflows:
  w:
    supervisor: {agent: lead}
    intakes: [code]
    stations:
      code: {queue: coder, lease: 30s, retries: 1, backoff: 0s, retryOn: [runtime, worker, contract], next: done}
`

// asking returns a run that has paused with a question, and its stop's ID.
func asking(w *World) (*Held, string) {
	w.Place("a w/code")
	run := w.Claim("coder")
	return run, run.Ask("Which branch?")
}

// stop stops a run for a reason that no outside agent can give.
func stop(t *testing.T, w *World, runID string, code recovery.Code) {
	t.Helper()
	engine := w.Server.Engine()
	require.NoError(t, engine.Store.Update(access.AsSystem(t.Context()), func(ctx context.Context, tx *store.Tx) error {
		run, err := runs.Lock(ctx, tx, runID)
		if err != nil {
			return err
		}
		recovery.Stop(tx, run, recovery.Reason{Code: code, Source: domain.SourceRuntime})
		return engine.Work.RunChanged(ctx, tx, run)
	}))
	w.RunJobs()
}

func clarify(t *testing.T, as *client.Client, runID, message, stopID string) string {
	t.Helper()
	return Code(as.ClarifyRun(t.Context(), client.RunMessageInput{RunID: runID, Message: message, StopID: stopID}))
}

func TestAPausedRunWaitsInTheInboxAndKeepsItsLease(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, _ := asking(w)
		w.Advance(50 * time.Minute)
		w.Scan()
		require.Equal(t, client.RunStatusPaused, Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID}))(t).Status)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID})))
		require.Empty(t, Must(w.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID}))(t).Credential)
		require.Equal(t, []string{"a w/code PAUSED"}, w.Board())
		require.Equal(t, []string{"PAUSED_RUN"}, w.Waiting())
		require.Empty(t, w.Ladder(), "no model can lift it")

		w.Advance(time.Hour)
		w.Scan()
		w.Scan()
		require.Equal(t, []string{"PERSON_OVERDUE open"}, w.Findings())
		require.Empty(t, clarify(t, w.Client, run.ID, "main", ""))
		require.Equal(t, []string{"PERSON_OVERDUE resolved"}, w.Findings())
		require.Empty(t, w.Waiting())
	})
}

func TestClarifyingKillsTheCredentialAndOnlyTheHolderGetsAnother(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, stopID := asking(w)
		pulse := client.RunHeartbeatInput{RunID: run.ID, Usage: &client.UsageInput{InputTokens: new(int64(5))}}
		Must(run.As.Heartbeat(t.Context(), pulse))(t)
		attached := make(chan client.Lease)
		go func() {
			held, _ := w.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID, WaitSeconds: 60})
			attached <- held
		}()

		require.Empty(t, clarify(t, w.Token(client.TokenRoleOperator), run.ID, "main", stopID))
		held := <-attached
		require.Equal(t, client.RunStatusRunning, held.Run.Status)
		require.Nil(t, held.Run.StopContext)
		require.Equal(t, client.Usage{Steps: 1, InputTokens: new(int64(5))}, held.Run.Usage)
		require.Equal(t, []client.RunMessage{{Kind: "CLARIFY", Text: "main", Author: "operator", CreatedAt: w.Now()}}, held.Run.Messages)

		require.Equal(t, "UNAUTHENTICATED", Code(run.As.Heartbeat(t.Context(), pulse)))
		require.Equal(t, "FORBIDDEN", Code(w.Token(client.TokenRoleWorker).AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID})))
		run.As = w.WithToken(held.Credential)
		require.Equal(t, client.RunStatusCompleted, run.Complete("").Status)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(w.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID})))
	})
}

func TestARecoveryThatIsNotOpenChangesNothing(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, first := asking(w)
		require.Empty(t, clarify(t, w.Client, run.ID, "main", first))
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "again", ""))
		run.Attach()
		second := run.Ask("Which remote?")

		require.Equal(t, "RECOVERY_NOT_ALLOWED", Code(w.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID})))
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "main", first))
		require.Equal(t, "INVALID_INPUT", clarify(t, w.Client, run.ID, " ", second))
		require.Equal(t, "FORBIDDEN", clarify(t, run.As, run.ID, "origin", second))
		require.Equal(t, "NOT_FOUND", clarify(t, w.Client, "run_0", "origin", ""))

		Must(w.PauseWorkOrder(t.Context(), run.Card.WorkOrder.ID))(t)
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "origin", second))
		require.Empty(t, Must(w.Run(t.Context(), run.ID))(t).OpenRecoveries)
		Must(w.ResumeWorkOrder(t.Context(), run.Card.WorkOrder.ID))(t)

		now := Must(w.Run(t.Context(), run.ID))(t)
		require.Equal(t, second, now.StopContext.ID)
		require.Equal(t, []client.Recovery{client.RecoveryClarify}, now.OpenRecoveries)
		require.Len(t, now.Messages, 1)
	})
}

func TestOfRacingRecoveriesOneWins(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, _ := asking(w)
		people := w.Replicas()
		results := Race(10, func(i int) string { return clarify(t, people[i%2], run.ID, strconv.Itoa(i), "") })
		require.Equal(t, map[string]int{"": 1, "RECOVERY_NOT_ALLOWED": 9}, results)
		require.Len(t, Must(w.Run(t.Context(), run.ID))(t).Messages, 1)
	})
}

func TestARecoveredRunThatNobodyAttachesToGoesBackToItsQueue(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, _ := asking(w)
		require.Empty(t, clarify(t, w.Client, run.ID, "main", ""))
		w.Advance(29 * time.Second)
		require.Nil(t, w.Poll("coder"))
		w.Advance(time.Second)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(w.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID})))

		next := w.Claim("coder")
		require.Equal(t, run.ID, next.ID)
		require.Equal(t, "main", next.Messages[0].Text)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(w.AttachRun(t.Context(), client.RunAttachInput{RunID: run.ID, ClaimNumber: run.ClaimNumber})))
		require.Equal(t, client.RunStatusCompleted, next.Complete("").Status)
	})
}

func TestACardFollowsItsRunsStop(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code")
		run := w.Claim("coder")
		stop(t, w, run.ID, recovery.ProviderMisconfigured)
		require.Equal(t, []string{"PAUSED_RUN"}, w.Waiting())
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "go on", ""))
		require.Equal(t, client.RunStatusRunning, Must(w.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID}))(t).Status)

		stop(t, w, run.ID, recovery.ProviderUnavailable)
		run = w.Claim("coder")
		require.Equal(t, "PROVIDER_FAILED", run.LastFailure.Code, "the station's own retry comes first")
		require.Empty(t, w.Ladder())

		for code, ended := range map[recovery.Code]client.RunStatus{
			recovery.PolicyDenied: "REVOKED", recovery.CapabilityMissing: "REVOKED", recovery.GuardianTerminated: "TERMINATED",
		} {
			stop(t, w, run.ID, code)
			require.Equal(t, []string{"DECISION"}, w.Waiting())
			require.Equal(t, "RECOVERY_NOT_ALLOWED", Code(w.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID})))
			require.EqualValues(t, code, w.Decide("RETRY").FailureCode)
			require.Equal(t, ended, Must(w.Run(t.Context(), run.ID))(t).Status)
			run = w.Claim("coder")
		}
		require.Equal(t, slices.Repeat([]string{"PERSON PERSON RETRY"}, 3), w.Ladder())
	})
}

func TestARevokedRunGoesToAPersonAndIsNotRetried(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, _ := asking(w)
		revoked := Must(w.RevokeRun(t.Context(), run.ID))(t)
		require.Equal(t, client.RunStatusRevoked, revoked.Status)
		require.Equal(t, client.StopSourceOwner, revoked.StopContext.Source)
		w.RunJobs()
		require.Equal(t, []string{"PERSON PENDING"}, w.Ladder())
		require.Equal(t, []string{"DECISION"}, w.Waiting())
		require.Nil(t, w.Poll("coder"))
		require.Equal(t, "RUN_NOT_ACTIVE", Code(w.RevokeRun(t.Context(), run.ID)))
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "main", ""))
	})
}

func TestAStopFromALaterBuildIsShownAndCanOnlyBeRevoked(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, _ := asking(w)
		require.NoError(t, w.Server.Engine().Store.Update(access.AsSystem(t.Context()), func(ctx context.Context, tx *store.Tx) error {
			row, err := runs.Lock(ctx, tx, run.ID)
			if err == nil {
				row.Stop.Version = 2
			}
			return err
		}))
		shown := Must(w.Run(t.Context(), run.ID))(t).StopContext
		require.Equal(t, "2 UNKNOWN INSPECT", fmt.Sprint(shown.Version, " ", shown.Category, " ", shown.RecoveryAction))
		require.Equal(t, "RECOVERY_NOT_ALLOWED", clarify(t, w.Client, run.ID, "main", ""))
		require.Empty(t, Code(w.RevokeRun(t.Context(), run.ID)))
	})
}
