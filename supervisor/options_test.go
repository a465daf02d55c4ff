package supervisor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// climb raises a card by hand through every rung, and returns what each was offered.
func climb(t *testing.T, w *World, cardID string) (offered [][]string) {
	t.Helper()
	for {
		if len(w.OpenDecisions()) == 1 {
			d := w.OpenDecision()
			if offered = append(offered, Options(d)); d.Tier == client.TierPerson {
				return offered
			}
		}
		Must(w.EscalateCard(t.Context(), client.CardEscalateInput{CardID: cardID, Reason: "Have a look."}))(t)
	}
}

func TestEachRungIsOfferedOnlyWhatItMayDo(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		arrange                   func(t *testing.T, w *World) (station string)
		workflow, factory, person []string
	}{
		"a failed root card": {
			arrange: func(_ *testing.T, w *World) string {
				failOne(w)
				return "build/implement"
			},
			workflow: []string{"RETRY", "HANDOFF build/review", "HANDOFF hotfix/triage", "ESCALATE"},
			factory: []string{
				"REROUTE hotfix/triage", "REASSIGN hotfix/triage", "REASSIGN docs/write", "REASSIGN release/publish", "REASSIGN release/ci",
				"PAUSE_WORK_ORDER", "ESCALATE",
			},
			person: []string{
				"RETRY", "HANDOFF hotfix/triage", "REROUTE hotfix/triage", "REASSIGN hotfix/triage", "REASSIGN docs/write",
				"REASSIGN release/publish", "REASSIGN release/ci", "PAUSE_WORK_ORDER", "DROP",
			},
		},
		"a child is not reassigned": {
			arrange: func(_ *testing.T, w *World) string {
				w.Place("a release/publish")
				w.Claim("writer").Fail("RUNTIME_ERROR")
				return "docs/write"
			},
			workflow: []string{"RETRY", "ESCALATE"},
			factory:  []string{"PAUSE_WORK_ORDER", "ESCALATE"},
			person:   []string{"RETRY", "PAUSE_WORK_ORDER", "DROP"},
		},
		"a card with live children is not moved": {
			arrange: func(_ *testing.T, w *World) string {
				w.Place("a release/publish")
				return "release/publish"
			},
			workflow: []string{"ESCALATE"},
			factory:  []string{"PAUSE_WORK_ORDER", "ESCALATE"},
			person:   []string{"WAIT", "PAUSE_WORK_ORDER", "DROP"},
		},
		"a failed call is not reassigned to what it called": {
			arrange: func(t *testing.T, w *World) string {
				w.Place("a release/publish")
				Must(w.DropCards(t.Context(), w.CardAt("docs/write").ID, w.CardAt("build/implement").ID))(t)
				return "release/publish"
			},
			workflow: []string{"RETRY", "HANDOFF hotfix/triage", "ESCALATE"},
			factory:  []string{"REROUTE hotfix/triage", "REASSIGN hotfix/triage", "PAUSE_WORK_ORDER", "ESCALATE"},
			person:   []string{"RETRY", "HANDOFF hotfix/triage", "REROUTE hotfix/triage", "REASSIGN hotfix/triage", "PAUSE_WORK_ORDER", "DROP"},
		},
		"no supervisor lifts a question to a person": {
			arrange: func(_ *testing.T, w *World) string {
				w.Place("a release/publish")
				w.Claim("writer").Ask("Which version?")
				return "docs/write"
			},
			workflow: []string{"ESCALATE"},
			factory:  []string{"PAUSE_WORK_ORDER", "ESCALATE"},
			person:   []string{"RETRY", "WAIT", "PAUSE_WORK_ORDER", "DROP"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, shop, func(t *testing.T, w *World) {
				w.HoldJobs = true
				card := w.CardAt(row.arrange(t, w))
				require.Equal(t, [][]string{row.workflow, row.factory, row.person}, climb(t, w, card.ID))
			})
		})
	}
}

func TestAStationAtItsLoopLimitIsNotOffered(t *testing.T) {
	EachWorld(t, unsupervised("name: shop", "name: shop\nloopLimit: 1"), func(t *testing.T, w *World) {
		w.Place("a hotfix/triage")
		w.Claim("senior").CompleteTo("build/implement", "")
		w.Claim("coder").Fail("RUNTIME_ERROR")
		require.Equal(t, []string{
			"RETRY", "REASSIGN docs/write", "REASSIGN release/publish", "REASSIGN release/ci", "PAUSE_WORK_ORDER", "DROP",
		}, Options(w.OpenDecision()))
	})
}

func TestOptionsFollowTheOrderWhileADecisionIsOpen(t *testing.T) {
	EachWorld(t, unsupervised(), func(t *testing.T, w *World) {
		w.Place("a docs/write", "b docs/write")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		require.NotContains(t, Options(w.OpenDecision()), "REPLAN")
		w.Claim("writer").Complete("")
		require.Contains(t, Options(w.OpenDecision()), "REPLAN")
	})
}

func TestALateSignalCancelsTheDecisionAboutItsWait(t *testing.T) {
	EachWorld(t, shopWith("supervisor: {agent: lead}", "", "supervisor: {agent: chief, limitPerPiece: 2, limitPerOrder: 5}", ""), func(t *testing.T, w *World) {
		w.Place("a release/ci")
		w.Advance(time.Hour)
		require.Equal(t, "WAIT_EXPIRED", w.OpenDecision().FailureCode)

		Must(w.SignalCard(t.Context(), client.CardSignalInput{CardID: w.CardAt("release/ci").ID, Signal: "green"}))(t)
		require.Equal(t, "PERSON CANCELLED", w.Ladder()[2])
		require.Equal(t, []string{"a release/ci DONE"}, w.Board())
		require.Empty(t, w.Waiting())
	})
}
