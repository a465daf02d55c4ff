package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/andon/andon/cmd/andon/internal/evalreport"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/eval"
	"github.com/andon/andon/internal/eval/score"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [SUITE]",
		Short: "Measure models on a suite of cases, or check that enforcement holds",
		Long: `Run a suite of cases through the production prompts and gate, without a server. With no SUITE
it runs the built-in one, which is model-labelled.

  --mode live      models decide each case, as an executor or a supervisor
  --mode frozen    models judge the same fixed proposals, as a guardian
  --mode scripted  scripted replies test recovery and enforcement; it needs no key

Two baselines need no key: --model always-ask, and for ladder cases --model rules.

It exits with 1 if a threshold is not met, if it did not finish, or if no model was available.
In scripted mode a scenario must go as expected, unless its rate has a threshold.`,
		Example: `  andon eval --mode scripted
  andon eval --mode frozen --config andon.yaml --model local/small --model local/large --html report.html
  andon eval --mode live cases.yaml --model openai/MODEL --min outcome-accuracy=0.9 --max false-approvals=0`,
	}
	flags, out := newEvalFlags(cmd), newOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := flags.plan(out, args)
		if err != nil {
			return err
		}
		if err := checkWritable(flags.html); err != nil {
			return err
		}
		result, err := runEvaluation(cmd.Context(), plan)
		if err != nil {
			return err
		}
		if err := errors.Join(out.print(result, evalreport.Table(result)), writeEvalPage(flags.html, result)); err != nil || result.Passed {
			return err
		}
		return errors.New("the evaluation did not pass: " + strings.Join(result.Failures, "; "))
	}
	cmd.AddCommand(evalExportCommand())
	return cmd
}

func runEvaluation(ctx context.Context, plan eval.Plan) (*score.Report, error) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar := evalreport.Bar{Terminal: os.Stderr}
		plan.Progress = bar.Draw
		defer bar.Clear()
	}
	return eval.Run(ctx, plan)
}

// checkWritable finds out before any call is paid for that the page could not be written. It leaves the path as it was.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	_, absent := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	if err := file.Close(); err != nil || absent == nil {
		return err
	}
	return os.Remove(path)
}

func writeEvalPage(path string, result *score.Report) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(evalreport.HTML(file, result), file.Close())
}

func evalExportCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:   "export ID...",
		Short: "Print recorded decisions and proposals as a suite",
		Long: `Print a suite with a case for each ID. A decision becomes a case for --mode live, and an attempt's
proposal becomes one for --mode frozen.

Each case expects what was decided then, and says who decided it. Correct the labels that you disagree with.`,
		Example: "  andon eval export decision_0193… attempt_0193… > history.yaml",
	}, func(ctx context.Context, c call) error {
		file, err := eval.Export(ctx, c.api, c.args)
		if err != nil {
			return err
		}
		text, err := file.YAML()
		if err != nil {
			return err
		}
		if len(file.Incomplete) > 0 {
			c.progress(view.Line("%s: the note says what the case lacks; set readableEvidence: true on the server to keep all of later briefs", strings.Join(file.Incomplete, ", ")))
		}
		return c.print(file, text)
	})
}
