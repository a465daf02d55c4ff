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

// Situation is all that the ladder's rules read, so they need no I/O. For a decision about a whole order,
// Piece and Card are nil.
type Situation struct {
	Ladder   *Ladder
	Decision *ent.Decision
	Order    *work.Order
	Piece    *work.Piece
	Card     *ent.Card
	Standing work.Standing
	// OverBudget says which budget stopped the card and would stop it again, or is "".
	OverBudget string
}

func (s Situation) replanRefusal(chooser domain.Tier) string {
	return s.Ladder.ReplanRefusal(s.Order.Current(), s.Order.WorkOrder, s.Standing, chooser)
}

func (s Situation) workflow() *definition.Workflow {
	return s.Order.Definition.Workflow(s.Card.Workflow)
}

// situation loads what the rules read of a decision whose piece is loaded.
func (l *orderLadder) situation(ctx context.Context, d *ent.Decision) (Situation, error) {
	if l.standing == nil {
		if err := l.tx.Flush(ctx); err != nil {
			return Situation{}, err
		}
		found, err := work.Standings(ctx, l.tx.Client, l.order.ID)
		if err != nil {
			return Situation{}, err
		}
		l.standing = new(found[l.order.ID])
	}
	return l.situationOf(ctx, l.order, d, *l.standing)
}

func (s *Ladder) situationOf(ctx context.Context, order *work.Order, d *ent.Decision, standing work.Standing) (snapshot Situation, err error) {
	snapshot = Situation{Ladder: s, Decision: d, Order: order, Standing: standing}
	if snapshot.Piece = order.Piece(d.PieceID); snapshot.Piece != nil {
		snapshot.Card = snapshot.Piece.Card(d.CardID)
		snapshot.OverBudget, err = order.StillOverBudget(ctx, snapshot.Card)
	}
	return snapshot, err
}

// prerequisitesOf lists what the options' destinations ask of a card, leaving out those that ask nothing.
func (s Situation) prerequisitesOf(options []domain.Option) (all []Prerequisites) {
	for _, option := range options {
		to := s.Order.Definition.Station(definition.ParseRoute(option.Destination, ""))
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
