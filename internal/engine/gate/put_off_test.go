package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAtItsCapAFactoryAsksNoExecutorAndNoGuardian(t *testing.T) {
	EachModelWorld(t, managedOffice+"budget: {day: {tokens: 100}}\n", func(t *testing.T, w *World, m *llmtest.Server) {
		w.Place("invoice w/pay")
		card, alone := w.Claim("clerk"), start(t, w, "guarded")
		m.Reply(proposes(`note {}`).WithUsage(90, 10))

		refused := alone.step(`{"claim":true}`)
		is(t, "REJECTED", refused)
		require.Contains(t, refused.Reason, "The factory has reached its cap of 100 tokens for the day.")
		require.Equal(t, "409 CONFLICT", alone.step(`{}`).refusal())

		setAside := owner(t, w).holding(card.Credential).post("/agent/steps", `{}`)
		require.Contains(t, setAside.StopContext.Message, "has reached its cap")
		w.RunJobs()
		require.Equal(t, []string{"invoice w/pay QUEUED"}, w.Board())
		require.Equal(t, []string{"CAP_REACHED"}, w.Waiting())
		require.Len(t, m.Calls(), 1)
		require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)

		w.Advance(15 * time.Hour)
		m.Reply(judges("ALLOW").WithUsage(1, 1))
		is(t, "PERMITTED", alone.begin("note"))
		require.Equal(t, card.Card.ID, w.Claim("clerk").Card.ID)
	})
}

func TestAPauseOfAllStopsAQuestionThatIsUnderWay(t *testing.T) {
	EachModelWorld(t, managedOffice, func(t *testing.T, w *World, m *llmtest.Server) {
		judged, repaired := start(t, w, "guarded"), start(t, w, "managed")
		allow := awaiting(m, judges("ALLOW"), func() reply { return judged.begin("note") })
		garble := awaiting(m, llmtest.Output("{}"), func() reply { return repaired.step(`{}`) })
		Must(w.PauseAll(t.Context()))(t)

		for _, answer := range []reply{allow(), garble()} {
			require.Equal(t, client.VerdictRejected, answer.Verdict)
			require.Contains(t, answer.Reason, "The factory is paused")
		}
		require.Len(t, m.Calls(), 2, "the flawed reply gets no repair")
		require.Empty(t, w.Waiting())
	})
}
