package supervisor

import (
	"cmp"
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/work"
)

// Outcomes are for people to read. No supervisor's behaviour depends on them.

func (l *orderLadder) judgeOutcomes(piece *work.Piece) {
	for _, d := range l.unjudged[piece.ID] {
		switch {
		case piece.Card(d.CardID).Status == domain.CardDropped || piece.Root().Status == domain.CardDropped:
			d.Outcome = domain.OutcomeDropped
		case piece.Ended:
			d.Outcome = domain.OutcomeFinished
		}
	}
}

func (l *orderLadder) judgeStuckAgain(card *ent.Card) {
	for _, d := range l.unjudged[card.PieceID] {
		if d.CardID == card.ID {
			d.Outcome = domain.OutcomeStuckAgain
		}
	}
}

func (l *orderLadder) judgeOrderOutcomes() {
	switch l.order.Status {
	case domain.OrderCompleted:
		l.judgeOrder(domain.OutcomeFinished)
	case domain.OrderCancelled:
		l.judgeOrder(domain.OutcomeDropped)
	default:
	}
}

func (l *orderLadder) judgeOrder(outcome domain.Outcome) {
	for _, d := range l.unjudged[wholeOrder] {
		d.Outcome = outcome
	}
}

// OutcomeSum is how one supervisor's choices of one action, for one class of failure, turned out.
type OutcomeSum struct {
	// Supervisor is empty for people.
	Supervisor   string
	FailureClass domain.FailureClass
	Action       domain.Action

	Finished, StuckAgain, Dropped, Open int
}

// Outcomes sums the choices that a factory's supervisors and people have made.
func (s *Service) Outcomes(ctx context.Context, factory string) ([]*OutcomeSum, error) {
	var groups []struct {
		Supervisor   string              `sql:"supervisor"`
		DecidedBy    domain.Decider      `sql:"decided_by"`
		FailureClass domain.FailureClass `sql:"failure_class"`
		Action       domain.Action       `sql:"action"`
		Outcome      domain.Outcome      `sql:"outcome"`
		Count        int                 `sql:"count"`
	}
	err := s.Store.Read.Decision.Query().Where(
		entdecision.Factory(factory), entdecision.StatusEQ(domain.DecisionDecided),
		entdecision.DecidedByIn(domain.ByModel, domain.ByRules, domain.ByPerson),
		entdecision.EscalationNotIn(domain.EscalationNotOffered, domain.EscalationHandoffRefused), // Those were never carried out.
	).GroupBy(
		entdecision.FieldSupervisor, entdecision.FieldDecidedBy, entdecision.FieldFailureClass, entdecision.FieldAction, entdecision.FieldOutcome,
	).Aggregate(ent.Count()).Scan(ctx, &groups)

	sums, byKey := []*OutcomeSum{}, map[OutcomeSum]*OutcomeSum{}
	for _, group := range groups {
		key := OutcomeSum{Supervisor: group.Supervisor, FailureClass: group.FailureClass, Action: group.Action}
		if group.DecidedBy == domain.ByPerson {
			key.Supervisor = ""
		}
		if byKey[key] == nil {
			byKey[key] = new(key)
			sums = append(sums, byKey[key])
		}
		byKey[key].add(group.Outcome, group.Count)
	}
	slices.SortFunc(sums, func(a, b *OutcomeSum) int {
		return cmp.Or(cmp.Compare(a.Supervisor, b.Supervisor), cmp.Compare(a.FailureClass, b.FailureClass), cmp.Compare(a.Action, b.Action))
	})
	return sums, err
}

func (s *OutcomeSum) add(outcome domain.Outcome, count int) {
	switch outcome {
	case domain.OutcomeFinished:
		s.Finished += count
	case domain.OutcomeStuckAgain:
		s.StuckAgain += count
	case domain.OutcomeDropped:
		s.Dropped += count
	default:
		s.Open += count
	}
}

// SpendSum is what one supervisor's runs, for one class of failure, have used.
type SpendSum struct {
	Supervisor   string
	FailureClass domain.FailureClass `sql:"failure_class"`
	Decisions    int
	domain.Usage
}

// Spend sums the usage of a factory's supervisors. It counts every run, also one whose reply was discarded.
func (s *Service) Spend(ctx context.Context, factory string) (sums []*SpendSum, err error) {
	err = s.Store.Read.Run.Query().Where(entrun.Factory(factory), entrun.KindEQ(domain.SupervisorRun)).Modify(func(query *sql.Selector) {
		decisions := sql.Table(entdecision.Table).As("d")
		key := decisions.Columns(entdecision.FieldSupervisor, entdecision.FieldFailureClass)
		query.Join(decisions).On(query.C(entrun.FieldJobID), decisions.C(entdecision.FieldID)).
			Select(key...).AppendSelect(sql.As(sql.Count(sql.Distinct(query.C(entrun.FieldJobID))), "decisions")).GroupBy(key...).OrderBy(key...)
		budget.SelectUsage(query)
	}).Scan(ctx, &sums)
	return sums, err
}
