package definition

import (
	_ "embed"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/keys"
	"github.com/andon/andon/internal/spec/policy"
)

const (
	// maxCount bounds every limit and count.
	maxCount = 1_000_000
	// maxRounds bounds entries and retries, which can all happen within one transaction.
	maxRounds = 100
)

// JSONSchema describes the factory file to editors, in draft 7, which they know best.
// A test generates it from the tables of keys.
//
//go:embed generated/factory.schema.json
var JSONSchema string

var schema = sync.OnceValue(func() *keys.Schema { return (&parser{factory: &Factory{}}).factoryKeys().Schema() })

func (p *parser) factoryKeys() keys.Table {
	f := p.factory
	// The format says how to read the file, and is no part of its meaning.
	format := keys.Scalar(readFormat, func(int) string { return "" }, keys.Schema{Const: new(any(Format))})
	return keys.Table{
		keys.Field("format", &p.format, format, "The version of the file format, which is `1`.").Required().OmitDefault(),
		keys.Field("name", &f.Name, nameType, "The factory's name.").Required(),
		keys.Field("model", &f.Models, keys.Distinct(modelType),
			"The model of agents that name none: `rules`, `PROVIDER/MODEL`, or a list of these to try in order. Without one, the organization's."),
		keys.Field("loopLimit", &f.LoopLimit, keys.Int(1, maxRounds).Default(3), "How often a piece of work may enter one station."),
		keys.Field("budget", &f.Budget, keys.Section(budgetKeys),
			"[Caps](spending.md) on what all of its work may use. Reaching one holds its queues.").OmitDefault(),
		keys.Field("agents", &f.Agents, keys.Map(nameType.Schema, keys.Object((*Agent).keys)),
			"[Supervisors, planners, guardians and executors](#agent), by name."),
		keys.Field("supervisor", &f.Supervisor, keys.Section(p.supervisorKeys),
			"The factory's supervisor, who is asked after a workflow's and before a person."),
		keys.Field("planner", &f.Planner, keys.Section(p.plannerKeys), "Who replans an order that is partially met."),
		keys.Field("scan", &f.Scan, keys.Section((*Scan).keys), "The search for trouble that no failure announces."),
		keys.Field("workflows", &f.Workflows, keys.Entries(nameType.Schema, keys.Object(p.workflowKeys), func(w *Workflow) string { return w.Name }),
			"[Graphs of stations](#workflow), by name."),
		keys.Field("policies", &f.Policies, keys.Map(nameType.Schema, policy.Type(nameType.ReadBy(p.readModelAgent)).CheckedBy(checkKey)),
			"[What agents may do](policies.md#keys), by name."),
		keys.Order("(order of intakes)", f.reassignOrder),
	}
}

// reassignOrder lists the intakes if their order matters: the rules model reassigns to the first.
func (f *Factory) reassignOrder() []string {
	for _, agent := range f.Agents {
		if slices.Contains(agent.Prefer, domain.ActionReassign) {
			return f.IntakeNames()
		}
	}
	return nil
}

func (a *Agent) keys() keys.Table {
	prefer := []domain.Action{domain.ActionRetry, domain.ActionReroute, domain.ActionReplan, domain.ActionEscalate}
	return keys.Table{
		named(&a.Name),
		keys.Field("instructions", &a.Instructions, keys.Prose, "What its [model](models.md#briefs) is told to do."),
		keys.Field("model", &a.Models, keys.Distinct(modelType), "Its model, or a list to try in order. Without one, the factory's."),
		keys.Field("memory", &a.Memory, keys.Distinct(nameType),
			"The memory notes that it is shown: versioned texts that are kept outside the file, and set in the dashboard or with `memorySet`."),
		keys.Field("enabled", &a.Enabled, keys.Bool.Default(true), "A supervisor that is not enabled is passed over."),
		keys.Field("prefer", &a.Prefer, keys.Distinct(keys.CapitalKeyword(domain.SupervisorActions()...)).Default(prefer),
			"The order in which the `rules` model takes options."),
	}
}

func (p *parser) agentKey(field *string) keys.Row {
	return keys.Field("agent", field, nameType.ReadBy(p.readAgent), "One of the agents.")
}

var limitPerPiece = keys.Int(0, maxCount).Default(2)

func (p *parser) supervisorKeys(s *Supervisor) keys.Table {
	return keys.Table{
		p.agentKey(&s.Agent),
		keys.Field("limitPerPiece", &s.LimitPerPiece, limitPerPiece, "How often it may be asked about one piece of work. `0` is never."),
		keys.Field("limitPerOrder", &s.LimitPerOrder, keys.Int(0, maxCount).Default(5), "How often it may be asked within one order. `0` is never."),
	}
}

func (p *parser) plannerKeys(planner *Planner) keys.Table {
	return keys.Table{
		p.agentKey(&planner.Agent),
		keys.Field("autonomy", &planner.Autonomy, keys.Keyword(domain.Autonomies()...).Default(domain.AutonomySuggest),
			"With `suggest`, a person asks for a replan and accepts its items. With `act`, the factory does both."),
	}
}

func (s *Scan) keys() keys.Table {
	return keys.Table{
		keys.Field("every", &s.Every, keys.Duration.Default(time.Minute).Spelled("60s"), "The time between scans."),
		keys.Field("refusals", &s.Refusals, keys.Int(1, maxCount).Default(3), "How many refused handoffs of one piece raise an alert."),
		keys.Field("remindAfter", &s.RemindAfter, keys.Duration.Default(time.Hour), "The age at which an inbox entry raises a reminder."),
	}
}
