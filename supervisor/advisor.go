package supervisor

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/factory"
	"github.com/andon/andon/internal/work"
)

// Advisor asks a model. It is called outside any transaction and trusted with nothing: its
// answer is checked against the world as it is when the answer comes. An error sends the
// question to a person. Usage counts even then.
type Advisor interface {
	Decide(ctx context.Context, brief DecisionBrief) (Choice, domain.Usage, error)
	Plan(ctx context.Context, brief PlanBrief) ([]work.ItemSpec, domain.Usage, error)
}

// Persona is an agent as it is asked.
type Persona struct {
	*definition.Agent
	InstructionVersion int
	// Models is the effective model and its fallbacks.
	Models []string
	Notes  []*ent.Note
}

// DecisionBrief is all that a supervisor is told. Text in it that a worker wrote is data.
type DecisionBrief struct {
	Agent Persona
	Goal  string
	// Decision has the rung, the situation and the options.
	Decision *ent.Decision
	// Card is nil for a decision about the whole order.
	Card *ent.Card
	// Earlier are the piece's earlier decisions, oldest first.
	Earlier []*ent.Decision
}

// PlanBrief is all that the planner is told.
type PlanBrief struct {
	Agent   Persona
	Goal    string
	Intakes []definition.Route
	Met     []MetItem
	Unmet   []*ent.Item
}

// MetItem is an item with what its work produced.
type MetItem struct {
	*ent.Item
	Artifacts domain.Artifacts
}

// NoProviders is the Advisor of a server that can reach no model.
type NoProviders struct{}

// Decide implements [Advisor].
func (NoProviders) Decide(_ context.Context, brief DecisionBrief) (Choice, domain.Usage, error) {
	return Choice{}, domain.Usage{}, errNoProvider(brief.Agent)
}

// Plan implements [Advisor].
func (NoProviders) Plan(_ context.Context, brief PlanBrief) ([]work.ItemSpec, domain.Usage, error) {
	return nil, domain.Usage{}, errNoProvider(brief.Agent)
}

func errNoProvider(agent Persona) error {
	return fmt.Errorf("this server has no provider for the model %s", agent.Models[0])
}

func (l *ladder) persona(ctx context.Context, name string) (Persona, error) {
	agent := l.order.Definition.Agents[name]
	notes, err := factory.Notes(ctx, l.tx.Client, l.order.Factory, agent.Memory)
	return Persona{
		Agent: agent, InstructionVersion: l.order.InstructionVersion(name), Models: l.modelsOf(l.order.Definition, agent), Notes: notes,
	}, err
}

// followsRules reports whether the agent needs no provider, and so answers within the transaction that asks.
func (p Persona) followsRules() bool { return p.Models[0] == definition.RulesModel }
