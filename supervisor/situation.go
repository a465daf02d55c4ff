package supervisor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

// situation is the snapshot that the rules read. For a decision about a whole order, piece and card are nil.
type situation struct {
	decision *ent.Decision
	order    *work.Order
	piece    *work.Piece
	card     *ent.Card

	ladder   *Ladder
	standing work.Standing
	// overBudget says which budget stopped the card and would stop it again, or is "".
	overBudget string
}

func (s situation) replanRefusal(chooser domain.Tier) string {
	return s.ladder.ReplanRefusal(s.order.Current(), s.order.WorkOrder, s.standing, chooser)
}

func (s situation) workflow() *definition.Workflow {
	return s.order.Definition.Workflow(s.card.Workflow)
}

// situation returns the snapshot for a decision whose piece is loaded.
func (l *orderLadder) situation(ctx context.Context, d *ent.Decision) (situation, error) {
	if l.standing == nil {
		if err := l.tx.Flush(ctx); err != nil {
			return situation{}, err
		}
		found, err := work.Standings(ctx, l.tx.Client, l.order.ID)
		if err != nil {
			return situation{}, err
		}
		l.standing = new(found[l.order.ID])
	}
	return l.situationOf(ctx, l.order, d, *l.standing)
}

func (s *Ladder) situationOf(ctx context.Context, order *work.Order, d *ent.Decision, standing work.Standing) (snapshot situation, err error) {
	snapshot = situation{decision: d, order: order, ladder: s, standing: standing}
	if snapshot.piece = order.Piece(d.PieceID); snapshot.piece != nil {
		snapshot.card = snapshot.piece.Card(d.CardID)
		snapshot.overBudget, err = snapshot.piece.StillOverBudget(ctx, snapshot.card)
	}
	return snapshot, err
}

// prerequisitesOf lists what the options' destinations ask of a card, leaving out those that ask nothing.
func (s situation) prerequisitesOf(options []domain.Option) (all []Prerequisites) {
	for _, option := range options {
		to := s.order.Definition.Station(definition.ParseRoute(option.Destination, ""))
		if to == nil || (to.Accepts == nil && len(to.Requires) == 0) {
			continue
		}
		of := Prerequisites{Destination: option.Destination, Requires: slices.Sorted(slices.Values(to.Requires))}
		if to.Accepts != nil {
			of.Accepts = to.Accepts.Text
		}
		all = append(all, of)
	}
	return all
}

// DescribeStuck words the situation of a card that has failed at a station.
func DescribeStuck(title, station string, failure domain.Failure) string {
	return nameCard(title, station) + " is stuck. " + failure.String()
}

func describeStuckCard(card *ent.Card) string {
	return DescribeStuck(card.Title, card.Workflow+"/"+card.Station, card.Cause.Failure)
}

// andThen adds a sentence to a situation, which may end in a worker's own words.
func andThen(situation, sentence string) string {
	return strings.TrimSuffix(situation, ".") + ". " + sentence
}

// describeCard names a card at the start of a sentence.
func describeCard(card *ent.Card) string { return nameCard(card.Title, card.Workflow+"/"+card.Station) }

func nameCard(title, station string) string {
	return fmt.Sprintf("%q at %s", domain.Excerpt(title), station)
}
