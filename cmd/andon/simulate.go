package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/simulate"
)

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate FILE SCENARIO",
		Short: "Show what a definition does when things fail, without a server or a model",
		Long: `Run a definition against a scenario of scripted results and replies, in virtual time, and print
the path that the work takes. It exits with 1 if an expectation is not met.

A scenario orders items, scripts what goes wrong, and says what should come of it:

  items:
    - {key: hello, intake: notes/draft}
  results:
    notes/draft: [{fail: CHECK_FAILED, times: always}]
  replies:
    lead: [retry, escalate]
  expect:
    inbox: [decision]`,
		Example: `  andon simulate factory.yaml scenario.yaml
  andon export acme | andon simulate - scenario.yaml --json`,
	}
	out := newOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scenario, err := readScenario(out, args[0], args[1])
		if err != nil {
			return err
		}
		result, err := simulate.Run(cmd.Context(), scenario, simulate.Options{})
		if err != nil {
			return err
		}
		if err := out.print(result, view.Simulation(result)); err != nil || result.Passed {
			return err
		}
		return errors.New(view.SimulationFailure(result))
	}
	return cmd
}

func readScenario(out *output, definitionPath, path string) (*simulate.Scenario, error) {
	if definitionPath == "-" && path == "-" {
		return nil, usagef("only one of FILE and SCENARIO can be standard input")
	}
	factory, err := parseFile(out, definitionPath, parseDefinition)
	if err != nil {
		return nil, err
	}
	return parseFile(out, path, func(source []byte) (*simulate.Scenario, error) { return simulate.Read(source, factory) })
}
