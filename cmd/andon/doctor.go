package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/internal/view"
	"github.com/andon/andon/server"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, Redis and each model provider",
		Long: `Check the store, Redis and each model provider, and say how to mend what fails.

Give it the flags and environment that you give serve. It changes nothing and spends no tokens.`,
		Example: "  andon doctor --config andon.yaml",
	}
	deployment, out := newDeployment(cmd), newOutput(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := deployment.config()
		if err != nil {
			return err
		}
		findings := server.Diagnose(cmd.Context(), config)
		var (
			report strings.Builder
			failed error
		)
		for _, finding := range findings {
			mark := "ok"
			if !finding.OK {
				mark, failed = "FAIL", errors.New("a check failed")
			}
			report.WriteString(view.Line("%-4s  %s: %s", mark, finding.Subject, finding.Detail))
		}
		return errors.Join(out.print(findings, report.String()), failed)
	}
	return cmd
}
