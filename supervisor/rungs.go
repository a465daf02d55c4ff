package supervisor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

// rungs is the ladder, from the bottom.
var rungs = []domain.Tier{domain.TierWorkflow, domain.TierFactory, domain.TierPerson}

func higher(a, b domain.Tier) domain.Tier {
	return rungs[max(0, slices.Index(rungs, a), slices.Index(rungs, b))]
}

// nextRung is where a decision goes when it is passed on. Nothing supervises a supervisor, so
// one that fails goes straight to a person.
func nextRung(tier domain.Tier, why domain.Escalation) domain.Tier {
	if why == domain.EscalationSupervisorFailed {
		return domain.TierPerson
	}
	return rungs[slices.Index(rungs, tier)+1]
}

// supervisor names the agent whose turn it is, or "" if the rung has none.
func (s Situation) supervisor() string {
	switch s.Decision.Tier {
	case domain.TierWorkflow:
		workflow := s.workflow()
		return cmp.Or(workflow.Specialists[s.Decision.FailureClass], workflow.Supervisor.Agent)
	case domain.TierFactory:
		return s.Order.Definition.Supervisor.Agent
	default:
		return ""
	}
}

// limit is one cap on how often a rung is asked. Only a hold takes anything off its count.
type limit struct {
	about      string
	used, most int
}

func (s Situation) limits() []limit {
	if s.Decision.Tier == domain.TierWorkflow {
		// A workflow's specialists and its supervisor share this one.
		return []limit{{"this piece of work", s.Piece.WorkflowAsks[s.Card.Workflow], s.workflow().Supervisor.LimitPerPiece}}
	}
	supervisor := s.Order.Definition.Supervisor
	perOrder := limit{"this work order", s.Order.Asks, supervisor.LimitPerOrder}
	if s.Piece == nil {
		return []limit{perOrder}
	}
	return []limit{{"this piece of work", s.Piece.FactoryAsks, supervisor.LimitPerPiece}, perOrder}
}

// countAsks adds to the counts behind [Situation.limits].
func (s Situation) countAsks(asks int) {
	s.noteAsks(asks)
	if s.Decision.Tier == domain.TierWorkflow {
		if s.Piece.WorkflowAsks == nil {
			s.Piece.WorkflowAsks = map[string]int{}
		}
		s.Piece.WorkflowAsks[s.Card.Workflow] += asks
		return
	}
	s.Order.Asks += asks
	if s.Piece != nil {
		s.Piece.FactoryAsks += asks
	}
}

// noteAsks adds turns to the setback of the card that it is about, so that a hold can give them back.
func (s Situation) noteAsks(asks int) {
	if s.Card == nil || s.Card.Setback == nil || s.Decision.Origin != domain.TriggerFailure {
		return
	}
	setback := s.Card.Setback
	if asks > 0 {
		setback.Runs = append(setback.Runs, s.Decision.RunID)
	}
	if s.Decision.Tier == domain.TierWorkflow {
		// The row's stored copy shares the map.
		counts := map[string]int{}
		maps.Copy(counts, setback.WorkflowAsks)
		counts[s.Card.Workflow] += asks
		setback.WorkflowAsks = counts
	} else {
		setback.FactoryAsks += asks
	}
}

// GiveBackTurns implements [work.Ladder].
func (*Ladder) GiveBackTurns(piece *work.Piece, setback *domain.Setback) {
	for workflow, asks := range setback.WorkflowAsks {
		piece.WorkflowAsks[workflow] -= asks
	}
	piece.FactoryAsks -= setback.FactoryAsks
	piece.Order.Asks -= setback.FactoryAsks
}

// pass is how a decision goes to a higher rung.
type pass struct {
	why    domain.Escalation
	by     domain.Decider
	reason string
}

// reasonNotToAsk returns how the decision passes up without anyone being asked, or nil if its
// supervisor gets a turn.
func (s Situation) reasonNotToAsk() *pass {
	where := "The factory"
	if s.Decision.Tier == domain.TierWorkflow {
		where = "The workflow " + s.Card.Workflow
	}
	if missing := missingAgent(s.Order.Definition, s.supervisor(), where+" has no supervisor."); missing != "" {
		return &pass{domain.EscalationAgentMissing, domain.BySystem, missing}
	}
	for _, limit := range s.limits() {
		// A job that is built afresh after its process died was counted the first time.
		if limit.used >= limit.most && s.Decision.LostRuns == 0 {
			reason := fmt.Sprintf("%s has had its %d of %d turns for %s.", where, limit.used, limit.most, limit.about)
			return &pass{domain.EscalationLimitReached, domain.ByLimit, reason}
		}
	}
	return nil
}

// missingAgent says why the named agent cannot be asked, or "" if it can.
func missingAgent(factory *definition.Factory, name, ifUnnamed string) string {
	switch agent := factory.Agents[name]; {
	case agent == nil:
		return ifUnnamed
	case !agent.Enabled:
		return "The agent " + name + " is disabled."
	}
	return ""
}

// autonomyOf returns the lowest that the organization, the factory and the order have set.
func (s *Ladder) autonomyOf(factory *definition.Factory, order domain.Autonomy) domain.Autonomy {
	for _, level := range domain.Autonomies() {
		if level == s.Autonomy || level == factory.Planner.Autonomy || level == order {
			return level
		}
	}
	return domain.AutonomyOff
}
