package supervisor

import (
	"context"
	"errors"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// The names of the ladder's jobs.
const (
	turnJob   = "decide"
	replanJob = "replan"
	scanJob   = "scan"
)

// Ladder is what opens and closes decisions as an order changes. It implements [work.Ladder].
type Ladder struct {
	Inference *inference.Service
	// Autonomy is the organization's cap on the planner.
	Autonomy domain.Autonomy
	// MaxItems caps the items that one replan may add to an order.
	MaxItems int
	// ReplaceModels, if set, replaces an agent's models each time that it is asked. It is how a script answers for an agent.
	ReplaceModels func(agent string, models []string) []string
}

// Service is what answers decisions: supervisors' turns, people's choices, the scan and the planner.
type Service struct {
	*Ladder
	Store     *store.Store
	Factories *factory.Registry
	Work      *work.Service
}

// Jobs returns the function that does each of the ladder's jobs, by name.
func (s *Service) Jobs() map[string]store.Handler {
	return map[string]store.Handler{turnJob: s.giveTurn, replanJob: s.plan, scanJob: s.Scan}
}

// Sweep acts on the ladder's deadlines. Any replica may do so at any time.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.sweepJobRuns(ctx), s.sweepUnstartedJobs(ctx), s.sweepScans(ctx))
}
