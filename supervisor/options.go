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
	destinations func(s situation) []definition.Route
	// allowed decides both whether the option is offered and whether it is carried out.
	allowed  func(s situation, chooser domain.Tier, to definition.Route) bool
	carryOut func(ctx context.Context, l *orderLadder, s situation, c chosen) error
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

// options lists what the chooser may do now.
func (s situation) options(chooser domain.Tier) []domain.Option {
	options := []domain.Option{}
	for _, move := range moves() {
		if !move.openTo(chooser) {
			continue
		}
		destinations := []definition.Route{{}}
		if move.destinations != nil {
			if s.card == nil {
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
func stationRoutes(s situation) []definition.Route {
	return slices.DeleteFunc(slices.Clone(s.piece.Station(s.card).Routes), func(to definition.Route) bool { return !to.IsStation() })
}

func workflowExits(s situation) []definition.Route { return s.workflow().Exits() }

func otherIntakes(s situation) []definition.Route {
	if s.card.ParentID != "" {
		return nil
	}
	return slices.DeleteFunc(s.order.Definition.Intakes(), func(intake definition.Route) bool {
		return intake.Workflow == s.card.Workflow || slices.Contains(s.piece.Called, intake.String())
	})
}

func mayRestart(s situation, chooser domain.Tier, _ definition.Route) bool {
	return s.card != nil && s.piece.RequireMovable(s.card) == nil && (chooser == domain.TierPerson || !s.piece.NeedsPerson(s.card))
}

func mayRetry(s situation, chooser domain.Tier, to definition.Route) bool {
	return mayRestart(s, chooser, to) && s.overBudget == ""
}

func mayMove(s situation, chooser domain.Tier, to definition.Route) bool {
	return mayRestart(s, chooser, to) && s.piece.Refusal(s.card, to, moverOf(chooser)) == ""
}

// mayHandOff does not ask the destination on a workflow's behalf: its refusal is what sends
// the decision to the factory rung.
func mayHandOff(s situation, chooser domain.Tier, to definition.Route) bool {
	if chooser == domain.TierWorkflow {
		return mayRestart(s, chooser, to)
	}
	return mayMove(s, chooser, to)
}

func mayWait(s situation, chooser domain.Tier, to definition.Route) bool {
	if s.card != nil && s.piece.WaitExpired(s.card) {
		return mayRestart(s, chooser, to)
	}
	// A person may also leave be what is not stuck, or what only an alert brought up.
	return chooser == domain.TierPerson && (s.card == nil || s.card.Cause == nil || s.decision.Origin == domain.TriggerAlert)
}

func mayPause(s situation, _ domain.Tier, _ definition.Route) bool {
	return s.order.CheckPause() == nil
}

func mayReplan(s situation, chooser domain.Tier, _ definition.Route) bool {
	return s.replanRefusal(chooser) == ""
}

func mayDrop(s situation, _ domain.Tier, _ definition.Route) bool { return s.card != nil }

func mayEscalate(s situation, _ domain.Tier, _ definition.Route) bool {
	return s.decision.Tier != domain.TierPerson
}

func moverOf(chooser domain.Tier) work.Mover {
	if chooser == domain.TierPerson {
		return work.ByPerson
	}
	return work.BySupervisor
}
