package work_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/runs"
	. "github.com/andon/andon/internal/test/servertest"
)

// serve passes time with a replica serving.
func serve(t *testing.T, w *World, seconds int) {
	t.Helper()
	for range seconds {
		require.NoError(t, runs.MarkServing(t.Context(), w.Server.Engine().Store))
		w.Advance(time.Second)
	}
}

func TestTheServersOutageCountsAgainstNoDeadlineOfARun(t *testing.T) {
	definition := line("code: {queue: coder, lease: 30s, timeout: 10s, next: done}", "write: {queue: writer, startWithin: 10s, next: done}")
	eachSoundWorld(t, definition, func(t *testing.T, w *World) {
		w.Place("finished w/code", "hung w/code", "queued w/write")
		finished, hung := w.Claim("coder"), w.Claim("coder")
		serve(t, w, 9)

		w.Server.Stop()
		w.Server, w.Client = w.Replica()
		w.Advance(2 * time.Hour) // The first sweep may come before the first mark.
		serve(t, w, 1)
		w.Claim("writer").Complete("")

		finished.As, hung.As = w.WithToken(finished.Credential), w.WithToken(hung.Credential)
		serve(t, w, 20)
		require.Equal(t, client.RunStatusCompleted, finished.Complete("").Status, "its worker has a lease's time to find the server")
		Must(beat(t, hung, nil))(t)
		serve(t, w, 9)
		require.Equal(t, "FAILED TIMEOUT", outcome(t, w, hung.ID))
	})
}

func TestAnIdleServersPauseIsNoOutage(t *testing.T) {
	eachSoundWorld(t, coding("startWithin: 10s"), func(t *testing.T, w *World) {
		id := w.Place("a w/code")
		serve(t, w, 2)
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		w.Advance(24 * time.Hour)
		serve(t, w, 1)
		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		require.Equal(t, "Queued for coder.", w.CardAt("w/code").StatusReason)
		serve(t, w, 10)
		require.Equal(t, []string{"DECISION"}, w.Waiting(), "nobody claimed it within startWithin")
	})
}
