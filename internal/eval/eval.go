// Package eval runs an evaluation: it puts a suite's cases to models, or plays its scenarios.
//
// It holds no rule of its own. The briefs and the reading of replies are the gate's and the
// ladder's, and each call goes through the production engine, in a run of its own on a throwaway store.
package eval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/scripted"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
)

// interrupted is why an evaluation stops when its context ends.
const interrupted = "it was interrupted"

// Plan says what to evaluate. Only Mode and Suite are always needed.
type Plan struct {
	Mode  score.Mode
	Suite *suite.Suite
	// Name is what the report calls the suite.
	Name        string
	Repetitions int
	Thresholds  []score.Threshold
	// Progress is told how many rows are done, from one goroutine at a time.
	Progress func(done, total int)

	// Executor carries out a scripted agent's actions. It is [scripted.Obedient] by default.
	Executor scripted.Executor

	// The rest is for the modes that ask models.
	Models []string
	Config llm.Config
	// Getenv finds providers' keys. Without it there are none.
	Getenv func(name string) string
	// Role narrows the cases to one of the mode's roles.
	Role suite.Role
	// Tag narrows the cases to those that have it.
	Tag string
	// Concurrency is how many rows may be in progress. A provider's own cap also holds.
	Concurrency int
	// MaxCost caps what all calls may cost, those before a resumption included.
	MaxCost *domain.Money
	// Resume is a file that keeps each row as it ends. The rows that it already has are not run again.
	Resume string
}

// Run evaluates a plan. If ctx ends or the cap is reached, it reports what it has, and says why it stopped.
func Run(ctx context.Context, plan Plan) (*score.Report, error) {
	plan.Repetitions, plan.Concurrency = max(plan.Repetitions, 1), max(plan.Concurrency, 1)
	if plan.Progress == nil {
		plan.Progress = func(int, int) {}
	}
	if plan.Getenv == nil {
		plan.Getenv = func(string) string { return "" }
	}
	report := &score.Report{
		Mode: plan.Mode, Suite: score.Suite{Name: plan.Name, Labels: map[suite.Labeller]int{}}, Repetitions: plan.Repetitions, StartedAt: time.Now().UTC().Truncate(time.Second),
	}
	run := compare
	if plan.Mode == score.Scripted {
		run = play
	}
	if err := run(ctx, plan, report); err != nil {
		return nil, err
	}
	report.Score(plan.Thresholds)
	return report, nil
}

// play fills in a report from the suite's scenarios.
func play(ctx context.Context, plan Plan, report *score.Report) (err error) {
	scenarios := plan.Suite.Scenarios
	if len(scenarios) == 0 {
		return fault.New(fault.InvalidInput, "the suite has no scenarios, which are what scripted mode runs%s", suggestMode(plan.Suite))
	}
	report.Suite.Digest, report.Arms = evidence.DigestJSON(scenarios), []*score.Arm{{Model: string(score.Scripted)}}
	for _, scenario := range scenarios {
		report.Suite.Labels[labeller(scenario.Heading, true)]++
	}
	if plan.Executor == nil {
		plan.Executor = scripted.Obedient
	}
	player, err := scripted.Open(ctx, plan.Executor)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, player.Close()) }()

	total := len(scenarios) * plan.Repetitions
	for i := range total {
		played, err := player.Play(ctx, scenarios[i%len(scenarios)])
		if ctx.Err() != nil {
			report.Stopped = interrupted
			break
		}
		if err != nil {
			return err
		}
		played.Repetition = i/len(scenarios) + 1
		report.Plays = append(report.Plays, played)
		plan.Progress(i+1, total)
	}
	return nil
}

// cases returns those that the plan runs.
func (p Plan) cases() ([]suite.Case, error) {
	roles := p.Mode.Roles()
	if p.Role != "" {
		if !slices.Contains(roles, p.Role) {
			return nil, fault.New(fault.InvalidInput, "%s mode runs no %s cases; leave out --role, or change --mode", p.Mode, p.Role)
		}
		roles = []suite.Role{p.Role}
	}
	cases := slices.DeleteFunc(slices.Clone(p.Suite.Cases), func(c suite.Case) bool { return !slices.Contains(roles, c.Role) })
	if p.Tag != "" && len(cases) > 0 {
		var err error
		if cases, err = tagged(cases, p.Tag); err != nil {
			return nil, err
		}
	}
	switch beyondRules := slices.ContainsFunc(cases, func(c suite.Case) bool { return c.Role != suite.Ladder }); {
	case len(cases) == 0 && p.Role != "":
		return nil, fault.New(fault.InvalidInput, "the suite has no %s cases; leave out --role", p.Role)
	case len(cases) == 0:
		return nil, fault.New(fault.InvalidInput, "the suite has no cases that %s mode runs%s", p.Mode, suggestMode(p.Suite))
	case beyondRules && slices.Contains(p.Models, definition.RulesModel):
		return nil, fault.New(fault.InvalidInput, "the model rules can only supervise; use it with --mode live --role ladder")
	}
	return cases, nil
}

// tagged returns the cases that have a tag, of which there must be some.
func tagged(cases []suite.Case, tag string) (found []suite.Case, err error) {
	var known []string
	for _, c := range cases {
		if known = append(known, c.Tags...); slices.Contains(c.Tags, tag) {
			found = append(found, c)
		}
	}
	if len(found) == 0 {
		return nil, fault.New(fault.InvalidInput, "none of the cases to run has the tag %.80q%s", tag, document.Suggest(tag, slices.Compact(slices.Sorted(slices.Values(known)))))
	}
	return found, nil
}

// suggestMode ends a message with a mode in which the suite has something to run.
func suggestMode(s *suite.Suite) string {
	for _, mode := range score.Modes() {
		if slices.ContainsFunc(s.Cases, func(c suite.Case) bool { return slices.Contains(mode.Roles(), c.Role) }) {
			return "; try --mode " + string(mode)
		}
	}
	return "; try --mode " + string(score.Scripted)
}

func labeller(heading suite.Heading, labelled bool) suite.Labeller {
	switch {
	case !labelled:
		return score.Unlabelled
	case heading.LabelledBy == "":
		return score.Unattributed
	default:
		return heading.LabelledBy
	}
}
