package main

import (
	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/spec/definition"
)

const maxRepetitions = 1000

// evalFlags are the flags that say what to evaluate.
type evalFlags struct {
	deployment
	given               eval.Plan
	mode, role, maxCost string
	least, most         []string
	html                string
}

func newEvalFlags(cmd *cobra.Command) *evalFlags {
	f, flags := &evalFlags{deployment: deployment{cmd: cmd}}, cmd.Flags()
	flags.StringVar(&f.mode, "mode", "", "the `MODE`: live, frozen or scripted")
	flags.StringVar(&f.configFile, "config", "", "a `FILE` of the operator's settings, for providers and prices")
	flags.StringSliceVar(&f.given.Models, "model", nil, "a `PROVIDER/MODEL` to measure; repeat it to compare several (default: the configuration's defaultModel)")
	flags.StringVar(&f.role, "role", "", "run only one `ROLE` of live mode: executor or ladder")
	flags.StringVar(&f.given.Tag, "tag", "", "run only the cases that have this `TAG`")
	completeFlag(cmd, "mode", score.Modes())
	completeFlag(cmd, "role", suite.Roles())
	flags.IntVar(&f.given.Repetitions, "repeat", 1, "run each case `N` times")
	flags.IntVar(&f.given.Concurrency, "concurrency", 4, "have at most `N` calls in progress")
	flags.StringVar(&f.maxCost, "max-cost", "", "stop before spending more than this `AMOUNT`; each model needs a price")
	flags.StringVar(&f.given.Resume, "resume", "", "keep each row in this `FILE`, and do not run again those that it has")
	flags.StringSliceVar(&f.least, "min", nil, "fail if a rate is below a value, written `RATE=VALUE`")
	flags.StringSliceVar(&f.most, "max", nil, "fail if a rate is above a value, written `RATE=VALUE`")
	flags.StringVar(&f.html, "html", "", "also write a report with plots and every case to this `FILE`")
	return f
}

// plan reads the flags, and the files that they and the arguments name.
func (f *evalFlags) plan(out *output, args []string) (plan eval.Plan, err error) {
	if plan, err = f.parse(); err != nil {
		return plan, err
	}
	if plan.Suite, plan.Name, err = readSuite(out, args); err != nil {
		return plan, err
	}
	if plan.Mode == score.Scripted {
		for _, name := range []string{"config", "model", "role", "tag", "concurrency", "max-cost", "resume"} {
			if f.cmd.Flags().Changed(name) {
				out.progress(view.Line("Scripted mode asks no model, so --%s has no effect.", name))
			}
		}
		return plan, nil
	}
	config, err := f.models()
	plan.Config, plan.Getenv = config.Settings.Models, config.Getenv
	if fallback := config.Settings.DefaultModel; len(plan.Models) == 0 && fallback != "" && fallback != definition.RulesModel {
		plan.Models = []string{fallback}
	}
	return plan, err
}

func (f *evalFlags) parse() (plan eval.Plan, err error) {
	switch plan = f.given; {
	case f.mode == "":
		return plan, usagef("missing --mode: live, frozen or scripted")
	case plan.Repetitions < 1 || plan.Repetitions > maxRepetitions:
		return plan, usagef("--repeat must be from 1 to %d", maxRepetitions)
	case plan.Concurrency < 1:
		return plan, usagef("--concurrency must be at least 1")
	}
	if plan.Mode, err = keyword("mode", f.mode, score.Modes()); err != nil {
		return plan, err
	}
	if f.role != "" {
		if plan.Role, err = keyword("role", f.role, suite.Roles()); err != nil {
			return plan, err
		}
	}
	if f.cmd.Flags().Changed("max-cost") {
		amount, err := domain.ParseMoney(f.maxCost)
		if err != nil {
			return plan, usagef("--max-cost %w", err)
		}
		plan.MaxCost = &amount
	}
	for i, text := range append(f.least, f.most...) {
		threshold, err := score.ParseThreshold(plan.Mode, text, i < len(f.least))
		if err != nil {
			return plan, usageError{err}
		}
		plan.Thresholds = append(plan.Thresholds, threshold)
	}
	return plan, nil
}

func readSuite(out *output, args []string) (read *suite.Suite, name string, err error) {
	if len(args) == 0 {
		read, err = suite.BuiltIn()
		return read, "the built-in suite", err
	}
	read, err = parseFile(out, args[0], suite.Read)
	if args[0] == "-" {
		return read, "standard input", err
	}
	return read, args[0], err
}
