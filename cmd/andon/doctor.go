package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/server"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, Redis, model providers and receivers of notifications",
		Long: `Check the store, Redis, each model provider and each receiver of notifications, and say how to mend what fails.
Warn if a worker's programs could read the data folder.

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
		findings := append(server.Diagnose(cmd.Context(), config), workersFinding(cmd.Context(), config.DataDir, workerUser))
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

func workersFinding(ctx context.Context, dataDir, username string) server.Finding {
	finding := server.Finding{Subject: "workers", OK: true}
	detail, exposed, err := local.Exposure(dataDir, username)
	switch {
	case err != nil:
		finding.Warning, finding.Detail = true, "cannot tell who may read the data folder: "+err.Error()
	case !exposed || username != "": // Another user's workers do not know of this folder.
		finding.Warning, finding.Detail = exposed, detail
	default:
		finding.Detail = "a wall hides " + dataDir + " from their programs, though not from an agent that you start yourself"
		if err := tryWall(ctx); err != nil {
			finding.Warning, finding.Detail = true, "there is no wall, since "+err.Error()+"; "+detail
		}
	}
	return finding
}

func tryWall(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "andon-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	_, err = wall.Raise(ctx, wall.Config{Private: local.DataFolders, Scratch: scratch})
	return err
}
