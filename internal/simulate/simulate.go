// Package simulate runs a factory against a scenario, in virtual time.
//
// It holds no rule of its own. It opens the production engine on a throwaway store, plays the
// parts of workers, models and people from a script, and words the facts that the engine records.
package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/engine/scratch"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// The bounds of one simulation.
const (
	MaxItems = 100
	MaxSteps = 2000

	defaultRealTime = time.Minute
)

var (
	errTooManySteps = errors.New("too many steps")
	errTooSlow      = errors.New("too much real time")
)

// Options are what a simulation takes from its surroundings. Each may be left out.
type Options struct {
	// Autonomy is the organization's cap on the planner.
	Autonomy domain.Autonomy
	// RealTime bounds how long it may really take. It is a minute by default.
	RealTime time.Duration
	// Steps bounds the length of its path, which is [MaxSteps] by default.
	Steps int
	// PostgresURL names an empty database to use, and to leave filled, in place of a temporary SQLite file.
	PostgresURL string
}

// simulation is one playing of a scenario, on one goroutine.
type simulation struct {
	*Scenario
	engine  *scratch.Engine
	orderID string
	used    uses
	notes   []string

	clock
	path
	workers
	senders
	agents
	person
}

// Run plays a scenario. One that is cut short, or misses an expectation, is a result and not an error.
func Run(ctx context.Context, scenario *Scenario, options Options) (_ *Result, err error) {
	if err := checkCalls(scenario); err != nil {
		return nil, err
	}
	s := newSimulation(scenario, cmp.Or(options.Steps, MaxSteps))
	s.engine, err = scratch.Open(ctx, engine.Config{
		Store:  store.Config{PostgresURL: options.PostgresURL, Now: s.now, Hooks: store.Hooks{Sign: s.describeFacts}},
		Models: llm.Scripted(s.answer), ReplaceModels: s.scriptedModels,
		DefaultModel: definition.RulesModel, Autonomy: options.Autonomy, MaxItems: MaxItems,
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.engine.Close()) }()
	return s.run(scratch.AsOwner(ctx), cmp.Or(options.RealTime, defaultRealTime))
}

func newSimulation(scenario *Scenario, maxSteps int) *simulation {
	return &simulation{
		Scenario: scenario, used: uses{}, notes: []string{},
		path:    path{maxSteps: maxSteps, cards: map[string]*tracked{}, cardOfDecision: map[string]string{}},
		workers: workers{ignored: map[string]bool{}},
	}
}

func (s *simulation) run(ctx context.Context, realTime time.Duration) (*Result, error) {
	bounded, stop := context.WithTimeoutCause(ctx, realTime, errTooSlow)
	defer stop()
	_, err := s.engine.Factories.Apply(ctx, configure.Draft{Source: s.factory.Source, Stored: true}, nil)
	if err != nil {
		return nil, err
	}
	if s.orderID, err = s.engine.Work.Create(ctx, s.order); err != nil {
		return nil, err
	}
	switch ending, err := s.play(bounded); {
	case errors.Is(err, errTooManySteps):
		return s.conclude(ctx, CutShort, fmt.Sprintf("It reached the limit of %d steps. Look for a loop in the path, or order fewer items.", s.maxSteps))
	case err != nil && errors.Is(context.Cause(bounded), errTooSlow):
		return s.conclude(ctx, CutShort, fmt.Sprintf("It reached the limit of %s of real time. Order fewer items, or end it sooner with until.", realTime))
	case err != nil:
		return nil, err
	default:
		return s.conclude(ctx, ending, "")
	}
}

// play lets everyone act, and moves the clock whenever nobody can.
func (s *simulation) play(ctx context.Context) (Ending, error) {
	if err := s.openDoors(ctx); err != nil {
		return "", err
	}
	for {
		if err := s.runUntilIdle(ctx); err != nil {
			return "", err
		}
		if ending, err := s.advance(ctx); ending != "" || err != nil {
			return ending, err
		}
	}
}

// runUntilIdle does all that there is to do at this moment, one thing at a time, and always in the same order.
// What the script does exactly at a deadline is in time.
func (s *simulation) runUntilIdle(ctx context.Context) error {
	for swept := false; ; {
		if err := errors.Join(s.engine.Store.DrainJobs(ctx), s.noticeWaits(ctx), s.noticeReminders(ctx)); err != nil {
			return err
		}
		if len(s.steps) > s.maxSteps {
			return errTooManySteps
		}
		acted, err := s.act(ctx)
		if err != nil || (swept && !acted) {
			return err
		}
		if swept = !acted; swept {
			if err := s.sweep(ctx); err != nil {
				return err
			}
		}
	}
}

// act plays the first of the script's parts that has something to do.
func (s *simulation) act(ctx context.Context) (bool, error) {
	for _, part := range []func(context.Context) (bool, error){s.reportRun, s.signal, s.claimRun, s.choose} {
		if acted, err := part(ctx); acted || err != nil {
			return acted, err
		}
	}
	return false, nil
}

// notef tells the reader something once.
func (s *simulation) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}
