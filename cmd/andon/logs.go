package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func logsCommand() *cobra.Command {
	var follow bool
	cmd := clientCommand(&cobra.Command{
		Use:   "logs RUN",
		Short: "Print a run's output, or follow it",
		Long: `Print what a run's program has printed, with secrets masked. Of a long log, the start and the end
are kept, and a line says how many were left out. With --json, each part of the log is one line.`,
		Example: `  andon run logs run_01…
  andon run logs run_01… --follow`,
	}, func(ctx context.Context, c call) error {
		if follow {
			return c.followLog(ctx, c.args[0])
		}
		log, err := c.api.RunLog(ctx, c.args[0], 0)
		if err != nil {
			return err
		}
		if log.Text == "" && !c.json {
			c.progress(view.NoOutput(log))
		}
		return c.print(log, view.Log(log))
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the run has ended")
	return cmd
}

func (c call) followLog(ctx context.Context, runID string) error {
	for part, err := range c.api.FollowLog(ctx, runID, client.LogOptions{OnDisconnect: c.reconnecting}) {
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return fmt.Errorf("stopped following: %w", err)
		}
		if err := c.print(part, view.Log(part)); err != nil {
			return err
		}
	}
	if c.json {
		return nil
	}
	run, err := c.api.Run(ctx, runID)
	if err == nil {
		c.progress(view.Ending(run))
	}
	return err
}
