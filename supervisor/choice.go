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
func (l *orderLadder) choose(ctx context.Context, s Situation, choice Choice, by domain.Decider) error {
	d := s.Decision
	c := chosen{Choice: choice, chooser: d.Tier, to: definition.ParseRoute(choice.Destination, "")}
	escalation := domain.EscalationChosen
	if by == domain.ByPerson {
		c.chooser, escalation, d.Person = domain.TierPerson, domain.EscalationRaised, access.From(ctx).Name
		d.Offered = s.Options(c.chooser) // A supervisor is held to what it was shown.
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
		if why := s.Piece.Refusal(s.Card, c.to, moverOf(c.chooser)); why != "" {
			return l.passUp(ctx, d, pass{domain.EscalationHandoffRefused, by, s.Piece.Refuse(s.Card, choice.Destination, why).Message})
		}
	}

	l.closeDecision(d, domain.DecisionDecided, by, choice.Reason)
	if s.Card != nil && s.Card.Cause != nil {
		s.Piece.RevokePausedRun(s.Card, "The decision about its card was settled.")
	}
	l.rearmAlerts(s)
	return move.carryOut(ctx, l, s, c)
}

func restart(_ context.Context, _ *orderLadder, s Situation, c chosen) error {
	s.Piece.Restart(s.Card, moverOf(c.chooser), c.Guidance)
	s.Piece.Supervision.RunID = s.Card.RunID
	return nil
}

func moveCard(_ context.Context, _ *orderLadder, s Situation, c chosen) error {
	s.Piece.Move(s.Card, c.to, moverOf(c.chooser), c.Guidance)
	s.Piece.Supervision.RunID = s.Card.RunID
	return nil
}

func wait(ctx context.Context, l *orderLadder, s Situation, c chosen) error {
	switch {
	case s.Card == nil:
	case s.Piece.WaitExpired(s.Card):
		return restart(ctx, l, s, c)
	case s.Card.Awaits == domain.AwaitChildren:
		s.Piece.ExtendCall(s.Card)
	}
	return nil
}

func pauseOrder(ctx context.Context, _ *orderLadder, s Situation, c chosen) error {
	if c.chooser == domain.TierPerson {
		return s.Order.Pause(ctx, "")
	}
	return s.Order.Pause(ctx, s.Decision.ID)
}

func replan(_ context.Context, l *orderLadder, s Situation, _ chosen) error {
	id := l.reserveReplan(s.Decision.ID)
	if s.Piece != nil {
		s.Piece.Supervision.ReplanID = id
	}
	return nil
}

func drop(ctx context.Context, _ *orderLadder, s Situation, _ chosen) error {
	s.Piece.Drop(s.Card, "Dropped by "+access.From(ctx).Name+".")
	return nil
}
