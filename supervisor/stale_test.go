package supervisor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

type change func(t *testing.T, w *World, d client.Decision)

func redefine(oldNew ...string) change {
	return func(_ *testing.T, w *World, _ client.Decision) { w.Apply(modelled(oldNew...)) }
}

func pause(t *testing.T, w *World, d client.Decision) {
	Must(w.PauseWorkOrder(t.Context(), d.WorkOrder.ID))(t)
}

func TestAReplyIsStaleIfWhatItRestedOnChanged(t *testing.T) {
	t.Parallel()
	for cause, changes := range map[string][]change{
		"the requirements": {
			func(_ *testing.T, w *World, d client.Decision) { w.Edit(d.Card.ID, "", `{"scope":"wider"}`) },
			redefine("queue: coder,", "queue: coder, produces: [patch],"),
			redefine("queue: coder,", "queue: coder, checks: {green: 'artifacts.green == true'},"),
		},
		"the offered destinations":        {redefine("routes: [review, hotfix/triage,", "routes: [review, docs/write, hotfix/triage,")},
		"the destinations' prerequisites": {redefine("requires: [patch]", "requires: [patch, tests]"), redefine("queue: senior,", `queue: senior, accepts: 'card.title != ""',`)},
		"the work order's state":          {pause},
		"the assignments": {
			redefine("queue: coder,", "queue: contractor,"),
			redefine("Keep the build moving.", "Escalate early."),
		},
		"the memory": {func(_ *testing.T, w *World, _ client.Decision) { w.Remember("house-rules", "Never retry.") }},
		"the policy": {
			redefine("  lead: {", "  lead: {model: stand-in/small, "),
			redefine("lead, limitPerPiece: 2", "lead, limitPerPiece: 3"),
			redefine("queue: coder,", "queue: coder, policy: safe,", "workflows:", "policies: {safe: {actions: {look: {effect: read}}}}\nworkflows:"),
		},
	} {
		t.Run(cause, func(t *testing.T) {
			EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
				w.HoldJobs = true
				for i, change := range changes {
					w.Apply(modelled())
					failOne(w)
					release := thinking(t, w, m, chooses("HANDOFF hotfix/triage"))
					change(t, w, decisions(t, w)[i])
					release()

					require.Equal(t, []string{"WORKFLOW lead STALE"}, w.Ladder()[i:])
					require.Equal(t, "This changed while lead was deciding: "+cause+".", decisions(t, w)[i].Reason)
					require.Equal(t, "a build/implement STUCK", w.Board()[i])
					require.Equal(t, "STALE_DECISION", w.Waiting()[i])
					require.EqualValues(t, 100, *supervisorRun(t, w, i).Usage.InputTokens)
					require.Len(t, m.Calls(), i+1)
				}
			})
		})
	}
}

func TestChangesThatDoNotBearOnADecisionLeaveItGood(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		w.Place("a build/implement", "sibling docs/write")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Decide("ESCALATE")
		release := thinking(t, w, m, chooses("REROUTE hotfix/triage"))

		w.Claim("writer").Complete("")
		w.Apply(modelled("queue: writer,", "queue: writer, checks: {spelled: 'artifacts.typos == 0'},", "Mend the check.", "Mend it well."))
		w.Remember("house-rules", "The chief does not read this.")
		release()

		require.Equal(t, "FACTORY chief MODEL REROUTE hotfix/triage", w.Ladder()[1])
	})
}

func TestAStaleDecisionIsAskedAfreshAndDoesNotCount(t *testing.T) {
	EachModelWorld(t, modelled("lead, limitPerPiece: 2", "lead, limitPerPiece: 1", "refusals: 3", "refusals: 1"), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		w.Place("a build/implement")
		w.Claim("coder").CompleteTo("review", "")
		release := thinking(t, w, m, chooses("ESCALATE"))
		w.Remember("house-rules", "Always retry.")
		release()
		stale := w.OpenDecision()
		require.Contains(t, Options(stale), "DROP", "it is a person's now")

		w.Scan()
		requireLadder(t, w, "WORKFLOW lead STALE")
		require.Equal(t, []string{"HANDOFFS_REFUSED open"}, w.Findings(), "an alert joins it, and does not move it")

		m.Reply(chooses("RETRY"))
		w.Edit(stale.Card.ID, "A better title", "")
		fresh := Must(w.RefreshDecision(t.Context(), stale.ID))(t)
		w.RunJobs()
		require.Equal(t, []string{stale.ID, "REFRESH"}, []string{fresh.Parent.ID, string(fresh.Trigger)})
		requireLadder(t, w, "WORKFLOW lead CANCELLED", "WORKFLOW lead MODEL RETRY")
		require.Contains(t, m.Calls()[1].Messages[0].Text, "Always retry.", "the old prompt is not replayed")
		require.Contains(t, fresh.Situation, "A better title")
		require.Empty(t, w.Waiting())
		require.Equal(t, "CONFLICT", Code(w.RefreshDecision(t.Context(), stale.ID)))
	})
}

func TestResumingRefreshesWhatOnlyThePauseMadeStale(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		for i, also := range []change{redefine("Keep the build moving.", "Hurry."), func(*testing.T, *World, client.Decision) {}} {
			id := failOne(w)
			release := thinking(t, w, m, chooses("RETRY"))
			pause(t, w, decisions(t, w)[i])
			also(t, w, client.Decision{})
			release()
			Must(w.ResumeWorkOrder(t.Context(), id))(t)
		}
		requireLadder(t, w, "WORKFLOW lead STALE", "WORKFLOW lead CANCELLED", "WORKFLOW lead PENDING")
	})
}

func TestAnOptionThatAppearsMeanwhileWasStillNotOffered(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		id := w.Place("a build/implement", "sibling docs/write")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		w.Decide("ESCALATE")
		release := thinking(t, w, m, chooses("REPLAN"))
		w.Claim("writer").Complete("")
		release()

		require.Equal(t, "FACTORY chief MODEL REPLAN NOT_OFFERED", w.Ladder()[1])
		require.Empty(t, w.Order(id).Replans)
	})
}

func TestNothingClimbsOrIsRepairedOnFactsThatHaveChanged(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		for i, answer := range []llmtest.Answer{llmtest.Refusal("No."), llmtest.Output("not JSON")} {
			failOne(w)
			release := thinking(t, w, m, answer)
			pause(t, w, decisions(t, w)[i])
			release()
		}
		requireLadder(t, w, "WORKFLOW lead STALE", "WORKFLOW lead STALE")
		require.Len(t, m.Calls(), 2)
	})
}

func TestAQuestionThatWaitedForItsProviderIsNotSentAfterAPause(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := llmtest.Start(t, llm.OpenAIChat)
		provider := m.Provider()
		provider.MaxConcurrent = 1
		newRuns := make(chan struct{}, 100)
		w := NewWorld(t, backend, modelled("lead, limitPerPiece: 2", "lead, limitPerPiece: 1"), WithModel(provider), OnStatement(func(query string) {
			if strings.Contains(query, "INSERT INTO runs ") {
				newRuns <- struct{}{}
			}
		}))
		w.HoldJobs = true
		failOne(w)
		release := thinking(t, w, m, chooses("RETRY"))

		waiting := failOne(w)
		for len(newRuns) > 0 {
			<-newRuns
		}
		wait := settling(t, w)
		<-newRuns // Its brief is built, and the pause queues behind that transaction.
		Must(w.PauseWorkOrder(t.Context(), waiting))(t)
		release()
		wait()
		require.Len(t, m.Calls(), 1)
		requireLadder(t, w, "WORKFLOW lead MODEL RETRY", "WORKFLOW lead PENDING")

		m.Reply(chooses("RETRY"))
		Must(w.ResumeWorkOrder(t.Context(), waiting))(t)
		w.RunJobs()
		require.Equal(t, "WORKFLOW lead MODEL RETRY", w.Ladder()[1], "the turn that was not taken did not count")
	})
}
