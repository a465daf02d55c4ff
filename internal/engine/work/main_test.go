package work_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// line defines a factory whose one workflow, w, has these stations, each of them an intake.
// It has no supervisors, so whatever gets stuck goes to a person.
func line(stations ...string) string {
	names := make([]string, len(stations))
	for i, station := range stations {
		names[i], _, _ = strings.Cut(station, ":")
	}
	return "format: 1\nname: shop\nscan: {every: 300d}\nworkflows:\n  w:\n    intakes: [" + strings.Join(names, ", ") +
		"]\n    stations:\n      " + strings.Join(stations, "\n      ") + "\n"
}

const plain = "code: {queue: coder, next: done}"

func requireBoard(t *testing.T, w *World, cards ...string) {
	t.Helper()
	require.Equal(t, append([]string{}, cards...), w.Board())
}

// requireStuck requires that a person is asked about one failure, written "CODE CLASS".
func requireStuck(t *testing.T, w *World, failure string) {
	t.Helper()
	d := w.OpenDecision()
	require.Equal(t, client.TierPerson, d.Tier)
	require.Equal(t, failure, strings.TrimSpace(d.FailureCode+" "+string(d.FailureClass)))
}

// outcome describes a run as "STATUS [code]".
func outcome(t *testing.T, w *World, runID string) string {
	t.Helper()
	run := Must(w.Run(t.Context(), runID))(t)
	switch {
	case run.StopContext == nil:
		return string(run.Status)
	case run.FailureCode != "":
		return string(run.Status) + " " + run.FailureCode
	}
	return string(run.Status) + " " + run.StopContext.ReasonCode
}

// facts lists the types of the events in a subject's chain.
func facts(t *testing.T, w *World, subject string) []string {
	t.Helper()
	chain := w.Server.Engine().Store.Read.Event.Query().Where(event.Subject(subject)).Order(ent.Asc(event.FieldSeq))
	return Must(chain.Select(event.FieldType).Strings(t.Context()))(t)
}

func beat(t *testing.T, held *Held, usage *client.UsageInput) (client.Pulse, error) {
	t.Helper()
	return held.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: held.ID, Usage: usage})
}

func finish(t *testing.T, held *Held) (client.Run, error) {
	t.Helper()
	return held.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: held.ID})
}

func signal(t *testing.T, w *World, cardID, name string) {
	t.Helper()
	Must(w.SignalCard(t.Context(), client.CardSignalInput{CardID: cardID, Signal: name}))(t)
	w.RunJobs()
}

func restart(t *testing.T, w *World, cardID string) {
	t.Helper()
	Must(w.RestartCards(t.Context(), cardID))(t)
	w.RunJobs()
}

func drop(t *testing.T, w *World, cardID string) {
	t.Helper()
	Must(w.DropCards(t.Context(), cardID))(t)
	w.RunJobs()
}

// many writes n items at w/code for Place, and returns their keys too.
func many(n int) (items, keys []string) {
	for i := range n {
		key := "item-" + strconv.Itoa(i)
		items, keys = append(items, key+" w/code"), append(keys, key)
	}
	return items, keys
}

// claimEach claims n runs from the coder's queue.
func claimEach(w *World, n int) (runs []*Held) {
	for range n {
		runs = append(runs, w.Claim("coder"))
	}
	return runs
}

// claimAtOnce races claims on two replicas, and counts how often each run's ID was handed out.
func claimAtOnce(t *testing.T, w *World, claims int, input client.RunClaimInput) map[string]int {
	t.Helper()
	replicas := w.Replicas()
	input.Factory = w.Factory
	won := Race(claims, func(i int) string {
		held, err := replicas[i%2].ClaimRun(t.Context(), input)
		if err != nil {
			t.Error(err)
		}
		if held.Run == nil {
			return ""
		}
		return held.Run.ID
	})
	delete(won, "")
	return won
}
