package supervisor

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/internal/budget"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/recovery"
)

// question is a decision that has been put to a model.
type question struct {
	runID string
	brief DecisionBrief
	facts facts
}

// takeTurn is the job that asks a decision's supervisor: ask in one transaction, wait for the
// model in none, and act in another.
func (s *Service) takeTurn(ctx context.Context, decisionID string) error {
	var asked *question
	err := s.changeDecision(ctx, decisionID, false, func(ctx context.Context, l *ladder, d *ent.Decision) (err error) {
		asked, err = l.ask(ctx, d)
		return err
	})
	if asked == nil || err != nil {
		return err
	}
	answer, err := consult(ctx, s, asked.runID, asked.brief, s.Advisor.Decide)
	if err != nil {
		return err
	}
	return s.changeDecision(ctx, decisionID, false, func(ctx context.Context, l *ladder, d *ent.Decision) error {
		return l.hear(ctx, d, asked, answer)
	})
}

// ask returns a question if a model must answer it, and otherwise settles the decision itself.
func (l *ladder) ask(ctx context.Context, d *ent.Decision) (*question, error) {
	if d.Status != domain.DecisionPending || d.RunID != "" {
		return nil, nil //nolint:nilnil // A person or another copy of the job was first.
	}
	if d.DueAt = nil; l.order.Held() {
		return nil, nil //nolint:nilnil // Resuming enqueues it again.
	}
	s, err := l.situation(ctx, d)
	if err != nil {
		return nil, err
	}
	d.Supervisor, d.Offered = s.supervisor(), s.options(d.Tier)
	if how := s.reasonNotToAsk(); how != nil {
		return nil, l.passUp(ctx, d, *how)
	}
	agent, err := l.persona(ctx, d.Supervisor)
	if err != nil {
		return nil, err
	}
	if !agent.followsRules() {
		if spent, err := budget.CheckOrder(ctx, l.tx, l.order.WorkOrder, budget.ToStartRun); err != nil {
			return nil, err
		} else if spent != "" {
			return nil, l.supervisorFailed(ctx, d, spent)
		}
	}

	if d.Deaths == 0 {
		s.countAsks(1)
	}
	run := l.startRun(domain.SupervisorRun, agent, d.PieceID, d.ID, "Decide: "+d.Situation)
	d.RunID = run.ID
	if !agent.followsRules() {
		return l.question(ctx, s, agent)
	}
	recovery.Complete(l.tx, run)
	var cause *domain.Cause
	if s.card != nil {
		cause = s.card.Cause
	}
	return nil, l.choose(ctx, s, decideByRules(agent.Prefer, d, cause), domain.ByRules)
}

func (l *ladder) question(ctx context.Context, s situation, agent Persona) (*question, error) {
	d := s.decision
	earlier, err := l.tx.Decision.Query().Where(entdecision.OrderID(d.OrderID), entdecision.PieceID(d.PieceID), entdecision.IDNEQ(d.ID)).
		Order(ent.Asc(entdecision.FieldID)).All(ctx)
	if err != nil {
		return nil, err
	}
	facts, err := l.factsOf(ctx, s)
	return &question{runID: d.RunID, facts: facts, brief: DecisionBrief{Agent: agent, Goal: l.order.Goal, Decision: d, Card: s.card, Earlier: earlier}}, err
}

// hear acts on a model's answer, if it is still the answer to this question.
func (l *ladder) hear(ctx context.Context, d *ent.Decision, asked *question, answer reply[Choice]) error {
	wanted := d.Status == domain.DecisionPending && d.RunID == asked.runID
	if acts, err := l.endRun(ctx, asked.runID, answer.usage, answer.err, wanted); !acts || err != nil {
		return err
	}
	if answer.err != nil {
		return l.supervisorFailed(ctx, d, "The supervisor failed: "+answer.err.Error())
	}
	s, err := l.situation(ctx, d)
	if err != nil {
		return err
	}
	now, err := l.factsOf(ctx, s)
	if err != nil {
		return err
	}
	changed := asked.facts.changedIn(now)
	if choice := answer.value.Option; len(changed) == 0 && slices.Contains(d.Offered, choice) && !slices.Contains(s.options(d.Tier), choice) {
		changed = []string{orderState} // Another piece took the replan, say.
	}
	if len(changed) > 0 {
		l.markStale(s, changed)
		return nil
	}
	return l.choose(ctx, s, answer.value, domain.ByModel)
}

func (l *ladder) supervisorFailed(ctx context.Context, d *ent.Decision, reason string) error {
	return l.passUp(ctx, d, pass{domain.EscalationSupervisorFailed, domain.BySystem, reason})
}
