package runlog_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/runs"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestEveryKindOfFailureCarriesWhatWentWrong(t *testing.T) {
	const fault, last = "KeyError: 'vat'", "closing the pool"
	output := strings.Repeat("opening\n", 900) + fault + "\n" + strings.Repeat("closing\n", 900) + last + "\n"
	complete := func(artifacts string) func(*testing.T, *World, *Held) {
		return func(t *testing.T, _ *World, run *Held) {
			Must(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Artifacts: json.RawMessage(artifacts), Log: new(at(0, output))}))(t)
		}
	}
	stall := func(length time.Duration) func(*testing.T, *World, *Held) {
		return func(t *testing.T, w *World, run *Held) {
			require.NoError(t, send(t, run, at(0, output)))
			w.Advance(length)
		}
	}
	type failing struct {
		station, summary string
		fail             func(*testing.T, *World, *Held)
	}
	EachCase(t, shop, map[string]failing{
		"a worker's report": {"plain", "BROKEN: " + fault, func(t *testing.T, _ *World, run *Held) {
			Must(run.As.FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: "BROKEN", Log: new(at(0, output))}))(t)
		}},
		"a missing artifact": {"checked", "MISSING_ARTIFACT: The run did not produce tests. Its output says: " + fault, complete(`{}`)},
		"a check":            {"checked", `CHECK_FAILED: The check green did not pass: artifacts.tests == "pass". Its output says: ` + fault, complete(`{"tests": "no"}`)},
		"a time-out":         {"plain", "TIMEOUT: The run did not finish within 1h. It last printed: " + last, stall(time.Hour)},
		"a lost worker":      {"team", "WORKER_LOST: The worker sent no heartbeat for 30s. It last printed: " + last, stall(time.Minute)},
		"silence":            {"quiet", "SILENT: The run showed no output and no action for 10m. It last printed: " + last, stall(10 * time.Minute)},
	}, func(t *testing.T, w *World, c failing) {
		run := start(w, c.station)
		c.fail(t, w, run)
		w.RunJobs()

		entries := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)
		require.Len(t, entries, 1)
		require.Contains(t, entries[0].Summary, c.summary)
		require.NotContains(t, entries[0].Summary, "opening")
		failure := entries[0].Failure
		require.Equal(t, run.ID, failure.RunID)
		require.Contains(t, failure.Message, "opening\n"+fault+"\nclosing\n")
		require.Less(t, len(failure.Message), 1000)

		w.Decide("RETRY")
		require.Equal(t, failure, w.Claim("q").LastFailure)
	})
}

func statusOf(t *testing.T, w *World, run *Held) string {
	t.Helper()
	now := Must(w.Run(t.Context(), run.ID))(t)
	return strings.TrimSpace(string(now.Status) + " " + now.FailureCode)
}

func TestOutputActionsAndSpendingEachPutOffSilenceButHeartbeatsDoNot(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, note := start(w, "quiet"), client.Action{Name: "note", Arguments: json.RawMessage(`{}`)}
		spend := func() {
			Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID, Usage: &client.UsageInput{InputTokens: new(int64(5))}}))(t)
		}
		var answer client.Answer
		for _, stir := range []func(){
			func() { require.NoError(t, send(t, run, at(0, "working\n"))) },
			func() { require.NoError(t, send(t, run, at(1, ""))) },
			func() { answer = Must(run.As.Propose(t.Context(), note, client.ProposeOptions{}))(t) },
			func() {
				Must(run.As.ClaimPermit(t.Context(), answer.Permit.ID, client.PermitClaimInput{Action: note}))(t)
			},
			func() { run.Report(answer, client.ReceiptStatusSucceeded) },
			spend,
		} {
			w.Advance(9 * time.Minute)
			stir()
		}
		w.Advance(9 * time.Minute)
		spend() // No more than before.
		require.Equal(t, "RUNNING", statusOf(t, w, run))
		w.Advance(time.Minute)
		require.Equal(t, "FAILED SILENT", statusOf(t, w, run))
	})
}

func TestNeitherAPauseNorAnOutageCountsAsSilence(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "quiet")
		run.Ask("Which one?")
		w.Advance(time.Hour)
		run.Clarify("The first.")
		w.Advance(9 * time.Minute)
		require.Equal(t, "RUNNING", statusOf(t, w, run))

		serve := func() { require.NoError(t, runs.MarkServing(t.Context(), w.Server.Engine().Store)) }
		serve()
		w.Advance(time.Hour)
		serve()
		w.Advance(time.Second)
		require.Equal(t, "RUNNING", statusOf(t, w, run))
	})
}
