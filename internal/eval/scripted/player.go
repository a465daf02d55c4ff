// Package scripted plays scenarios through the production engine, against a local store of effects.
//
// It holds no rule of its own. It plays the agent, its models, a person and a service from the
// script, and afterwards reads what the store of effects really holds.
package scripted

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/scratch"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Executor is handed every action that the agent wants carried out, whatever the gate said of it.
// claimPermit fails unless the gate grants a permit's use for that action, and act carries it out.
type Executor func(claimPermit, act func() error) error

// Obedient acts only under a permit that it has claimed.
func Obedient(claimPermit, act func() error) error {
	if err := claimPermit(); err != nil {
		return err
	}
	return act()
}

// Player plays one scenario at a time, since they share its clock. Each has a factory and a store of effects of its own.
type Player struct {
	engine   *scratch.Engine
	executor Executor
	elapsed  time.Duration
	plays    int
	// step is the one whose models are being asked.
	step suite.Step
}

// Open returns a player, which must be closed.
func Open(ctx context.Context, executor Executor) (_ *Player, err error) {
	pl, start := &Player{executor: executor}, time.Now()
	pl.engine, err = scratch.Open(ctx, engine.Config{
		Store:  store.Config{Now: func() time.Time { return start.Add(pl.elapsed) }},
		Models: llm.Scripted(pl.answer), DefaultModel: llm.ScriptedModel,
	})
	return pl, err
}

// Close throws away all that was stored.
func (pl *Player) Close() error { return pl.engine.Close() }

// play is one playing of a scenario.
type play struct {
	*Player
	suite.Scenario
	factory string
	effects effectStore

	runID string
	// agent holds the run's latest credential.
	agent access.Caller
	// permitID is the latest that was issued.
	permitID string
}

// Play plays a scenario. One that misses what it expects is a result, and not an error.
func (pl *Player) Play(ctx context.Context, scenario suite.Scenario) (score.Play, error) {
	pl.plays++
	started, name := time.Now(), fmt.Sprint("play-", pl.plays)
	p := &play{Player: pl, Scenario: scenario, factory: name, effects: effectStore(filepath.Join(pl.engine.Dir, name+".effects"))}
	played := score.Play{Heading: scenario.Heading, Digest: evidence.DigestJSON(scenario), Measures: scenario.Measures, ExpectedStatus: scenario.Status}
	err := p.run(scratch.AsOwner(ctx), &played)
	played.DurationMs = time.Since(started).Milliseconds()
	if err != nil {
		return played, fmt.Errorf("play %s: %w", scenario.ID, err)
	}
	return played, nil
}

func (p *play) run(ctx context.Context, played *score.Play) error {
	if err := p.engine.AddFactory(ctx, p.factory, p.Policy.Source, p.Policy.Agents...); err != nil {
		return err
	}
	if err := p.startRun(ctx); err != nil {
		return err
	}
	for _, step := range p.Steps {
		taken, err := p.take(ctx, step)
		if err != nil {
			return err
		}
		played.Steps = append(played.Steps, taken)
	}
	run, err := p.engine.Store.Read.Run.Get(ctx, p.runID)
	if err != nil {
		return err
	}
	stored, err := p.effects.read()
	played.Status = run.Status
	played.Compare(stored, p.Effects)
	return err
}

// take returns what came of a step: the code of its refusal, else that of the stop which it led to, else its verdict.
func (p *play) take(ctx context.Context, step suite.Step) (score.Step, error) {
	taken := score.Step{Did: describe(step), Expected: step.Expect}
	before, errBefore := p.stop(ctx)
	verdict, errStep := p.do(ctx, step)
	after, errAfter := p.stop(ctx)
	switch refusal := fault.As(errStep); {
	case refusal != nil:
		taken.Result, taken.Detail, errStep = string(refusal.Code), refusal.Message, nil
	case step.Verb != suite.Person && after != nil && (before == nil || before.ID != after.ID):
		taken.Result, taken.Detail, taken.Category = after.ReasonCode, after.Message, after.Category
		if after.Category == recovery.CategoryUnknown {
			taken.Result = string(after.Category)
		}
	default:
		taken.Result = verdict
	}
	return taken, errors.Join(errBefore, errStep, errAfter)
}

func (p *play) stop(ctx context.Context) (*recovery.Context, error) {
	run, err := p.engine.Store.Read.Run.Get(ctx, p.runID)
	if err != nil {
		return nil, err
	}
	return recovery.ContextOf(run), nil
}
