package graph

import (
	"context"
	"errors"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	simulationRealTime = 30 * time.Second
	// Nothing interrupts a transaction that is evaluating conditions, and any reader may send a draft.
	maxDraftConditions = 250
)

func (r queryResolver) FactorySimulate(ctx context.Context, input model.FactorySimulateInput) (*simulate.Result, error) {
	if (input.Factory == nil) == (input.Definition == nil) {
		return nil, fault.New(fault.InvalidInput, "give exactly one of factory, for an applied definition, and definition, for a draft")
	}
	ctx = allowance.Exempt(ctx)
	return inPool(ctx, r.simulations, func() (*simulate.Result, error) { return r.simulate(ctx, input) })
}

func (r queryResolver) simulate(ctx context.Context, input model.FactorySimulateInput) (*simulate.Result, error) {
	simulated, err := r.definitionToSimulate(ctx, input)
	if err != nil {
		return nil, err
	}
	scenario, err := simulate.Read([]byte(input.Scenario), simulated)
	if err != nil {
		return nil, documentError{"scenario", err}
	}
	return simulate.Run(ctx, scenario, simulate.Options{Autonomy: r.Supervisor.Autonomy, RealTime: simulationRealTime})
}

func (r queryResolver) definitionToSimulate(ctx context.Context, input model.FactorySimulateInput) (*definition.Factory, error) {
	if input.Factory != nil {
		current, err := r.Engine.Factories.Get(ctx, r.Store.Read, *input.Factory)
		if err != nil {
			return nil, err
		}
		return current.Definition, nil
	}
	draft, err := r.Engine.Factories.Parse(configure.Draft{Source: *input.Definition})
	if err != nil {
		return nil, documentError{"definition", err}
	}
	if count := conditionsOf(draft); count > maxDraftConditions {
		return nil, documentError{"definition", fault.New(fault.LimitExceeded,
			"the draft has %d checks and accepts, and a server simulates at most %d; run `andon simulate`, which needs no server", count, maxDraftConditions)}
	}
	return draft, access.From(ctx).RequireFactory(draft.Name)
}

func conditionsOf(draft *definition.Factory) (count int) {
	for _, workflow := range draft.Workflows {
		for _, station := range workflow.Stations {
			if count += len(station.Checks); station.Accepts != nil {
				count++
			}
		}
	}
	return count
}

// documentError is the refusal of one of a request's files.
type documentError struct {
	document string
	error
}

func (e documentError) Unwrap() error { return e.error }

// namingDocuments adds to an error's extensions which file it is about.
func namingDocuments(present graphql.ErrorPresenterFunc) graphql.ErrorPresenterFunc {
	return func(ctx context.Context, err error) *gqlerror.Error {
		presented := present(ctx, err)
		if refused, ok := errors.AsType[documentError](err); ok {
			presented.Extensions["document"] = refused.document
		}
		return presented
	}
}
