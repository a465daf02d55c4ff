package supervisor

import (
	"context"
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

// move is one action: who may choose it, when, and what it does.
type move struct {
	action domain.Action
	// rung is the supervisor's that may choose it, or "" for both. A person may choose any.
	rung domain.Tier
	// destinations is nil for an action that takes none.
	destinations func(s Situation) []definition.Route
	// allowed decides both whether the option is offered and whether it is carried out.
	allowed  func(s Situation, chooser domain.Tier, to definition.Route) bool
	carryOut func(ctx context.Context, l *orderLadder, s Situation, c chosen) error
}

func (m move) openTo(chooser domain.Tier) bool {
	return chooser == domain.TierPerson || m.rung == "" || m.rung == chooser
}

// moves is the ladder's table of actions, in the order in which they are offered.
func moves() []move {
	return []move{
		{domain.ActionRetry, domain.TierWorkflow, nil, mayRetry, restart},
		{domain.ActionHandoff, domain.TierWorkflow, stationRoutes, mayHandOff, moveCard},
		{domain.ActionWait, domain.TierWorkflow, nil, mayWait, wait},
		{domain.ActionReroute, domain.TierFactory, workflowExits, mayMove, moveCard},
		{domain.ActionReassign, domain.TierFactory, otherIntakes, mayMove, moveCard},
		{domain.ActionPauseOrder, domain.TierFactory, nil, mayPause, pauseOrder},
		{domain.ActionReplan, domain.TierFactory, nil, mayReplan, replan},
		{domain.ActionDrop, domain.TierPerson, nil, mayDrop, drop},
		{domain.ActionEscalate, "", nil, mayEscalate, nil},
	}
}

func moveOf(action domain.Action) (move, bool) {
	for _, move := range moves() {
		if move.action == action {
			return move, true
		}
	}
	return move{}, false
}

// Options lists what the chooser may do now.
func (s Situation) Options(chooser domain.Tier) []domain.Option {
	options := []domain.Option{}
	for _, move := range moves() {
		if !move.openTo(chooser) {
			continue
		}
		destinations := []definition.Route{{}}
		if move.destinations != nil {
			if s.Card == nil {
				continue
			}
			destinations = move.destinations(s)
		}
		for _, to := range destinations {
			if move.allowed(s, chooser, to) {
				options = append(options, domain.Option{Action: move.action, Destination: to.String()})
			}
		}
	}
	return options
}

// CheckOption refuses an option that no situation would put on offer at the rung.
func CheckOption(rung domain.Tier, option domain.Option) error {
	switch move, known := moveOf(option.Action); {
	case !known || !move.openTo(rung):
		return fault.New(fault.NotOffered, "%s is never on offer at the %s rung", option.Action, rung)
	case move.destinations != nil && option.Destination == "":
		return fault.New(fault.InvalidInput, "%s needs a destination, as workflow/station", option.Action)
	case move.destinations == nil && option.Destination != "":
		return fault.New(fault.InvalidInput, "%s takes no destination", option.Action)
	}
	return nil
}

// stationRoutes leaves out `next`, so that failed work is never waved past its checks, and it
// leaves out doors and `done`.
func stationRoutes(s Situation) []definition.Route {
	return slices.DeleteFunc(slices.Clone(s.Piece.Station(s.Card).Routes), func(to definition.Route) bool { return !to.IsStation() })
}

func workflowExits(s Situation) []definition.Route { return s.workflow().Exits() }

func otherIntakes(s Situation) []definition.Route {
	if s.Card.ParentID != "" {
		return nil
	}
	return slices.DeleteFunc(s.Order.Definition.Intakes(), func(intake definition.Route) bool {
		return intake.Workflow == s.Card.Workflow || slices.Contains(s.Piece.Called, intake.String())
	})
}

func mayRestart(s Situation, chooser domain.Tier, _ definition.Route) bool {
	return s.Card != nil && s.Piece.RequireMovable(s.Card) == nil && (chooser == domain.TierPerson || !s.Piece.NeedsPerson(s.Card))
}

func mayRetry(s Situation, chooser domain.Tier, to definition.Route) bool {
	return mayRestart(s, chooser, to) && s.OverBudget == ""
}

func mayMove(s Situation, chooser domain.Tier, to definition.Route) bool {
	return mayRestart(s, chooser, to) && s.Piece.Refusal(s.Card, to, moverOf(chooser)) == ""
}

// mayHandOff does not ask the destination on a workflow's behalf: its refusal is what sends
// the decision to the factory rung.
func mayHandOff(s Situation, chooser domain.Tier, to definition.Route) bool {
	if chooser == domain.TierWorkflow {
		return mayRestart(s, chooser, to)
	}
	return mayMove(s, chooser, to)
}

func mayWait(s Situation, chooser domain.Tier, to definition.Route) bool {
	if s.Card != nil && s.Piece.WaitExpired(s.Card) {
		return mayRestart(s, chooser, to)
	}
	// A person may also leave be what is not stuck, or what only an alert brought up.
	return chooser == domain.TierPerson && (s.Card == nil || s.Card.Cause == nil || s.Decision.Origin == domain.TriggerAlert)
}

func mayPause(s Situation, _ domain.Tier, _ definition.Route) bool {
	return s.Order.CheckPause() == nil
}

func mayReplan(s Situation, chooser domain.Tier, _ definition.Route) bool {
	return s.replanRefusal(chooser) == ""
}

func mayDrop(s Situation, _ domain.Tier, _ definition.Route) bool { return s.Card != nil }

func mayEscalate(s Situation, _ domain.Tier, _ definition.Route) bool {
	return s.Decision.Tier != domain.TierPerson
}

func moverOf(chooser domain.Tier) work.Mover {
	if chooser == domain.TierPerson {
		return work.ByPerson
	}
	return work.BySupervisor
}
