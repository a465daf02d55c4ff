package supervisor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/supervisor"
)

const twoWorkflows = `
format: 1
name: small
loopLimit: 2
planner: {agent: planner, autonomy: act}
agents: {planner: {}}
workflows:
  build:
    intakes: [code]
    stations:
      code: {queue: coder, next: done, routes: [fix/triage]}
  fix:
    intakes: [triage]
    stations:
      triage: {queue: senior, next: done}
`

// failedCard is the situation of a root card that has failed, made of rows that no database holds.
func failedCard(own *definition.Factory) supervisor.Situation {
	row := &ent.WorkOrder{ID: "order", Status: domain.OrderOpen}
	order := work.NewOrder(nil, row, work.Factories{Own: &factory.Current{Factory: &ent.Factory{}, Definition: own}})
	card := &ent.Card{ID: "card", PieceID: "card", OrderID: row.ID, Workflow: "build", Station: "code", Status: domain.CardStuck, Cause: &domain.Cause{}}
	work.Rows{Pieces: []*ent.Piece{{ID: card.ID, Factory: own.Name, OrderID: row.ID}}, Cards: []*ent.Card{card}}.AddTo(map[string]*work.Order{row.ID: order})
	return supervisor.Situation{Ladder: &supervisor.Ladder{}, Decision: &ent.Decision{}, Order: order, Piece: order.Piece(card.ID), Card: card}
}

func TestTheSituationAloneDecidesWhatEachRungIsOffered(t *testing.T) {
	t.Parallel()
	type situation = supervisor.Situation
	own := Must(definition.Parse([]byte(twoWorkflows), 0))(t)
	for name, row := range map[string]struct {
		change                    func(s *situation)
		workflow, factory, person string
	}{
		"a failure": {func(*situation) {},
			"RETRY HANDOFF ESCALATE", "REROUTE REASSIGN PAUSE_WORK_ORDER ESCALATE", "RETRY HANDOFF REROUTE REASSIGN PAUSE_WORK_ORDER DROP"},
		"an unresolved dispatch": {func(s *situation) { s.Piece.Unresolved = true },
			"ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "PAUSE_WORK_ORDER DROP"},
		"a covered item": {func(s *situation) { s.Piece.Covered = true },
			"ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "PAUSE_WORK_ORDER DROP"},
		"a spent budget": {func(s *situation) { s.OverBudget = "spent" },
			"HANDOFF ESCALATE", "REROUTE REASSIGN PAUSE_WORK_ORDER ESCALATE", "HANDOFF REROUTE REASSIGN PAUSE_WORK_ORDER DROP"},
		"a destination at its loop limit": {func(s *situation) { s.Piece.Entries = map[string]int{"small:fix/triage": 2} },
			"RETRY HANDOFF ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "RETRY PAUSE_WORK_ORDER DROP"},
		"a workflow that a supervisor has left": {func(s *situation) { s.Piece.Left = []string{"fix"} },
			"RETRY HANDOFF ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "RETRY HANDOFF REROUTE REASSIGN PAUSE_WORK_ORDER DROP"},
		"a superseded card": {func(s *situation) { s.Card.Cause, s.Card.Awaits = nil, domain.AwaitRestart },
			"ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "RETRY HANDOFF WAIT REROUTE REASSIGN PAUSE_WORK_ORDER DROP"},
		"a paused order": {func(s *situation) { s.Order.Status, s.Standing.PartiallyMet = domain.OrderPaused, true },
			"RETRY HANDOFF ESCALATE", "REROUTE REASSIGN ESCALATE", "RETRY HANDOFF REROUTE REASSIGN DROP"},
		"a whole order that is partially met": {func(s *situation) { s.Piece, s.Card, s.Standing.PartiallyMet = nil, nil, true },
			"ESCALATE", "PAUSE_WORK_ORDER REPLAN ESCALATE", "WAIT PAUSE_WORK_ORDER REPLAN"},
		"a planner that may only suggest": {func(s *situation) {
			s.Card, s.Standing.PartiallyMet, s.Ladder.Autonomy = nil, true, domain.AutonomySuggest
		},
			"ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "WAIT PAUSE_WORK_ORDER REPLAN"},
		"no replan left": {func(s *situation) { s.Card, s.Standing.PartiallyMet, s.Order.ReplansUsed = nil, true, 3 },
			"ESCALATE", "PAUSE_WORK_ORDER ESCALATE", "WAIT PAUSE_WORK_ORDER"},
	} {
		for i, want := range []string{row.workflow, row.factory, row.person} {
			s := failedCard(own)
			s.Decision.Tier = domain.Tiers()[i]
			row.change(&s)
			var offered []string
			for _, option := range s.Options(s.Decision.Tier) {
				offered = append(offered, string(option.Action))
			}
			require.Equal(t, want, strings.Join(offered, " "), "%s, at the %s rung", name, s.Decision.Tier)
		}
	}
}
