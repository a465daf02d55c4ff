// Package supervisor is the ladder that stuck work climbs: a workflow's supervisor, then the
// factory's, then a person.
//
// Code decides whose turn it is (rungs.go) and what the options are (options.go). Whoever is
// asked can only choose among them, and no decision passes downward.
package supervisor

import (
	"context"
	"errors"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/factory"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/inference"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/internal/work"
)

// The names of the ladder's jobs.
const (
	turnJob   = "decide"
	replanJob = "replan"
	scanJob   = "scan"
)

// Service is the ladder, the scan and the planner.
type Service struct {
	Store     *store.Store
	Factories *factory.Registry
	Work      *work.Service
	Inference *inference.Service
	// Autonomy is the organization's cap on the planner.
	Autonomy domain.Autonomy
	// Recast, if set, replaces an agent's models each time that it is asked. It is how a script takes an agent's part.
	Recast func(agent string, models []string) []string
}

// Jobs returns the function that does each of the ladder's jobs, by name.
func (s *Service) Jobs() map[string]store.Handler {
	return map[string]store.Handler{turnJob: s.takeTurn, replanJob: s.plan, scanJob: s.Scan}
}

// Sweep acts on the ladder's deadlines. Any replica may do so at any time.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.sweepJobRuns(ctx), s.sweepUnstartedJobs(ctx), s.sweepScans(ctx))
}

// change is [work.Service.Change], with the order's ladder loaded.
func (s *Service) change(ctx context.Context, scope store.Scope, change func(ctx context.Context, l *ladder) error) error {
	return s.Work.Change(ctx, scope, func(ctx context.Context, order *work.Order) error {
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		return change(ctx, l)
	})
}

// changeDecision locks what the chooser could change by settling a decision, and loads it.
func (s *Service) changeDecision(ctx context.Context, id string, byPerson bool, change func(ctx context.Context, l *ladder, d *ent.Decision) error) error {
	located, err := s.Store.Read.Decision.Get(ctx, id)
	if ent.IsNotFound(err) || (err == nil && !access.From(ctx).Reaches(located.Factory)) {
		return fault.Missing("decision", id)
	} else if err != nil {
		return err
	}
	scope := store.Scope{Factory: located.Factory, Order: located.OrderID}
	if located.Tier == domain.TierWorkflow && !byPerson {
		scope.Piece = located.PieceID // The higher rungs can pause or replan the whole order.
	}
	return s.Work.Change(ctx, scope, func(ctx context.Context, order *work.Order) error {
		if err := order.LoadPieces(ctx, located.PieceID); err != nil {
			return err
		}
		d, err := store.One(ctx, order.Tx, order.Tx.Decision.Query().Where(entdecision.ID(id)))
		if err != nil {
			return err
		}
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		return change(ctx, l, d)
	})
}
