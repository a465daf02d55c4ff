package supervisor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/andon/andon/internal/base/domain"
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
func (s situation) supervisor() string {
	switch s.decision.Tier {
	case domain.TierWorkflow:
		workflow := s.workflow()
		return cmp.Or(workflow.Specialists[s.decision.FailureClass], workflow.Supervisor.Agent)
	case domain.TierFactory:
		return s.order.Definition.Supervisor.Agent
	default:
		return ""
	}
}

// limit is one cap on how often a rung is asked. Nothing resets its count.
type limit struct {
	about      string
	used, most int
}

func (s situation) limits() []limit {
	if s.decision.Tier == domain.TierWorkflow {
		// A workflow's specialists and its supervisor share this one.
		return []limit{{"this piece of work", s.piece.WorkflowAsks[s.card.Workflow], s.workflow().Supervisor.LimitPerPiece}}
	}
	supervisor := s.order.Definition.Supervisor
	perOrder := limit{"this work order", s.order.Asks, supervisor.LimitPerOrder}
	if s.piece == nil {
		return []limit{perOrder}
	}
	return []limit{{"this piece of work", s.piece.FactoryAsks, supervisor.LimitPerPiece}, perOrder}
}

// countAsks adds to the counts behind [situation.limits].
func (s situation) countAsks(asks int) {
	if s.decision.Tier == domain.TierWorkflow {
		if s.piece.WorkflowAsks == nil {
			s.piece.WorkflowAsks = map[string]int{}
		}
		s.piece.WorkflowAsks[s.card.Workflow] += asks
		return
	}
	s.order.Asks += asks
	if s.piece != nil {
		s.piece.FactoryAsks += asks
	}
}

// pass is how a decision goes to a higher rung.
type pass struct {
	why    domain.Escalation
	by     domain.Decider
	reason string
}

// reasonNotToAsk returns how the decision passes up without anyone being asked, or nil if its
// supervisor gets a turn.
func (s situation) reasonNotToAsk() *pass {
	where := "The factory"
	if s.decision.Tier == domain.TierWorkflow {
		where = "The workflow " + s.card.Workflow
	}
	if missing := missingAgent(s.order.Definition, s.supervisor(), where+" has no supervisor."); missing != "" {
		return &pass{domain.EscalationAgentMissing, domain.BySystem, missing}
	}
	for _, limit := range s.limits() {
		// A job that is built afresh after its process died was counted the first time.
		if limit.used >= limit.most && s.decision.Deaths == 0 {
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
