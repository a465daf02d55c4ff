package work_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAVersionThatWouldStrandWorkIsRefusedNamingIt(t *testing.T) {
	EachWorld(t, line(plain, writing), func(t *testing.T, w *World) {
		id := w.Place("patch w/code", "notes w/write patch")
		card := w.CardAt("w/code")
		for definition, named := range map[string]string{
			line(writing): card.ID,
			line("code: {wait: {signal: go}, next: done}", writing): card.ID,
			line(plain): `"notes"`,
		} {
			_, err := w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: definition})
			require.Equal(t, client.CodeConflict, client.CodeOf(err))
			require.ErrorContains(t, err, named)
		}
		require.Equal(t, 1, Must(w.Client.Factory(t.Context(), "shop"))(t).Version)

		w.Claim("coder").Complete("")
		require.Equal(t, 2, w.Apply(line(writing)).Version)
		require.Equal(t, "CONFLICT", Code(w.RestartCards(t.Context(), card.ID)))
		w.Claim("writer").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
	})
}

func TestCardsFollowTheCurrentVersion(t *testing.T) {
	EachWorld(t, line(plain, "ci: {wait: {signal: green}, next: done}", "exam: {wait: {signal: passed}, next: done}"), func(t *testing.T, w *World) {
		w.Place("running w/code", "queued w/code")
		w.Place("waiting w/ci")
		running := w.Claim("coder")
		signal(t, w, w.CardAt("w/ci").ID, "passed")

		w.Apply(line("code: {queue: senior, next: write}", writing, "ci: {wait: {signal: passed}, next: done}"))
		require.Nil(t, w.Poll("coder"))
		require.Equal(t, "queued", w.Claim("senior").Task)
		running.Complete("")
		requireBoard(t, w, "running w/write QUEUED", "queued w/code RUNNING", "waiting w/ci DONE")
	})
}
