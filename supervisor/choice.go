package supervisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/spec/definition"
)

// Choice is what a supervisor or a person answers.
type Choice struct {
	domain.Option
	// Guidance goes to the card's next run.
	Guidance string
	Reason   string
}

// chosen is a choice that is on offer.
type chosen struct {
	Choice
	chooser domain.Tier
	to      definition.Route
}

// choose settles a decision with a choice and carries it out, or passes the decision up if the
// choice is not on offer. Every chooser's answer comes through here.
func (l *orderLadder) choose(ctx context.Context, s situation, choice Choice, by domain.Decider) error {
	d := s.decision
	c := chosen{Choice: choice, chooser: d.Tier, to: definition.ParseRoute(choice.Destination, "")}
	escalation := domain.EscalationChosen
	if by == domain.ByPerson {
		c.chooser, escalation, d.Person = domain.TierPerson, domain.EscalationRaised, access.From(ctx).Name
		d.Offered = s.options(c.chooser) // A supervisor is held to what it was shown.
		notes, err := l.stationNotes(ctx, s)
		if err != nil {
			return err
		}
		if _, err := l.keepBrief(ctx, s, Brief{Rung: c.chooser}, notes); err != nil {
			return err
		}
	}
	move, known := moveOf(choice.Action)
	if known { // Otherwise only the reason can say what was asked for.
		d.Action, d.Destination, d.Guidance = choice.Action, choice.Destination, choice.Guidance
	}

	if !slices.Contains(d.Offered, choice.Option) {
		return l.passUp(ctx, d, pass{domain.EscalationNotOffered, by, fmt.Sprintf("%s is not on offer. %s", choice.Option, choice.Reason)})
	}
	if choice.Action == domain.ActionEscalate {
		return l.passUp(ctx, d, pass{escalation, by, choice.Reason})
	}
	if choice.Destination != "" {
		if why := s.piece.Refusal(s.card, c.to, moverOf(c.chooser)); why != "" {
			return l.passUp(ctx, d, pass{domain.EscalationHandoffRefused, by, s.piece.Refuse(s.card, choice.Destination, why).Message})
		}
	}

	l.settle(d, domain.DecisionDecided, by, choice.Reason)
	if s.card != nil && s.card.Cause != nil {
		s.piece.RevokePausedRun(s.card, "The decision about its card was settled.")
	}
	l.rearmAlerts(s)
	return move.carryOut(ctx, l, s, c)
}

func restart(_ context.Context, _ *orderLadder, s situation, c chosen) error {
	s.piece.Restart(s.card, moverOf(c.chooser), c.Guidance)
	s.piece.Claim.RunID = s.card.RunID
	return nil
}

func moveCard(_ context.Context, _ *orderLadder, s situation, c chosen) error {
	s.piece.Move(s.card, c.to, moverOf(c.chooser), c.Guidance)
	s.piece.Claim.RunID = s.card.RunID
	return nil
}

func wait(ctx context.Context, l *orderLadder, s situation, c chosen) error {
	switch {
	case s.card == nil:
	case s.piece.WaitExpired(s.card):
		return restart(ctx, l, s, c)
	case s.card.Awaits == domain.AwaitChildren:
		s.piece.ExtendCall(s.card)
	}
	return nil
}

func pauseOrder(ctx context.Context, _ *orderLadder, s situation, c chosen) error {
	if c.chooser == domain.TierPerson {
		return s.order.Pause(ctx, "")
	}
	return s.order.Pause(ctx, s.decision.ID)
}

func replan(_ context.Context, l *orderLadder, s situation, _ chosen) error {
	id := l.reserveReplan(s.decision.ID)
	if s.piece != nil {
		s.piece.Claim.ReplanID = id
	}
	return nil
}

func drop(ctx context.Context, _ *orderLadder, s situation, _ chosen) error {
	s.piece.Drop(s.card, "Dropped by "+access.From(ctx).Name+".")
	return nil
}
