package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/server"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, Redis, model providers and receivers of notifications",
		Long: `Check the store, Redis, each model provider and each receiver of notifications, and say how to mend what fails.
Warn if a worker's user can read the data folder.

Give it the flags and environment that you give serve. It changes nothing and spends no tokens.`,
		Example: "  andon doctor --config andon.yaml",
	}
	deployment, out := newDeployment(cmd), newOutput(cmd)
	var workerUser string
	deep := cmd.Flags().Bool("deep", false, "also read the whole database, and check it against Andon's guarantees")
	cmd.Flags().StringVar(&workerUser, "worker-user", "", "the `USER` that workers on this machine run as (default you)")
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := deployment.config()
		if err != nil {
			return err
		}
		findings := append(server.Diagnose(cmd.Context(), config), workersFinding(config.DataDir, workerUser))
		if *deep {
			findings = append(findings, server.Audit(cmd.Context(), config)...)
		}
		var (
			report strings.Builder
			failed error
		)
		for _, finding := range findings {
			mark := "ok"
			if finding.Warning {
				mark = "warn"
			}
			if !finding.OK {
				mark, failed = "FAIL", errors.New("a check failed")
			}
			report.WriteString(view.Line("%-4s  %s: %s", mark, finding.Subject, finding.Detail))
		}
		return errors.Join(out.print(findings, report.String()), failed)
	}
	return cmd
}

func workersFinding(dataDir, username string) server.Finding {
	detail, exposed, err := local.Exposure(dataDir, username)
	if err != nil {
		detail = "cannot tell who may read the data folder: " + err.Error()
	}
	return server.Finding{Subject: "workers", OK: true, Warning: exposed || err != nil, Detail: detail}
}
