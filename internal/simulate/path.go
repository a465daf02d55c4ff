package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/storage/store"
)

// path is the steps so far.
type path struct {
	steps    []Step
	maxSteps int
	// cards holds this factory's cards, by ID.
	cards          map[string]*tracked
	cardOfDecision map[string]string
	reminders      int
}

// tracked is a card as the path last showed it.
type tracked struct {
	number        int
	item, station string
	lastStep      StepKind
	waited        *visit
}

// describeFacts words a transaction's facts, where a server would sign them.
// Its refusal ends a loop that jobs would keep going by themselves.
func (s *simulation) describeFacts(_ context.Context, tx *store.Tx, facts []store.Fact) error {
	if len(s.steps) > s.maxSteps {
		return errTooManySteps
	}
	for _, fact := range facts {
		switch subject, _, _ := strings.Cut(fact.Type, "."); subject {
		case "card", "handoff":
			s.tellOfCard(tx, fact)
		case "run", "turn":
			s.tellOfRun(tx, fact)
		case "queue":
			s.tellOfHold(tx, fact)
		case "cap":
			s.tellOfCap(tx, fact)
		default:
			s.tellOfLadder(tx, fact)
		}
	}
	return nil
}

// tellf adds a step about a card or, with no card's ID, about the order.
func (s *simulation) tellf(cardID string, step Step, format string, args ...any) {
	if card := s.cards[cardID]; card != nil {
		step.Item, step.Card, step.Station, card.lastStep = card.item, new(card.number), card.station, step.Kind
	}
	step.Elapsed, step.ElapsedSeconds = document.FormatDuration(s.elapsed), s.elapsed.Seconds()
	step.Message = strings.TrimSpace(fmt.Sprintf(format, args...))
	s.steps = append(s.steps, step)
}

// rowOf returns the row of the transaction that has an ID, or nil. It has every row that its facts are about.
func rowOf[R ent.Row](tx *store.Tx, id string) (row R) {
	rows := store.Loaded[R](tx)
	if i := slices.IndexFunc(rows, func(row R) bool { return row.RowID() == id }); i >= 0 {
		return rows[i]
	}
	return row
}

// textOf returns a fact's text under a key, or "".
func textOf(fact store.Fact, key string) string {
	text, _ := fact.Data[key].(string)
	return text
}

// sentence ends text with a full stop, unless it has one.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
