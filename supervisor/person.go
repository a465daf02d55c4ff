package supervisor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// Resolve settles an open decision, at any rung, with a person's choice. Of people deciding at once, one wins.
func (s *Service) Resolve(ctx context.Context, decisionID string, choice Choice) error {
	choice.Guidance, choice.Reason = s.Store.Secrets.Text(choice.Guidance), s.Store.Secrets.Text(choice.Reason)
	return s.changeDecision(ctx, decisionID, domain.ByPerson, func(ctx context.Context, l *orderLadder, d *ent.Decision) error {
		if !d.Status.Open() {
			return errSettled(d)
		}
		situation, err := l.situation(ctx, d)
		if err != nil {
			return err
		}
		if choice.Destination != "" && situation.Card != nil {
			choice.Destination = definition.ParseRoute(choice.Destination, situation.Card.Workflow).String()
		}
		if options := situation.Options(domain.TierPerson); !slices.Contains(options, choice.Option) {
			why := ""
			if situation.Piece != nil && situation.Piece.Unresolved {
				why = " while the work has an unresolved dispatch"
			} else if situation.OverBudget != "" && choice.Action == domain.ActionRetry {
				why = " until the budget is raised"
			}
			return fault.New(fault.NotOffered, "%s is not on offer%s; choose one of: %s", domain.Excerpt(choice.String()), why, listOptions(options))
		}
		return l.choose(ctx, situation, choice, domain.ByPerson)
	})
}

// errSettled tells the loser of a race who won it.
func errSettled(d *ent.Decision) error {
	outcome := cmp.Or(d.Reason, "read it to see what came of it")
	if by := cmp.Or(d.Person, d.Supervisor); d.Status == domain.DecisionDecided && by != "" {
		outcome = by + " chose " + domain.Option{Action: d.Action, Destination: d.Destination}.String()
	}
	return fault.New(fault.Conflict, "the decision is already %s: %s", strings.ToLower(string(d.Status)), domain.Excerpt(outcome))
}

// Refresh asks a stale decision's question again, and returns the new decision's ID.
func (s *Service) Refresh(ctx context.Context, decisionID string) (id string, err error) {
	err = s.changeDecision(ctx, decisionID, domain.ByPerson, func(ctx context.Context, l *orderLadder, d *ent.Decision) error {
		if !d.Status.Open() {
			return errSettled(d)
		}
		if d.Status != domain.DecisionStale {
			return fault.New(fault.Conflict, "the decision is %s; only a stale one can be refreshed", strings.ToLower(string(d.Status)))
		}
		if err := l.refresh(ctx, d); err != nil {
			return err
		}
		id = l.open[d.PieceID].ID
		return nil
	})
	return id, err
}

// Escalate raises a live card by hand, and returns the ID of the decision that then has it.
func (s *Service) Escalate(ctx context.Context, cardID, reason string) (id string, err error) {
	if domain.Blank(reason) {
		return "", fault.New(fault.InvalidInput, "the reason is empty; say why the card needs attention")
	}
	scope, err := s.Work.LocateCard(ctx, cardID)
	if err != nil {
		return "", err
	}
	err = s.change(ctx, scope, func(ctx context.Context, l *orderLadder) error {
		piece := l.order.Piece(scope.Piece)
		if err := l.escalate(ctx, piece, piece.Card(cardID), s.Store.Secrets.Text(reason)); err != nil {
			return err
		}
		id = l.open[piece.ID].ID
		return nil
	})
	return id, err
}

// checkEscalate refuses a card that cannot be raised. open is its piece's open decision, or nil.
func checkEscalate(piece *work.Piece, card *ent.Card, open *ent.Decision) error {
	switch err := piece.RequireWorkable(card); {
	case err != nil || open == nil:
		return err
	case open.CardID != card.ID:
		return fault.New(fault.Conflict, "a decision is open about another card of this piece of work; settle that first (%s)", open.ID)
	case open.Tier == domain.TierPerson || open.Status == domain.DecisionStale:
		return fault.New(fault.Conflict, "its decision already waits for a person; settle it in the inbox (%s)", open.ID)
	}
	return nil
}

func (l *orderLadder) escalate(ctx context.Context, piece *work.Piece, card *ent.Card, reason string) error {
	d, person := l.open[piece.ID], access.From(ctx).Name
	if err := checkEscalate(piece, card, d); err != nil {
		return err
	}
	if d == nil {
		situation := describeCard(card) + " was raised by " + person + ": " + reason
		return l.raise(ctx, &ent.Decision{PieceID: piece.ID, CardID: card.ID, Tier: domain.TierWorkflow, Trigger: domain.TriggerManual, Situation: situation})
	}
	d.Person = person
	return l.carryUp(ctx, d, pass{domain.EscalationRaised, domain.ByPerson, reason}, domain.TriggerManual)
}

// OptionsNow returns what is on offer at this moment for each decision that is still open. Options are
// derived when read, since most of an order can change them. Only a spent budget adds statements.
func (s *Service) OptionsNow(ctx context.Context, decisionIDs ...string) (map[string][]domain.Option, error) {
	options := map[string][]domain.Option{}
	return options, s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		open, err := tx.Decision.Query().Where(entdecision.IDIn(decisionIDs...), entdecision.SettledAtIsNil()).All(ctx)
		if err != nil {
			return err
		}
		scopes, orderIDs := make([]store.Scope, len(open)), make([]string, len(open))
		for i, d := range open {
			scopes[i], orderIDs[i] = store.Scope{Factory: d.Factory, Order: d.OrderID, Piece: d.PieceID}, d.OrderID
		}
		orders, err := s.Work.Load(ctx, tx, scopes)
		if err != nil {
			return err
		}
		standings, err := work.Standings(ctx, tx.Client, orderIDs...)
		if err != nil {
			return err
		}
		for _, d := range open {
			chooser := d.Tier
			if d.Status == domain.DecisionStale {
				chooser = domain.TierPerson
			}
			situation, err := s.situationOf(ctx, orders[d.OrderID], d, standings[d.OrderID])
			if err != nil {
				return err
			}
			options[d.ID] = situation.Options(chooser)
		}
		return nil
	})
}

func listOptions(options []domain.Option) string {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = option.String()
	}
	return strings.Join(words, ", ")
}
