// Package definition parses, checks, compares and edits factory files, and holds the built-in
// agents that can be added to one. It does no I/O. The file's keys are declared in keys*.go.
package definition

import (
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/policy"
)

// RulesModel is the model that needs no provider.
const RulesModel = "rules"

// Factory is a checked definition with its defaults filled in. It is shared between
// goroutines and never changes.
type Factory struct {
	Name string
	// Source is the file as its author wrote it, in UTF-8.
	Source string
	// Models is a model and its fallbacks. Empty means the organization's.
	Models     []string
	LoopLimit  int
	Budget     domain.FactoryBudget
	Agents     map[string]*Agent
	Supervisor Supervisor
	Planner    Planner
	Scan       Scan
	// Workflows are in the order declared.
	Workflows []*Workflow
	Policies  map[string]*policy.Policy

	digest func() string
}

// Agent is a supervisor, a planner, a guardian or an executor.
type Agent struct {
	Name         string
	Instructions string
	// Models is a model and its fallbacks. Empty means the factory's.
	Models  []string
	Memory  []string
	Enabled bool
	// Prefer is the order in which the rules model takes options.
	Prefer []domain.Action
}

// Supervisor is who is asked at a rung, and how often. Agent is empty where none is named.
type Supervisor struct {
	Agent         string
	LimitPerPiece int
	// LimitPerOrder applies to the factory's supervisor only.
	LimitPerOrder int
}

// Planner is who replans an order. Agent is empty where none is named.
type Planner struct {
	Agent    string
	Autonomy domain.Autonomy
}

// Scan sets how the factory is searched for trouble that no failure announces.
type Scan struct {
	Every       time.Duration
	Refusals    int
	RemindAfter time.Duration
}

// Workflow is a graph of stations.
type Workflow struct {
	Name        string
	Supervisor  Supervisor
	Specialists map[domain.FailureClass]string
	// Intakes and Stations are in the order declared.
	Intakes  []Route
	Stations []*Station
}

// Station is one step of a workflow. Exactly one of Queue, Crew, Wait and Call is set.
type Station struct {
	Workflow string
	Name     string

	Queue string
	Crew  []string
	Wait  *Wait
	Call  *Call

	Memory []string
	Policy string

	Requires []string
	// Accepts is nil where the station accepts any card.
	Accepts  *Condition
	Produces []string
	// Checks are sorted by name.
	Checks []Check

	Retries     int
	Backoff     time.Duration
	RetryOn     []domain.FailureClass
	Fallback    string
	Lease       time.Duration
	StartWithin time.Duration
	Timeout     time.Duration
	// Silence is zero where there is no limit.
	Silence time.Duration

	// Next is zero where the worker must name one of Routes.
	Next   Route
	Routes []Route
}

// Wait holds a card until a signal arrives for it.
type Wait struct {
	Signal string
	Within time.Duration
}

// Call opens a child card at each intake and waits for them all.
type Call struct {
	Intakes []Route
	Within  time.Duration
}

// Check is a named condition on a run's artifacts.
type Check struct {
	Name      string
	Condition *Condition
}
